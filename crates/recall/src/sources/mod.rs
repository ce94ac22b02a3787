//! Where history lies, what has changed there, and how each kind of source is read.

mod locations;
mod read;
mod scan;

use std::time::SystemTime;

use camino::Utf8PathBuf;

pub(crate) use self::locations::Format;
pub use self::locations::{Host, Location, all_agents};
pub(crate) use self::read::{Failure, SourceReader};
pub(crate) use self::scan::{scan, sessions};

/// A file, or one session of a store.
#[derive(Clone, Debug)]
pub(crate) struct SourceId {
    pub path: Utf8PathBuf,
    /// Empty for a file.
    pub session: String,
}

impl SourceId {
    /// As plain strings, which hash far quicker than a path.
    pub fn key(&self) -> (String, String) {
        (self.path.as_str().to_owned(), self.session.clone())
    }
}

/// A source as it is now.
pub(crate) struct Source<'a> {
    pub id: SourceId,
    pub location: &'a Location,
    /// Changes with the source and with its reader's version.
    pub stamp: i64,
    /// When a file was last written, and its size. Not known of a session.
    pub written: Option<(SystemTime, u64)>,
    pub hook: Option<Sighting<'a>>,
}

/// What a hook knew of the conversation in a transcript.
#[derive(Clone, Copy, Debug)]
pub struct Sighting<'a> {
    /// Its id, which need not be the transcript's name.
    pub id: &'a str,
    /// Its project.
    pub folder: Option<&'a str>,
}

impl Source<'_> {
    /// Whether it is a database, whose sessions are the sources to read.
    pub fn is_store(&self) -> bool {
        matches!(self.location.format, Format::Devin) && self.id.session.is_empty()
    }
}
