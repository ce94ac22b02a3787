//! Cascade's own files in a backup: `sealed/<channel>/cascade/` and `sealed/<channel>/memories/`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, ErrorKind};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use trajectory_format::{Agent, Options, unseal};

use super::backup::{remove, update};
use super::tombstones::IdSet;
use crate::Location;
use crate::archive::Archive;
use crate::error::{Error, Result};
use eddy_agent_logs::{AGENTS, Format};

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

/// A sealed conversation or memory, in the editor's folder or in a backup.
#[derive(Clone)]
pub(super) struct SealedFile {
    pub path: Utf8PathBuf,
    pub format: &'static Format,
}

impl SealedFile {
    pub fn id(&self) -> String {
        self.format.sealed.map(|sealed| sealed.id(&self.path)).unwrap_or_default()
    }

    pub fn channel(&self) -> &str {
        self.path.parent().map_or("", channel)
    }

    fn place_in(&self, backup: &Utf8Path) -> Utf8PathBuf {
        let (folder, name) = (folder_name(self.format), self.path.file_name());
        backup.join("sealed").join(self.channel()).join(folder).join(name.unwrap_or_default())
    }
}

/// The name of the folder above `cascade/` or `memories/`, such as `windsurf-next`.
pub(super) fn channel(folder: &Utf8Path) -> &str {
    let name = folder.parent().and_then(Utf8Path::file_name);
    name.map(|name| name.trim_start_matches('.')).filter(|name| !name.is_empty()).unwrap_or("root")
}

fn folder_name(format: &'static Format) -> &'static str {
    format.sealed.map_or("", |sealed| sealed.folder)
}

/// The sealed files in one folder, by name.
pub(super) fn files_in(folder: &Utf8Path, format: &'static Format) -> Vec<SealedFile> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| format.claims(entry.file_name()))
        .map(|entry| entry.into_path())
        .collect();
    paths.sort();
    paths.into_iter().map(|path| SealedFile { path, format }).collect()
}

pub(super) fn files_in_backup(backup: &Utf8Path) -> Vec<SealedFile> {
    let mut files = Vec::new();
    for channel in backup.join("sealed").read_dir_utf8().into_iter().flatten().flatten() {
        for format in
            AGENTS.iter().flat_map(|agent| agent.formats).filter(|format| format.sealed.is_some())
        {
            files.extend(files_in(&channel.path().join(folder_name(format)), format));
        }
    }
    files
}

/// The editor's files that a backup has to deal with.
#[derive(Default)]
pub(super) struct Candidates {
    archived: Vec<SealedFile>,
    /// Whether these are excluded or forgotten cannot be told.
    unreadable: Vec<SealedFile>,
}

/// Only a file whose conversation is in `snapshot` is known to be neither excluded nor forgotten.
pub(super) fn worth_keeping(snapshot: &Archive, locations: &[Location]) -> Result<Candidates> {
    let mut found = Candidates::default();
    let mut select = snapshot.db.prepare(
        "SELECT path, conversation NOT NULL FROM sources WHERE location = ?1
         AND (conversation NOT NULL OR outcome IN ('unreadable', 'failed authentication'))",
    )?;
    for Location { format, path, .. } in locations {
        if format.sealed.is_none() {
            continue;
        }
        for row in select.query_map([path.as_str()], |row| <(String, bool)>::try_from(row))? {
            let (path, is_archived) = row?;
            let list = if is_archived { &mut found.archived } else { &mut found.unreadable };
            list.push(SealedFile { path: path.into(), format });
        }
    }
    Ok(found)
}

pub(super) fn copy(
    files: Candidates,
    forgotten: &IdSet,
    backup: &Utf8Path,
) -> Result<SealedCopies> {
    let is_forgotten = |file: &SealedFile| forgotten.covers(&file.id(), Agent::CASCADE.name());
    let Candidates { mut archived, unreadable } = files;
    let damaged = unreadable.into_iter().map(|file| file.path).collect();
    let mut tally = SealedCopies { damaged, ..SealedCopies::default() };

    // Two homes, as under WSL, can have the same file in the same channel. The later one counts.
    archived.retain(|file| !is_forgotten(file));
    archived.sort_by_cached_key(|file| file.path.metadata().and_then(|it| it.modified()).ok());
    let places: BTreeMap<_, _> =
        archived.into_iter().map(|file| (file.place_in(backup), file.path)).collect();
    for (place, path) in places {
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read.map_err(Error::at(&path))?,
        };
        if fs::read(&place).is_ok_and(|kept| kept == bytes) {
            continue;
        }
        // The editor may have been writing it just now.
        if unseal(&mut bytes.clone(), &Options::default()).is_err() {
            tally.damaged.push(path);
        } else {
            tally.copied += usize::from(update(&place, Cursor::new(bytes), backup)?);
        }
    }

    for file in files_in_backup(backup) {
        if is_forgotten(&file) {
            remove(&file.path)?;
            tally.removed += 1;
        } else {
            tally.total += 1;
        }
    }
    Ok(tally)
}
