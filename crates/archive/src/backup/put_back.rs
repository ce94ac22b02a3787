//! Puts sealed files from a backup where their agent reads them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{Location, Reader, Source};
use eddy_files::private;
use serde::Serialize;
use trajectory_format::Options;

use super::manifest::Manifest;
use super::sealed::{self, SealedFile};
use crate::archive::{ARCHIVE_FILE, Archive, Lock};
use crate::db::{Names, Salvage, Tombstones};
use crate::error::{Error, Result};
use crate::project::{self, Disk};

/// Sealed files that are ready to be put back.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PutBack {
    /// Each file, and where it goes.
    pub files: Vec<Placement>,
    /// Whether a store will be over its `cap`, so that the editor may evict from it.
    pub over_cap: bool,
    /// About how many conversations that store keeps.
    pub cap: usize,
    /// The files in such a store that eddy has no copy of: unreadable or excluded ones.
    pub at_risk: Vec<Utf8PathBuf>,
}

/// One sealed file on its way back.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Placement {
    /// The conversation's id.
    pub id: String,
    /// Where its agent reads it.
    pub path: Utf8PathBuf,
    /// Whether it is there already, or the file that it is a redacted copy of.
    pub already_there: bool,
    /// Whether secrets were overwritten in it.
    pub redacted: bool,
    #[serde(skip)]
    copy: Utf8PathBuf,
}

impl Archive {
    /// Finds and checks the sealed files with these ids in a backup. Catch up first.
    pub fn plan_put_back(&self, folder: &Utf8Path, ids: &[String]) -> Result<PutBack> {
        let (files, archive) = (sealed::files_in_backup(folder), folder.join(ARCHIVE_FILE));
        if files.is_empty() && !archive.exists() {
            return Err(Error::NoBackup(folder.to_owned()));
        }
        // Sealed files stand on their own, whatever has become of the archive.
        let backup = Salvage::open(&archive, self.now()).ok();
        let theirs =
            self.db.not_lifted(backup.as_ref().map(Salvage::tombstones).unwrap_or_default())?;
        let forgotten = theirs.into_iter().chain(self.db.tombstones()?).collect();

        let manifest = Manifest::read(folder)?;
        let mut plan = PutBack::default();
        let mut arrivals: BTreeMap<&Utf8Path, (&Location, usize)> = BTreeMap::new();
        for id in ids {
            let file = find(&files, backup.as_ref(), id.trim())?;
            self.check(file, &forgotten)?;
            let home = self.home_of(file)?;
            let placement = placement(file, home, &manifest)?;
            if plan.files.iter().all(|planned| planned.path != placement.path) {
                arrivals.entry(&home.path).or_insert((home, 0)).1 +=
                    usize::from(!placement.already_there);
                plan.files.push(placement);
            }
        }
        for (store, arriving) in arrivals.into_values() {
            let Some(cap) = store.format.sealed.and_then(|sealed| sealed.cap) else { continue };
            let present = sealed::files_in(store);
            if arriving == 0 || present.len() + arriving <= cap {
                continue;
            }
            (plan.over_cap, plan.cap) = (true, cap);
            for SealedFile { path, .. } in present {
                if !self.db.needs_no_copy(&path)? {
                    plan.at_risk.push(path);
                }
            }
        }
        Ok(plan)
    }

