//! Brings a backup up to date.
//!
//! It is merged into in place, so no temporary copy is made, and nothing excluded or forgotten
//! ever reaches its disk.

use std::collections::{BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::{private, retry};
use eddy_redact::RULES_VERSION;
use serde::Serialize;

use super::compare::{Comparison, compare};
use super::damaged;
use super::restore::merge;
use super::sealed::{self, SealedCopies, SealedMode};
use crate::admit::Texts;
use crate::archive::{ARCHIVE_FILE, Archive};
use crate::db::{self, Absorbed, Db, Incoming, Key, Origin, Salvage, Stored, Writer};
use crate::draft::Pager;
use crate::error::{Error, Result};
use crate::exclusion::Exclusions;
use crate::merge::{Copies, SourceCopy};
use crate::project::Disk;
use crate::settings::Settings;

/// What a backup folder holds now.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Backup {
    /// How many conversations its archive has.
    pub conversations: u32,
    /// How many of them come from earlier backups alone.
    pub only_in_backup: usize,
    /// How many were left out because their project is excluded.
    pub excluded: usize,
    /// How many were dropped or left out because they were forgotten, here or in the backup.
    pub forgotten: usize,
    /// Where its earlier archive was moved, if that was damaged.
    pub set_aside: Option<Utf8PathBuf>,
    /// The folders of earlier archives that are too damaged to remove what was forgotten from them.
    pub may_hold_forgotten: Vec<Utf8PathBuf>,
    /// The agents' sealed files.
    pub sealed: SealedCopies,
}

impl Archive {
    /// Brings the backup in `folder` up to date. It loses only what was forgotten, and a kill
    /// leaves it usable. The data folder is only read.
    pub fn backup(&self, folder: &Utf8Path, mode: SealedMode) -> Result<Backup> {
        if self.is_in_data_folder(folder) {
            return Err(Error::InDataFolder(folder.to_owned()));
        }
        // Nothing is forgotten or scrubbed halfway through.
        let _lock = self
            .lock()
            .map(Some)
            .or_else(|error| if error.is_refused_write() { Ok(None) } else { Err(error) })?;
        let Comparison { same, is_sound } =
            compare(&self.db, &folder.join(ARCHIVE_FILE), self.now())?;
        private::create_dir(folder).map_err(Error::at(folder))?;
        let (target, set_aside) = self.open_backup(folder, is_sound)?;
        let mut report = Backup { set_aside, ..Backup::default() };

        let mut writer = Writer::new(&target, &self.settings.home, self.now())?;
        let (state, redactor) = (target.state()?, &self.settings.redactor);
        if state.rules_version < RULES_VERSION
            || redactor.patterns_fingerprint().is_some_and(|own| Some(own) != state.patterns)
        {
            target.rescrub(redactor, Some(&mut writer))?;
        }
        target.lift_like(&self.db)?;
        report.forgotten = writer.forget(&self.db.tombstones()?)?;
        let hidden: HashSet<_> = self.hidden()?.into_iter().map(|summary| summary.key).collect();
        let (mut copied, mut theirs) = (HashSet::new(), HashSet::new());
        for key in self.db.keys()?.into_iter().filter(|key| !hidden.contains(key)) {
            let absorbed = match same.get(&key) {
                Some(&there) if target.summary(there)?.is_some() => Absorbed::Unchanged(there),
                _ => self.copy_into(&mut writer, key)?,
            };
            match absorbed {
                Absorbed::Forgotten => report.forgotten += 1,
                Absorbed::Added(there) | Absorbed::Changed(there) | Absorbed::Unchanged(there) => {
                    copied.insert(key);
                    theirs.insert(there);
                }
            }
            writer.commit_if_full()?;
        }
        let excluded = self.excluded_folders()?;
        for stored in self
            .db
            .notes()?
            .into_iter()
            .filter(|stored| stored.folder.is_none_or(|own| !excluded.contains(&own)))
        {
            let recorded = Vec::from_iter(self.db.folder_of_note(&stored));
            writer.add_note(&stored.project, &redactor.scrub(stored.note), &recorded)?;
        }
        writer.commit()?;
        if target.state()?.wipe_pending {
            target.wipe()?;
        }

        report.conversations = target.count()?;
        report.only_in_backup = (report.conversations as usize).saturating_sub(theirs.len());
        report.excluded = hidden.len();
        let tombstones = target.tombstones()?;
        report.may_hold_forgotten =
            damaged::forget(folder, &tombstones, &self.settings.home, self.now());
        report.sealed =
            sealed::copy(self, &copied, &tombstones.into_iter().collect(), folder, mode)?;
        Ok(report)
    }

