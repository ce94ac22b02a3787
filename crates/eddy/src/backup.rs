//! Backups, with the settings that must hold on a new machine before it reads any history.
//!
//! Only `exclude` is copied. A pattern may spell a secret, a summariser is a command to run, and
//! the other paths belong to one machine.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::slice;

use camino::Utf8Path;
use eddy_archive::{Backup, Exclusions, Filter, SealedMode};
use eddy_files::private;
use eddy_recall::Memory;
use serde::{Deserialize, Serialize};

use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::handle::Eddy;

const SETTINGS_FILE: &str = "eddy-settings.json";

/// What a backup knows of the settings of the machines that wrote to it.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct SavedSettings {
    /// As in `config.toml`, with `~` for the home folder.
    exclude: BTreeSet<String>,
    has_patterns: bool,
}

/// How this machine's settings compare with those that a backup has saved.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RestoredSettings {
    /// The entries of `exclude` that were written into a new `config.toml`.
    pub exclude_added: Vec<String>,
    /// Those that this machine lacks, and that the user must add.
    pub exclude_missing: Vec<String>,
    /// Whether the backup was made with `redact` patterns, and this machine has none.
    pub patterns_missing: bool,
    /// Whether the backup's settings cannot be read.
    pub damaged: bool,
}

impl Eddy {
    /// Brings the backup in `folder` up to date, and saves the list of excluded projects there.
    ///
    /// # Errors
    ///
    /// If the archive is damaged, or the folder cannot take a backup.
    pub fn backup(&self, memory: &Memory, folder: &Utf8Path, mode: SealedMode) -> Result<Backup> {
        let backup = memory.archive().backup(folder, mode)?;
        let (config, path) = (self.config(), folder.join(SETTINGS_FILE));
        let earlier = SavedSettings::read(&path).ok();
        let mut saved = SavedSettings {
            exclude: config.excluded.iter().map(|entry| self.portable(entry)).collect(),
            has_patterns: has_patterns(config),
        };
        if let Some(earlier) = &earlier {
            saved.has_patterns |= earlier.has_patterns;
            let others = earlier.exclude.difference(&saved.exclude).cloned().collect();
            saved.exclude.extend(self.still_left_out(memory, others)?);
        }
        if earlier.as_ref() != Some(&saved) {
            let write = |out: &mut dyn Write| Ok(serde_json::to_writer_pretty(out, &saved)?);
            private::replace_with(&path, write).map_err(Error::unwritable(&path))?;
        }
        Ok(backup)
    }

    /// Gives a machine without a `config.toml` the exclusions of the backup in `folder`. A file that
    /// exists is never changed. If any were added, [`reload`](Self::reload) before restoring.
    pub fn restore_settings(&self, folder: &Utf8Path) -> RestoredSettings {
        let Ok(saved) = SavedSettings::read(&folder.join(SETTINGS_FILE)) else {
            return RestoredSettings { damaged: true, ..RestoredSettings::default() };
        };
        let config = self.config();
        let own: BTreeSet<_> = config.excluded.iter().map(|entry| self.portable(entry)).collect();
        // An entry that cannot be read here would stop every command.
        let (mut added, mut missing): (Vec<_>, Vec<_>) =
            saved.exclude.difference(&own).cloned().partition(|it| self.exclusion(it).is_some());
        if !added.is_empty() && create_config(&config.file, &added).is_err() {
            missing.append(&mut added);
        }
        RestoredSettings {
            exclude_added: added,
            exclude_missing: missing,
            patterns_missing: saved.has_patterns && !has_patterns(config),
            damaged: false,
        }
    }

    /// Another machine may share the backup, so an entry stays until this one backs up its project.
    fn still_left_out(&self, memory: &Memory, mut entries: Vec<String>) -> Result<Vec<String>> {
        if entries.is_empty() {
            return Ok(entries);
        }
        let all = memory.archive().list(&Filter::default(), usize::MAX)?;
        let projects: BTreeSet<_> = all.into_iter().filter_map(|summary| summary.project).collect();
        let (data_dir, home) = (&self.config().data_dir, &self.environment().home);
        entries.retain(|entry| {
            let Some(entry) = self.exclusion(entry) else { return true };
            let alone = Exclusions::new(slice::from_ref(&entry), data_dir, home);
            !projects.iter().any(|project| alone.covers(project))
        });
        Ok(entries)
    }

    /// Spells an entry so that it means the same under another home folder.
    fn portable(&self, entry: &str) -> String {
        let entry = match Utf8Path::new(entry).strip_prefix(&self.environment().home) {
            Ok(rest) => ["~"].into_iter().chain(rest).collect::<Vec<_>>().join("/"),
            Err(_) => entry.to_owned(),
        };
        // Only a last slash tells the folder `Smith, John` from a list.
        let needs_slash = entry.contains([',', ';']) && !entry.ends_with('/');
        if needs_slash { entry + "/" } else { entry }
    }

    fn exclusion(&self, entry: &str) -> Option<String> {
        let home = &self.environment().home;
        config::exclusion(entry, home, Some(home)).ok()
    }
}

impl SavedSettings {
    fn read(path: &Utf8Path) -> io::Result<Self> {
        match fs::read(path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(Self::default())
            }
            bytes => Ok(serde_json::from_slice(&bytes?)?),
        }
    }
}

fn has_patterns(config: &Config) -> bool {
    config.redactor.patterns_fingerprint().is_some()
}

/// Fails if the file exists.
fn create_config(file: &Utf8Path, exclude: &[String]) -> io::Result<()> {
    // Without control characters, which no entry has, a list in JSON is one in TOML too.
    let text = format!("exclude = {}\n", serde_json::to_string_pretty(exclude)?);
    private::create_dir(file.parent().unwrap_or(file))?;
    let mut created = private::options().create_new(true).open(file)?;
    created.write_all(text.as_bytes()).inspect_err(|_| drop(private::remove(file)))
}
