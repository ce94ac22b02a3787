//! Sealed files in a backup: `sealed/<channel>/<folder>/`, such as `sealed/windsurf/cascade/`.
//!
//! A copy is redacted or raw, and the [`Manifest`] tells which. A raw copy is replaced only on
//! request. When its original changes meanwhile, the new copy goes below `redacted/` instead.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{AGENTS, Location, Sealed};
use eddy_files::{private, retry};
use eddy_redact::Redactor;
use serde::Serialize;

use super::manifest::{Entry, Manifest, replace};
use crate::archive::Archive;
use crate::db::{Key, Names, Tombstones};
use crate::error::{Error, Result};

const USUAL_FOLDER: &str = "sealed";
const BESIDE_RAW_FOLDER: &str = "redacted";

/// How a backup copies sealed files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SealedMode {
    /// Without secrets and login data. The raw copies that the backup holds stay as they are.
    #[default]
    Redacted,
    /// The same, and the raw copies that it holds are redacted too.
    RedactAll,
    /// Byte for byte.
    Raw,
}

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
    /// The copies that are not redacted.
    pub raw: Vec<Utf8PathBuf>,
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

    /// Its path below either folder of a backup.
    fn place(&self) -> Utf8PathBuf {
        let name = self.path.file_name().unwrap_or_default();
        [channel(&self.location), self.sealed.folder, name].into_iter().collect()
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
    let entries = eddy_files::entries(&location.path);
    let mut paths: Vec<_> = entries
        .filter(|entry| location.format.claims(entry.file_name()))
        .map(|entry| entry.into_path())
        .collect();
    paths.sort();
    paths.into_iter().map(|path| SealedFile { path, location: location.clone(), sealed }).collect()
}