    pub(super) fn is_in_data_folder(&self, path: &Utf8Path) -> bool {
        let mut disk = Disk::default();
        disk.look(path.as_str()).real.starts_with(&disk.look(self.settings.data_dir.as_str()).real)
    }

    /// Opens the backup's archive. A damaged one is moved aside, and what can be read of it is
    /// merged into a new one.
    fn open_backup(&self, folder: &Utf8Path, is_sound: bool) -> Result<(Db, Option<Utf8PathBuf>)> {
        let (path, now) = (folder.join(ARCHIVE_FILE), self.now());
        let open = || db::open(&path, &self.settings.home, now);
        if is_sound {
            return Ok((open()?, None));
        }
        let place = damaged::free_place(folder);
        let moved = place.join(ARCHIVE_FILE);
        private::create_dir(&place)
            .and_then(|()| retry::rename(&path, &moved))
            .map_err(Error::at(&path))?;
        let target = open()?;
        if let Ok(earlier) = Salvage::open(&moved, now) {
            let mut writer = Writer::new(&target, &self.settings.home, now)?;
            writer.forget(&[earlier.tombstones(), self.db.tombstones()?].concat())?;
            merge(
                &earlier,
                &mut writer,
                &Settings { exclusions: Exclusions::default(), ..self.settings.clone() },
            )?;
            writer.commit()?;
        }
        Ok((target, Some(place)))
    }

    /// A conversation that is new to the backup, or has only grown, is copied without loading it.
    fn copy_into(&self, writer: &mut Writer<'_>, key: Key) -> Result<Absorbed> {
        let (_snapshot, pager) = (self.db.snapshot()?, writer.db.pager(Pager::ROOM));
        let (source, head) = (Stored { db: &self.db, key }, self.db.head(key)?.unwrap_or_default());
        let known = Vec::from_iter(writer.db.keys_of(&head)?);
        match (source.only_copy()?, &known[..]) {
            (Some((fidelity, version)), []) if self.is_scrubbed(key)? => {
                let copy = SourceCopy { file: String::new(), version, draft: pager.draft(head) };
                let absorbed =
                    self.absorb_into(writer, key, Copies::from([(fidelity, copy)]), pager)?;
                if let Absorbed::Added(there) = absorbed {
                    writer.fill(there, source)?;
                }
                Ok(absorbed)
            }
            (Some(_), &[there])
                if source.continues(Stored { db: writer.db, key: there })?
                    && self.is_scrubbed(key)? =>
            {
                writer.replace(there, source)?;
                Ok(Absorbed::Changed(there))
            }
            _ => self.absorb_into(writer, key, self.db.copies(key, &pager)?, pager),
        }
    }

    fn absorb_into<'p, 'w: 'p>(
        &self,
        writer: &mut Writer<'w>,
        key: Key,
        copies: Copies,
        pager: Pager<'p>,
    ) -> Result<Absorbed> {
        let visits: BTreeSet<_> = self.db.visits(key)?.lines().map(str::to_owned).collect();
        let origin = Origin::Archive { folders: self.db.folders_of(key)?, leads: true };
        writer.merge(Incoming::new(pager, copies, visits, origin, &self.settings.redactor), None)
    }

    /// Whether today's rules have run over a conversation, and no pattern of the user's matches it.
    fn is_scrubbed(&self, key: Key) -> Result<bool> {
        let (redactor, mut matches) = (&self.settings.redactor, 0);
        if redactor.patterns_fingerprint().is_some() {
            matches += redactor.apply_patterns(&mut Texts(&mut self.stored_head(key)?));
            matches += redactor.apply_patterns(&mut self.db.visits(key)?);
            self.each_stored_step(key, 0, |_, mut step| {
                matches += redactor.apply_patterns(&mut Texts(&mut step));
            })?;
        }
        Ok(matches == 0 && self.db.state()?.rules_version >= RULES_VERSION)
    }
}
