//! What an archive is opened with, and how long work reports its progress.

use std::num::NonZero;
use std::thread;

use camino::Utf8PathBuf;
use eddy_agent_logs::Location;
use eddy_redact::Redactor;
use jiff::{SignedDuration, Timestamp};

use crate::exclusion::Exclusions;

/// More threads gain little, and each holds a file or an index segment in memory.
const MAX_THREADS: usize = 4;

/// How far two machines' clocks may differ before a time counts as being in the future.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(10);

/// What an [`Archive`](crate::Archive) reads, and where it keeps that.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Holds the archive and the index.
    pub data_dir: Utf8PathBuf,
    /// The user's home folder, which is no project for what lies below it.
    pub home: Utf8PathBuf,
    /// Where to look for history; see [`eddy_agent_logs::Host::locations`].
    pub locations: Vec<Location>,
    /// Runs over everything before it is stored. Its user's patterns also run over every answer.
    pub redactor: Redactor,
    /// Projects that are neither read nor shown.
    pub exclusions: Exclusions,
    /// Tells the time.
    pub clock: fn() -> Timestamp,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            data_dir: Utf8PathBuf::new(),
            home: Utf8PathBuf::new(),
            locations: Vec::new(),
            redactor: Redactor::new(),
            exclusions: Exclusions::default(),
            clock: Timestamp::now,
        }
    }
}

/// How far a long catch-up has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// How many conversations are through this stage.
    pub done: usize,
    /// How many there are to do.
    pub total: usize,
}

/// A part of a catch-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// From the sources into the archive.
    Reading,
    /// From the archive into the index.
    Indexing,
    /// From the archive into the vectors of a sentence model.
    Embedding,
}

/// How many threads to start for so many shares of work.
pub fn threads(shares: usize) -> usize {
    shares.min(thread::available_parallelism().map_or(1, NonZero::get)).min(MAX_THREADS)
}

/// The latest time that is believed.
pub(crate) fn horizon(now: Timestamp) -> Timestamp {
    now.saturating_add(CLOCK_SLACK).unwrap_or(now)
}
