//! Puts sealed files from a backup where Cascade reads them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use trajectory_format::Agent;

use super::salvage::Salvage;
use super::sealed::{self, SealedFile};
use super::tombstones::IdSet;
use super::{Error, Result};
use crate::archive::ids;
use crate::{ARCHIVE_FILE, Location, Memory, private};
use eddy_agent_logs::{Reader, Source};

/// About how many conversations Cascade keeps, by its users' reports.
pub const CASCADE_CAP: usize = 50;

/// Sealed files that are ready to be put back.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PutBack {
    /// Each file, and where it goes.
    pub files: Vec<Placement>,
    /// Whether a store will be over [`CASCADE_CAP`], so that the editor may evict from it.
    pub over_cap: bool,
    /// The files in such a store that eddy has no copy of: unreadable or excluded ones.
    pub at_risk: Vec<Utf8PathBuf>,
}

/// One sealed file on its way back.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Placement {
    /// The conversation's id.
    pub id: String,
    /// Where Cascade reads it.
    pub path: Utf8PathBuf,
    /// Whether the same bytes are there already.
    pub already_there: bool,
    #[serde(skip)]
    copy: Utf8PathBuf,
}

impl Memory {
    /// Finds and checks the sealed files with these ids in a backup. Catch up first.
    pub fn plan_put_back(&self, folder: &Utf8Path, ids: &[String]) -> Result<PutBack> {
        let (files, archive) = (sealed::files_in_backup(folder), folder.join(ARCHIVE_FILE));
        if files.is_empty() && !archive.exists() {
            return Err(Error::NoBackup(folder.to_owned()));
        }
        // Sealed files stand on their own, whatever has become of the archive.
        let backup = Salvage::open(&archive).ok();
        let tombstones = backup.as_ref().map(Salvage::tombstones).unwrap_or_default();
        let tombstones = self.archive.still_standing(tombstones)?;
        let forgotten = [
            self.archive.forgotten_ids()?,
            tombstones.into_iter().map(|stone| (stone.id, stone.agent)).collect(),
        ];

        let mut plan = PutBack::default();
        let mut arrivals: BTreeMap<&Utf8Path, (_, usize)> = BTreeMap::new();
        for id in ids {
            let file = find(&files, backup.as_ref(), id.trim())?;
            self.check(file, &forgotten)?;
            let home = self.home_of(file)?;
            let placement = placement(file, home)?;
            if plan.files.iter().all(|planned| planned.path != placement.path) {
                if !placement.already_there
                    && home.format.sealed.is_some_and(|sealed| sealed.cap.is_some())
                {
                    arrivals.entry(&home.path).or_insert((home.format, 0)).1 += 1;
                }
                plan.files.push(placement);
            }
        }
        for (store, (format, arriving)) in arrivals {
            let present = sealed::files_in(store, format);
            if present.len() + arriving > CASCADE_CAP {
                plan.over_cap = true;
                plan.at_risk.extend(self.unarchived(present)?);
            }
        }
        Ok(plan)
    }

    /// Writes the files, never over another, and catches up.
    pub fn put_back(&mut self, plan: &PutBack) -> Result<()> {
        let _lock = self.lock()?;
        let missing = || plan.files.iter().filter(|file| !file.already_there);
        // The copy may be older than what is archived, and must not pass for a revert.
        let paths: Vec<_> = missing().map(|file| file.path.to_string()).collect();
        self.write_each("UPDATE copies SET origin = '' WHERE origin = ?1", &paths)?;
        for Placement { copy, path, .. } in missing() {
            match write_new(copy, path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    return Err(Error::Occupied(path.clone()));
                }
                written => written.map_err(crate::Error::at(path))?,
            }
        }
        self.catch_up_locked(None)?;
        Ok(())
    }

    fn check(&self, file: &SealedFile, forgotten: &[IdSet]) -> Result<()> {
        let location =
            Location { agent: Agent::CASCADE, format: file.format, path: file.path.clone() };
        let read = Reader::new(Default::default())
            .read(&Source::file(&location, &file.path))
            .map_err(|failure| crate::Error::Unreadable {
                path: file.path.clone(),
                reason: failure.reason().to_owned(),
            })?;
        let conversation = read.into_conversation();
        let is_forgotten = |id| forgotten.iter().any(|set| set.covers(id, Agent::CASCADE.name()));
        if ids(&conversation).any(|id| is_forgotten(id)) {
            return Err(Error::Forgotten(file.id()));
        }
        let excluded = self.settings.exclusions.rejects(&conversation);
        match excluded.map_err(crate::Error::at(&self.settings.data_dir))? {
            true => Err(Error::Excluded(file.id())),
            false => Ok(()),
        }
    }

    /// The channel that the file came from if that is installed, else the first that is.
    fn home_of(&self, file: &SealedFile) -> Result<&Location> {
        let homes =
            self.settings.locations.iter().filter(|location| location.format == file.format);
        let rank = |home: &&Location| {
            let installed = home.path.parent().is_some_and(Utf8Path::exists);
            (!installed, sealed::channel(&home.path) != file.channel())
        };
        homes.min_by_key(rank).ok_or(Error::NoCascade)
    }

    fn unarchived(&self, files: Vec<SealedFile>) -> crate::Result<Vec<Utf8PathBuf>> {
        let sql = "SELECT 1 FROM sources
                   WHERE path = ?1 AND outcome IN ('archived', 'empty', 'forgotten')";
        let mut is_settled = self.archive.db.prepare(sql)?;
        let mut left = Vec::new();
        for SealedFile { path, .. } in files {
            if !is_settled.exists([path.as_str()])? {
                left.push(path);
            }
        }
        Ok(left)
    }
}

/// The file with this name, else the one whose name or other id starts so.
fn find<'f>(files: &'f [SealedFile], backup: Option<&Salvage>, id: &str) -> Result<&'f SealedFile> {
    let start = id.strip_suffix(".pb").unwrap_or(id).to_lowercase();
    let by_other_id = backup.and_then(|Salvage { archive, .. }| {
        let keys = archive.ids_starting(&start).ok()?;
        archive.ids_of(keys.into_iter().map(|(_, key)| key)).ok()
    });
    let closeness = |file: &SealedFile| match file.id().to_lowercase() {
        _ if start.is_empty() => None,
        own if own == start => Some(0),
        own if own.starts_with(&start) => Some(1),
        _ => by_other_id.as_ref()?.covers(&file.id(), Agent::CASCADE.name()).then_some(2),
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
            Err(crate::Error::AmbiguousId { prefix: id.to_owned(), ids }.into())
        }
    }
}

fn placement(file: &SealedFile, home: &Location) -> Result<Placement> {
    let path = home.path.join(file.path.file_name().unwrap_or_default());
    let already_there = path.symlink_metadata().is_ok();
    if already_there
        && fs::read(&path).ok() != Some(fs::read(&file.path).map_err(crate::Error::at(&file.path))?)
    {
        return Err(Error::Occupied(path));
    }
    Ok(Placement { id: file.id(), path, already_there, copy: file.path.clone() })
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
