//! Copies the archive and the sealed files into a folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::ops::ControlFlow;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::salvage::Salvage;
use super::sealed::{self, SealedCopies};
use super::{Error, Restored, Result, restore};
use crate::archive::Archive;
use crate::filter::Sieve;
use crate::project::resolved;
use crate::{ARCHIVE_FILE, Exclusions, Filter, Memory, private};

/// What a backup folder holds now.
#[derive(Clone, Debug, Serialize)]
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
    /// Cascade's own files.
    pub sealed: SealedCopies,
}

impl Memory {
    /// Brings the backup in `folder` up to date. It loses only what was forgotten, and each of its
    /// files is replaced in one step.
    pub fn backup(&self, folder: &Utf8Path) -> Result<Backup> {
        let existing = folder.ancestors().find(|above| above.exists()).unwrap_or(folder);
        if resolved(existing).starts_with(resolved(&self.settings.data_dir)) {
            return Err(Error::InDataFolder(folder.to_owned()));
        }
        let workbench = Workbench::take(&self.settings.data_dir)?;
        self.verify()?;
        let snapshot = self.snapshot(&workbench.snapshot)?;
        let excluded = self.drop_excluded(&snapshot)?;
        let sealed_files = sealed::worth_keeping(&snapshot, &self.settings.locations)?;

        let path = folder.join(ARCHIVE_FILE);
        let mut removed = 0;
        let earlier = match path.exists().then(|| Salvage::open(&path)) {
            None => Restored::default(),
            Some(Err(Error::Ruined(_))) => Restored { damaged: true, ..Restored::default() },
            Some(source) => {
                let source = source?;
                removed = snapshot.entomb(&snapshot.still_standing(source.tombstones())?)?;
                restore::merge(&source, &snapshot, &Exclusions::default())?
            }
        };
        let (conversations, forgotten) = (snapshot.count()?, snapshot.forgotten_ids()?);
        finish(snapshot)?;

        private::create_dir(folder).map_err(crate::Error::at(folder))?;
        let set_aside = earlier.damaged.then(|| set_aside(&path, folder)).transpose()?;
        let copied =
            File::open(&workbench.snapshot).map_err(crate::Error::at(&workbench.snapshot))?;
        update(&path, copied, folder)?;
        Ok(Backup {
            conversations,
            only_in_backup: earlier.added,
            excluded,
            forgotten: earlier.forgotten + removed,
            set_aside,
            sealed: sealed::copy(sealed_files, &forgotten, folder)?,
        })
    }

    fn snapshot(&self, path: &Utf8Path) -> crate::Result<Archive> {
        private::open(path).map_err(crate::Error::at(path))?;
        self.archive.db.execute("VACUUM INTO ?1", [path.as_str()])?;
        let snapshot = Archive::reconnect(path)?;
        // It is thrown away after a crash.
        snapshot.db.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")?;
        Ok(snapshot)
    }

    fn drop_excluded(&self, snapshot: &Archive) -> crate::Result<usize> {
        let (all, exclusions) = (Filter::default(), &self.settings.exclusions);
        let mut sieve = Sieve::new(&all, exclusions);
        let mut hidden = Vec::new();
        snapshot.each_summary(|summary| {
            hidden.extend((!sieve.passes(&summary)).then_some(summary.key));
            Ok(ControlFlow::Continue(()))
        })?;
        let excluded = hidden.len();
        let ids = snapshot.ids_of(hidden)?;

        let write = snapshot.begin()?;
        for key in snapshot.keys_where(|id, agent| ids.covers(id, agent))? {
            write.execute("DELETE FROM conversations WHERE key = ?1", [key])?;
        }
        let projects: Vec<String> = write
            .prepare("SELECT DISTINCT project FROM notes")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        for project in projects.iter().filter(|project| exclusions.covers(project)) {
            write.execute("DELETE FROM notes WHERE project = ?1", [project])?;
        }
        write.commit()?;
        Ok(excluded)
    }
}

/// Takes out what only this machine can use, and all that was deleted.
fn finish(snapshot: Archive) -> crate::Result<()> {
    snapshot.db.execute_batch("DELETE FROM sources; DELETE FROM unpurged")?;
    snapshot.set_sources_digest(None)?;
    snapshot.wipe()
}

/// Moves a damaged archive into a new folder, where `restore` can still be tried on it.
fn set_aside(archive: &Utf8Path, folder: &Utf8Path) -> crate::Result<Utf8PathBuf> {
    let places = (1..).map(|number| folder.join(format!("damaged-{number}")));
    let place = places.into_iter().find(|place| !place.exists()).unwrap_or_default();
    private::create_dir(&place)
        .and_then(|()| fs::rename(archive, place.join(ARCHIVE_FILE)))
        .map_err(crate::Error::at(archive))?;
    Ok(place)
}

/// Gives a file in the backup this content, in one step and on the disk. Tells whether it differed.
pub(super) fn update(
    path: &Utf8Path,
    mut content: impl Read + io::Seek,
    backup: &Utf8Path,
) -> crate::Result<bool> {
    let partial = backup.join(".eddy-partial");
    remove(&partial)?;
    if File::open(path).and_then(|old| same(old, &mut content)).unwrap_or(false) {
        return Ok(false);
    }
    let mut write = || {
        let mut file = private::open(&partial)?;
        content.rewind()?;
        io::copy(&mut content, &mut file)?;
        file.sync_all()?;
        private::create_dir(path.parent().unwrap_or(backup))?;
        fs::rename(&partial, path)
    };
    write().map_err(crate::Error::at(path))?;
    Ok(true)
}

fn same(mut one: impl Read, mut other: impl Read) -> io::Result<bool> {
    const CHUNK_BYTES: u64 = 1 << 20;
    let (mut left, mut right) = (Vec::new(), Vec::new());
    loop {
        one.by_ref().take(CHUNK_BYTES).read_to_end(&mut left)?;
        other.by_ref().take(CHUNK_BYTES).read_to_end(&mut right)?;
        if left != right || left.is_empty() {
            return Ok(left == right);
        }
        left.clear();
        right.clear();
    }
}

pub(super) fn remove(path: &Utf8Path) -> crate::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.map_err(crate::Error::at(path)),
    }
}

/// The place in the data folder where one process at a time prepares a backup, so that nothing
/// excluded or forgotten ever reaches the backup's disk. It is empty when taken and when dropped.
pub(super) struct Workbench {
    snapshot: Utf8PathBuf,
    _lock: File,
}

impl Workbench {
    pub fn take(data_dir: &Utf8Path) -> crate::Result<Self> {
        let (path, snapshot) = (data_dir.join("backup.lock"), data_dir.join("backup.db"));
        let lock = private::open(&path).and_then(|file| file.lock().map(|()| file));
        let lock = lock.map_err(crate::Error::at(&path))?;
        remove(&snapshot)?;
        remove(&snapshot.with_extension("db-journal"))?;
        Ok(Self { snapshot, _lock: lock })
    }
}

impl Drop for Workbench {
    fn drop(&mut self) {
        // Whoever takes it next reports a file that cannot be removed.
        let _ = remove(&self.snapshot);
    }
}