pub(super) fn files_in_backup(backup: &Utf8Path) -> Vec<SealedFile> {
    let folders =
        [USUAL_FOLDER, BESIDE_RAW_FOLDER].map(|name| eddy_files::entries(&backup.join(name)));
    let mut files = Vec::new();
    for channel in folders.into_iter().flatten() {
        for profile in AGENTS {
            for &format in profile.formats {
                let Some(sealed) = format.sealed else { continue };
                let path = channel.path().join(sealed.folder);
                files.extend(files_in(&Location { agent: profile.agent.clone(), format, path }));
            }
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
    mode: SealedMode,
) -> Result<SealedCopies> {
    let (mut tally, mut originals) = (SealedCopies::default(), Vec::new());
    for location in &archive.settings.locations {
        let Some(sealed) = location.format.sealed else { continue };
        let problems = archive.db.report(location)?.problems;
        tally.damaged.extend(problems.into_iter().map(|problem| problem.path));
        for (key, path, _) in archive.db.archived_sources(location)? {
            if copied.contains(&key) {
                originals.push(SealedFile {
                    path: path.into(),
                    location: location.clone(),
                    sealed,
                });
            }
        }
    }
    // A file that was moved aside, or is in two homes as under WSL, can occur twice in a channel.
    // The one that the editor uses counts, or else the later one.
    originals.sort_by_cached_key(|file| {
        let is_in_use = file.path.parent() == Some(&file.location.path);
        (is_in_use, file.path.metadata().and_then(|it| it.modified()).ok())
    });
    let originals: BTreeMap<_, _> = originals.iter().map(|file| (file.place(), file)).collect();

    let redactor = &archive.settings.redactor;
    let mut copier = Copier { backup, mode, redactor, manifest: Manifest::open(backup)?, tally };
    for original in originals.values() {
        copier.copy(original)?;
    }
    // Those below `redacted/` come first, since they may take the place of a raw copy.
    let (mut held, mut redacted) = (HashSet::new(), Vec::new());
    for file in files_in_backup(backup).iter().rev() {
        if file.is_forgotten(forgotten) {
            private::remove(&file.path).map_err(Error::at(&file.path))?;
            copier.tally.removed += 1;
        } else {
            held.insert(file.place());
            redacted.extend(copier.revise(file)?);
        }
    }
    copier.manifest.keep_only(&redacted)?;
    copier.tally.raw.sort();
    Ok(SealedCopies { total: held.len(), ..copier.tally })
}

struct Copier<'a> {
    backup: &'a Utf8Path,
    mode: SealedMode,
    redactor: &'a Redactor,
    manifest: Manifest,
    tally: SealedCopies,
}

impl Copier<'_> {
    /// Brings the copy of one of the editor's files up to date.
    fn copy(&mut self, file: &SealedFile) -> Result<()> {
        let Some(original) = read(&file.path)? else { return Ok(()) };
        let [usual, beside] = self.places(file);
        let kept = read(&usual)?;
        let is_unchanged = kept.as_ref() == Some(&original);
        let is_raw = |kept: &Vec<u8>| {
            self.manifest.entry(kept).is_none() && (is_unchanged || file.sealed.is_intact(kept))
        };
        match (self.mode, kept.as_ref().is_some_and(is_raw)) {
            (SealedMode::Redacted, true) if is_unchanged => Ok(()),
            (SealedMode::Redacted, true) => {
                self.write_redacted(file, &original, &beside, read(&beside)?.as_deref())
            }
            (SealedMode::Redacted | SealedMode::RedactAll, _) => {
                self.write_redacted(file, &original, &usual, kept.as_deref())?;
                self.drop_superseded(file, &beside)
            }
            (SealedMode::Raw, _) => {
                // The editor may have been writing it just now.
                if !is_unchanged && !file.sealed.is_intact(&original) {
                    self.tally.damaged.push(file.path.clone());
                    return Ok(());
                }
                self.manifest.remove(&original);
                self.write(&usual, &original, kept.as_deref())?;
                self.drop_superseded(file, &beside)
            }
        }
    }

    /// Applies today's rules to a copy in the backup, whose original may be gone, or counts it as
    /// raw. Returns the entry of a redacted one.
    fn revise(&mut self, file: &SealedFile) -> Result<Option<Entry>> {
        let [usual, beside] = self.places(file);
        let Some(kept) = read(&file.path)? else { return Ok(None) };
        let entry = self.manifest.entry(&kept);
        let is_due = match entry {
            Some(entry) => !entry.has_rules_of(self.redactor),
            None => self.mode == SealedMode::RedactAll,
        };
        let revised = is_due.then(|| file.sealed.redact(&kept, self.redactor));
        let entry = match revised {
            Some(Ok(copy)) => {
                let fresh = Entry::new(&kept, &copy, self.redactor);
                let fresh = entry.map_or(fresh, |earlier| fresh.with_original_of(earlier));
                self.manifest.add(fresh)?;
                self.write(&file.path, &copy, Some(&kept))?;
                Some(fresh)
            }
            _ => entry,
        };
        if entry.is_none() {
            self.tally.raw.push(file.path.clone());
        } else if self.mode == SealedMode::RedactAll && file.path == beside {
            retry::rename(&beside, &usual).map_err(Error::at(&usual))?;
        }
        Ok(entry)
    }

    fn write_redacted(
        &mut self,
        file: &SealedFile,
        original: &[u8],
        place: &Utf8Path,
        kept: Option<&[u8]>,
    ) -> Result<()> {
        let entry = kept.and_then(|kept| self.manifest.entry(kept));
        if entry.is_some_and(|it| it.was_made_from(original) && it.has_rules_of(self.redactor)) {
            return Ok(());
        }
        let Ok(copy) = file.sealed.redact(original, self.redactor) else {
            self.tally.damaged.push(file.path.clone());
            return Ok(());
        };
        self.manifest.add(Entry::new(original, &copy, self.redactor))?;
        self.write(place, &copy, kept)
    }

    fn write(&mut self, place: &Utf8Path, copy: &[u8], kept: Option<&[u8]>) -> Result<()> {
        if kept != Some(copy) {
            replace(self.backup, place, copy)?;
            self.tally.copied += 1;
        }
        Ok(())
    }

    /// Removes the copy below `redacted/`, unless the usual one could not be brought up to date.
    fn drop_superseded(&self, file: &SealedFile, beside: &Utf8Path) -> Result<()> {
        if self.tally.damaged.last() == Some(&file.path) {
            return Ok(());
        }
        private::remove(beside).map_err(Error::at(beside))
    }

    fn places(&self, file: &SealedFile) -> [Utf8PathBuf; 2] {
        [USUAL_FOLDER, BESIDE_RAW_FOLDER].map(|name| self.backup.join(name).join(file.place()))
    }
}

fn read(path: &Utf8Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(Error::at(path)),
    }
}
