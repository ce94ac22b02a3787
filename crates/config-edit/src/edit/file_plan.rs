//! The part of a plan that concerns one file.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use super::change::{Change, ChangeKind};
use super::draft::Draft;
use super::piece::{Claim, Content};
use super::receipt::FileReceipt;
use crate::disk::{self, Staged};
use crate::error::Error;
use crate::json::Document;
use crate::text::{BOM, without_bom};
use crate::toml;

/// What is asked of one file.
#[derive(Default)]
pub struct Request<'a> {
    pub path: Utf8PathBuf,
    /// The path with links resolved. Paths that share it share a request.
    pub target: Utf8PathBuf,
    pub record: FileReceipt,
    pub wanted: Vec<&'a Content>,
    pub untouched: Vec<&'a Content>,
    /// Pieces to take out if they are found, though the receipt does not list them.
    pub strays: Vec<&'a Content>,
}

#[derive(Debug)]
pub struct FilePlan {
    pub path: Utf8PathBuf,
    pub target: Utf8PathBuf,
    pub changes: Vec<Change>,
    /// True of the file both before and after the write.
    pub during: FileReceipt,
    /// The pieces that are in the file after the write.
    pub kept: Vec<Content>,
    /// Whether a hook, block or file of the tool's was there without a record.
    pub shows_unrecorded_install: bool,
    before: Option<String>,
    after: Option<String>,
}

impl FilePlan {
    pub fn new(owner: &str, request: &Request, unrecorded_install: bool) -> Self {
        let read = disk::read(&request.target);
        let before = read.clone().unwrap_or_default();
        let mut plan = Self {
            path: request.path.clone(),
            target: request.target.clone(),
            changes: Vec::new(),
            during: request.record.clone(),
            kept: Vec::new(),
            shows_unrecorded_install: false,
            after: before.clone(),
            before,
        };
        plan.note_origin();

        let recorded = &request.record.contents;
        let is_untouched = |content: &&Content| {
            let is_among = |list: &[&Content]| list.iter().any(|one| one.is_version_of(content));
            is_among(&request.untouched) && !is_among(&request.wanted)
        };
        plan.kept.extend(recorded.iter().filter(is_untouched).cloned());

        let wanted = request.wanted.iter().map(|content| (*content, true));
        let known = recorded.iter().chain(request.strays.iter().copied());
        let unwanted = known.filter(|content| !is_untouched(content)).map(|one| (one, false));
        let mut seen: Vec<&Content> = Vec::new();
        for (content, is_wanted) in wanted.chain(unwanted) {
            if seen.iter().any(|other| other.is_version_of(content)) {
                continue;
            }
            seen.push(content);
            let recorded = recorded.iter().filter(|old| old.is_version_of(content)).collect();
            let claim = Claim { owner, recorded, unrecorded_install };
            let kind = match &read {
                Ok(_) => plan.edit(content, is_wanted, &claim).unwrap_or_else(ChangeKind::Skip),
                Err(error) => ChangeKind::Skip(error.clone()),
            };
            plan.note(content, is_wanted, &claim, kind);
        }
        if plan.during.created.is_some() && plan.after.as_deref() == Some("") {
            plan.after = None;
        }
        plan
    }

    /// Only a file that the tool created, and that is still where it was, may be deleted.
    fn note_origin(&mut self) {
        match self.before.as_deref() {
            None => self.during.created = Some(self.target.clone()),
            Some("") => self.during.created = None,
            Some(_) => {
                if self.during.created.as_ref().is_some_and(|created| *created != self.target) {
                    self.during.created = None;
                    self.during.origins.keep_root();
                }
            }
        }
    }

    /// Edits a copy, so that a piece that fails leaves nothing half done.
    fn edit(
        &mut self,
        content: &Content,
        is_wanted: bool,
        claim: &Claim,
    ) -> Result<ChangeKind, Error> {
        let text = self.after.as_deref().map(|text| without_bom(text).to_owned());
        let mut draft = Draft { text, origins: self.during.origins.clone() };
        let kind = if !is_wanted {
            draft.take(content, claim)?;
            ChangeKind::Remove
        } else if draft.put(content, claim)? {
            ChangeKind::Update
        } else {
            ChangeKind::Add
        };
        let after =
            draft.text.map(|text| if self.has_bom() { [BOM, &text].concat() } else { text });
        if after == self.after {
            return Ok(ChangeKind::Keep);
        }
        disk::check_replaceable(&self.target)?;
        (self.after, self.during.origins) = (after, draft.origins);
        Ok(kind)
    }

