//! The list of a backup's redacted copies. Any other sealed file in it is raw.
//!
//! A line has three digests: of a copy, of its original, and of the rules that were applied. It is
//! appended before its copy is written, so a kill never leaves a redacted copy that passes for raw.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::{private, retry, stamp};
use eddy_redact::{RULES_VERSION, Redactor};

use crate::error::{Error, Result};

const MANIFEST_FILE: &str = "redacted.txt";

/// What a kill may leave of a file that was being written.
const PARTIAL_FILE: &str = ".eddy-partial";

pub(super) struct Manifest {
    backup: Utf8PathBuf,
    /// By the digest of the copy.
    entries: HashMap<i64, Entry>,
}

/// How one redacted copy was made.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    copy: i64,
    original: i64,
    rules: i64,
}

impl Manifest {
    pub fn read(backup: &Utf8Path) -> Result<Self> {
        let path = backup.join(MANIFEST_FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::at(&path))?,
        };
        let text = String::from_utf8_lossy(&bytes);
        let entries = text.lines().filter_map(Entry::parse).map(|entry| (entry.copy, entry));
        Ok(Self { backup: backup.to_owned(), entries: entries.collect() })
    }

    /// Reads it for a backup that is about to change, and clears what a kill has left there.
    pub fn open(backup: &Utf8Path) -> Result<Self> {
        let partial = backup.join(PARTIAL_FILE);
        private::remove(&partial).map_err(Error::at(&partial))?;
        Self::read(backup)
    }

    /// `None` for a copy that is raw or damaged.
    pub fn entry(&self, copy: &[u8]) -> Option<Entry> {
        self.entries.get(&digest(copy)).copied()
    }

    pub fn add(&mut self, entry: Entry) -> Result<()> {
        let path = self.backup.join(MANIFEST_FILE);
        self.entries.insert(entry.copy, entry);
        let file = private::options().append(true).open(&path);
        file.and_then(|mut file| file.write_all(entry.line().as_bytes())).map_err(Error::at(&path))
    }

    /// Has a copy count as raw. A file without secrets is its own redacted copy.
    pub fn remove(&mut self, copy: &[u8]) {
        self.entries.remove(&digest(copy));
    }

    /// Rewrites the file with only these entries, if it has others.
    pub fn keep_only(&self, entries: &[Entry]) -> Result<()> {
        let mut lines: Vec<_> = entries.iter().map(|entry| entry.line()).collect();
        lines.sort();
        lines.dedup();
        let (path, text) = (self.backup.join(MANIFEST_FILE), lines.concat());
        if fs::read(&path).unwrap_or_default() == text.as_bytes() {
            return Ok(());
        }
        replace(&self.backup, &path, text.as_bytes())
    }
}

impl Entry {
    pub fn new(original: &[u8], copy: &[u8], redactor: &Redactor) -> Self {
        Self { copy: digest(copy), original: digest(original), rules: rules(redactor) }
    }

    /// For a copy that was made from an `earlier` copy.
    pub fn with_original_of(self, earlier: Self) -> Self {
        Self { original: earlier.original, ..self }
    }

    pub fn was_made_from(self, original: &[u8]) -> bool {
        self.original == digest(original)
    }

    pub fn has_rules_of(self, redactor: &Redactor) -> bool {
        self.rules == rules(redactor)
    }

    fn parse(line: &str) -> Option<Self> {
        let mut numbers = line.split(' ').map(|word| u64::from_str_radix(word, 16).ok());
        let mut next = || Some(numbers.next()??.cast_signed());
        Some(Self { copy: next()?, original: next()?, rules: next()? })
    }

    fn line(self) -> String {
        format!("{:016x} {:016x} {:016x}\n", self.copy, self.original, self.rules)
    }
}

/// Gives a file of a backup this content, in one step and on the disk.
pub(super) fn replace(backup: &Utf8Path, path: &Utf8Path, content: &[u8]) -> Result<()> {
    let partial = backup.join(PARTIAL_FILE);
    let write = || -> io::Result<()> {
        let mut file = private::open(&partial)?;
        file.write_all(content)?;
        file.sync_all()?;
        private::create_dir(path.parent().unwrap_or(path))?;
        retry::rename(&partial, path)
    };
    write().map_err(Error::at(path))
}

/// An original's random nonce is part of its digest, so that says nothing about its secrets.
fn digest(file: &[u8]) -> i64 {
    stamp::digest(0, file)
}

fn rules(redactor: &Redactor) -> i64 {
    let patterns = redactor.patterns_fingerprint().unwrap_or_default();
    stamp::of_numbers([RULES_VERSION.into(), patterns.cast_signed()])
}