    /// Writes the files, never over another.
    pub fn put_back(&self, _: &Lock, plan: &PutBack) -> Result<()> {
        for Placement { copy, path, .. } in plan.files.iter().filter(|file| !file.already_there) {
            // The copy may be older than what is archived, and must not pass for a revert.
            self.db.detach_file(path)?;
            match write_new(copy, path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    return Err(Error::Occupied(path.clone()));
                }
                written => written.map_err(Error::at(path))?,
            }
        }
        Ok(())
    }

    fn check(&self, file: &SealedFile, forgotten: &Tombstones) -> Result<()> {
        let read = Reader::new(Options::default()).read(&Source::file(&file.location, &file.path));
        let reading = read.map_err(|failure| Error::Unreadable {
            path: file.path.clone(),
            reason: failure.to_string(),
        })?;
        let conversation = reading.into_conversation();
        if forgotten.find(&Names::of(&conversation)).is_some() {
            return Err(Error::Forgotten(file.id()));
        }
        let mut disk = Disk::new(&self.settings.home);
        let visits = project::visits(&conversation, &conversation.steps, &mut disk);
        let rejected = self.settings.exclusions.rejects(
            &conversation,
            &conversation.steps,
            &visits,
            "",
            &mut disk,
        );
        match rejected.map_err(Error::at(&self.settings.data_dir))? {
            true => Err(Error::Excluded(file.id())),
            false => Ok(()),
        }
    }

    /// The channel that the file came from if that is installed, else the first that is.
    fn home_of(&self, file: &SealedFile) -> Result<&Location> {
        let homes = self
            .settings
            .locations
            .iter()
            .filter(|location| location.format == file.location.format);
        let rank = |home: &&Location| {
            let is_installed = home.path.parent().is_some_and(Utf8Path::exists);
            (!is_installed, sealed::channel(home) != sealed::channel(&file.location))
        };
        homes.min_by_key(rank).ok_or(Error::NoSealedStore)
    }
}

/// The file with this name, else the one whose name or other id starts so.
fn find<'f>(files: &'f [SealedFile], backup: Option<&Salvage>, id: &str) -> Result<&'f SealedFile> {
    let start = id.strip_suffix(".pb").unwrap_or(id).to_lowercase();
    let by_other_id = backup.and_then(|Salvage { db, .. }| {
        let heads =
            db.ids_starting(&start).ok()?.into_iter().filter_map(|(_, key)| db.head(key).ok()?);
        Some(heads.flat_map(|head| head.aliases.into_iter().chain([head.id])).collect::<Vec<_>>())
    });
    let closeness = |file: &SealedFile| match file.id().to_lowercase() {
        _ if start.is_empty() => None,
        own if own == start => Some(0),
        own if own.starts_with(&start) => Some(1),
        _ => by_other_id.as_ref()?.contains(&file.id()).then_some(2),
    };
    let best = files.iter().filter_map(closeness).min();
    let mut found: Vec<_> =
        files.iter().filter(|file| best.is_some() && closeness(file) == best).collect();
    // Of one conversation in several channels, the largest file is the fullest.
    found.sort_by_cached_key(|file| {
        (file.id(), std::cmp::Reverse(file.path.metadata().map(|it| it.len()).ok()))
    });
    found.dedup_by_key(|file| file.id());
    match found[..] {
        [] => Err(Error::NoSealedFile(id.to_owned())),
        [only] => Ok(only),
        _ => {
            let ids = found.iter().take(5).map(|file| file.id()).collect();
            Err(Error::AmbiguousId { prefix: id.to_owned(), ids })
        }
    }
}

fn placement(file: &SealedFile, home: &Location, manifest: &Manifest) -> Result<Placement> {
    let path = home.path.join(file.path.file_name().unwrap_or_default());
    let copy = fs::read(&file.path).map_err(Error::at(&file.path))?;
    let entry = manifest.entry(&copy);
    let is_same =
        |there: Vec<u8>| there == copy || entry.is_some_and(|it| it.was_made_from(&there));
    let already_there = path.symlink_metadata().is_ok();
    if already_there && !fs::read(&path).is_ok_and(is_same) {
        return Err(Error::Occupied(path));
    }
    let redacted = entry.is_some_and(|entry| !entry.was_made_from(&copy));
    Ok(Placement { id: file.id(), path, already_there, redacted, copy: file.path.clone() })
}

/// The editor never sees half a file.
fn write_new(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    private::create_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&fs::read(from)?)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(to)?;
    Ok(())
}
