//! Sealed files in a backup: `sealed/<channel>/<folder>/`, such as `sealed/windsurf/cascade/`.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{AGENTS, Location, Sealed};
use eddy_files::private;
use serde::Serialize;

use crate::archive::Archive;
use crate::db::{Key, Names, Tombstones};
use crate::error::{Error, Result};

/// What a backup did with the sealed files.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SealedCopies {
    /// How many the backup holds now.
    pub total: usize,
    /// How many were new or had changed.
    pub copied: usize,
    /// How many were removed, because they were forgotten.
    pub removed: usize,
    /// The editor's files that are damaged, and so were not copied.
    pub damaged: Vec<Utf8PathBuf>,
}

/// A sealed file, in its agent's folder or in a backup.
#[derive(Clone)]
pub(super) struct SealedFile {
    pub path: Utf8PathBuf,
    /// The folder that it lies in.
    pub location: Location,
    pub sealed: Sealed,
}

impl SealedFile {
    pub fn id(&self) -> String {
        self.sealed.id(&self.path)
    }

    pub fn is_forgotten(&self, tombstones: &Tombstones) -> bool {
        tombstones.find(&Names::of_id(&self.location.agent, &self.id())).is_some()
    }

    fn place_in(&self, backup: &Utf8Path) -> Utf8PathBuf {
        let folder = backup.join("sealed").join(channel(&self.location)).join(self.sealed.folder);
        folder.join(self.path.file_name().unwrap_or_default())
    }
}

/// The name of the folder above a location, such as `windsurf-next`.
pub(super) fn channel(location: &Location) -> &str {
    let name = location.path.parent().and_then(Utf8Path::file_name);
    name.map(|name| name.trim_start_matches('.')).filter(|name| !name.is_empty()).unwrap_or("root")
}

/// The sealed files in one folder, by name.
pub(super) fn files_in(location: &Location) -> Vec<SealedFile> {
    let Some(sealed) = location.format.sealed else { return Vec::new() };
    let entries = location.path.read_dir_utf8().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| location.format.claims(entry.file_name()))
        .map(|entry| entry.into_path())
        .collect();
    paths.sort();
    paths.into_iter().map(|path| SealedFile { path, location: location.clone(), sealed }).collect()
}

pub(super) fn files_in_backup(backup: &Utf8Path) -> Vec<SealedFile> {
    let mut files = Vec::new();
    for channel in backup.join("sealed").read_dir_utf8().into_iter().flatten().flatten() {
        for (profile, &format) in AGENTS
            .iter()
            .flat_map(|profile| profile.formats.iter().map(move |format| (profile, format)))
        {
            let Some(sealed) = format.sealed else { continue };
            files.extend(files_in(&Location {
                agent: profile.agent.clone(),
                format,
                path: channel.path().join(sealed.folder),
            }));
        }
    }
    files
}

/// Copies the sealed files of the conversations that were `copied`, which alone are known to be
/// neither excluded nor forgotten, and removes those of the forgotten.
pub(super) fn copy(
    archive: &Archive,
    copied: &HashSet<Key>,
    forgotten: &Tombstones,
    backup: &Utf8Path,
) -> Result<SealedCopies> {
    let (mut tally, mut files) = (SealedCopies::default(), Vec::new());
    for location in &archive.settings.locations {
        let Some(sealed) = location.format.sealed else { continue };
        tally
            .damaged
            .extend(archive.db.report(location)?.problems.into_iter().map(|problem| problem.path));
        let ours = archive
            .db
            .archived_sources(location)?
            .into_iter()
            .filter(|(key, ..)| copied.contains(key));
        files.extend(ours.map(|(_, path, _)| SealedFile {
            path: path.into(),
            location: location.clone(),
            sealed,
        }));
    }
    // Two homes, as under WSL, can have the same file in the same channel. The later one counts.
    files.sort_by_cached_key(|file| file.path.metadata().and_then(|it| it.modified()).ok());
    let places: BTreeMap<_, _> =
        files.into_iter().map(|file| (file.place_in(backup), file)).collect();
    let partial = backup.join(".eddy-partial");
    private::remove(&partial).map_err(Error::at(&partial))?;
    for (place, file) in places {
        let bytes = match fs::read(&file.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read.map_err(Error::at(&file.path))?,
        };
        if fs::read(&place).is_ok_and(|kept| kept == bytes) {
            continue;
        }
        // The editor may have been writing it just now.
        if file.sealed.is_intact(&bytes) {
            replace(&place, &bytes, &partial).map_err(Error::at(&place))?;
            tally.copied += 1;
        } else {
            tally.damaged.push(file.path);
        }
    }
    for file in files_in_backup(backup) {
        if file.is_forgotten(forgotten) {
            private::remove(&file.path).map_err(Error::at(&file.path))?;
            tally.removed += 1;
        } else {
            tally.total += 1;
        }
    }
    Ok(tally)
}

/// Gives a file this content, in one step and on the disk. What a kill leaves is at `partial`.
fn replace(path: &Utf8Path, content: &[u8], partial: &Utf8Path) -> std::io::Result<()> {
    let mut file = private::open(partial)?;
    file.write_all(content)?;
    file.sync_all()?;
    private::create_dir(path.parent().unwrap_or(path))?;
    fs::rename(partial, path)
}