    fn note(&mut self, content: &Content, is_wanted: bool, claim: &Claim, kind: ChangeKind) {
        let is_recorded = !claim.recorded.is_empty();
        match &kind {
            ChangeKind::Skip(Error::Foreign) => {}
            ChangeKind::Skip(Error::Edited) if !is_wanted => {}
            ChangeKind::Skip(_) => self.kept.extend(claim.recorded.iter().copied().cloned()),
            // What was there before the tool came is not the tool's to take away.
            ChangeKind::Keep if !is_recorded => {}
            _ if is_wanted => {
                let version = content.for_receipt();
                if !self.during.contents.contains(&version) {
                    self.during.contents.push(version.clone());
                }
                self.kept.push(version);
            }
            _ => {}
        }

        let was_there = match kind {
            ChangeKind::Keep => is_wanted,
            ChangeKind::Update | ChangeKind::Remove => true,
            ChangeKind::Add | ChangeKind::Skip(_) => false,
        };
        self.shows_unrecorded_install |=
            was_there && !is_recorded && !matches!(content, Content::Server { .. });

        let is_stuck = match kind {
            // These arise only once the piece has been found.
            ChangeKind::Skip(Error::ReadOnly | Error::HardLinked | Error::Edited) => true,
            ChangeKind::Skip(_) => is_recorded,
            _ => false,
        };
        if is_wanted || was_there || is_stuck {
            let goes_in = is_wanted && !matches!(kind, ChangeKind::Skip(_));
            let warning = goes_in.then(|| self.warning(content)).flatten();
            self.changes.push(Change {
                path: self.path.clone(),
                subject: content.subject(),
                kind,
                warning,
            });
        }
    }

    fn warning(&self, content: &Content) -> Option<String> {
        if let Content::Server { bom_warning, .. } = content {
            return bom_warning.filter(|_| self.has_bom()).map(Into::into);
        }
        content.limit()?.warning(without_bom(self.after.as_deref()?))
    }

    fn has_bom(&self) -> bool {
        self.before.as_deref().is_some_and(|text| text.starts_with(BOM))
    }

    pub fn missing_folders(&self) -> impl Iterator<Item = &Utf8Path> {
        let folders = self.target.ancestors().skip(1);
        folders.take_while(|folder| self.after.is_some() && !folder.exists())
    }

    pub fn diff(&self) -> String {
        let shown = |text: &Option<String>| {
            let body = without_bom(text.as_deref().unwrap_or_default());
            let name = if text.is_some() { self.path.as_str() } else { "/dev/null" };
            let json = Document::parse(body).ok().map(|document| document.masked());
            (name, json.or_else(|| toml::masked(body)).unwrap_or_else(|| body.to_owned()))
        };
        let ((old_name, old), (new_name, new)) = (shown(&self.before), shown(&self.after));
        let diff = similar::TextDiff::from_lines(&old, &new);
        diff.unified_diff().context_radius(2).header(old_name, new_name).to_string()
    }

    pub fn write(&self, owner: &str) -> Result<(), Error> {
        Staged::clear_leftover(owner, &self.target);
        if self.after == self.before {
            return Ok(());
        }
        if let Some(folder) = self.target.parent() {
            fs::create_dir_all(folder)?;
        }
        let staged = self.after.as_deref().map(|text| Staged::new(owner, &self.target, text));
        let staged = staged.transpose()?;
        // Checked last, after the slow part: the file's other writers take no lock that we could share.
        if disk::read(&self.target)? != self.before {
            return Err(Error::ChangedMeanwhile);
        }
        Ok(staged.map_or_else(|| fs::remove_file(&self.target), Staged::commit)?)
    }
}
