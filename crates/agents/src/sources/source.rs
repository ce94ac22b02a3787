//! One thing to read, and the place where it was found.

use std::fs::{self, File};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::stamp;
use trajectory_format::Agent;

use super::failure::Failure;
use super::format::{Annotation, Format, Shape, Store, has_extension};

/// A folder or database that may hold one agent's history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Whose history it is.
    pub agent: Agent,
    /// What kind of source it holds.
    pub format: &'static Format,
    /// The folder or database.
    pub path: Utf8PathBuf,
}

/// Names a file, a folder, or one session of a store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceId {
    /// The file, folder or store.
    pub path: Utf8PathBuf,
    /// Empty unless it is a session.
    pub session: String,
}

/// A source as it is now.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    /// Which one it is.
    pub id: SourceId,
    /// Where it was found.
    pub location: &'a Location,
    /// Changes with the source and with its reader's version. Every build gives the same.
    pub stamp: i64,
    /// When a file or folder was last written, and its size. Not known of a store or a session.
    pub written: Option<(SystemTime, u64)>,
    pub(crate) annotation: Annotation,
}

impl SourceId {
    /// As plain strings, which hash far quicker than a path.
    pub fn key(&self) -> (String, String) {
        (self.path.as_str().to_owned(), self.session.clone())
    }
}

impl<'a> Source<'a> {
    /// A file or store that no scan has found. Its stamp is 0.
    pub fn file(location: &'a Location, path: impl Into<Utf8PathBuf>) -> Self {
        let id = SourceId { path: path.into(), session: String::new() };
        Self { id, location, stamp: 0, written: None, annotation: Annotation::default() }
    }

    /// Whether it is a database, whose [`sessions`](Self::sessions) are the sources to read.
    pub fn is_store(&self) -> bool {
        matches!(self.location.format.shape, Shape::Store(_) | Shape::Stores(..))
            && self.id.session.is_empty()
    }

    /// Whether it is one plain file that [`Reader::read_piece`](super::Reader::read_piece) can read.
    pub fn has_pieces(&self) -> bool {
        self.location.format.read_piece.is_some()
            && self.annotation.parts.is_empty()
            && !has_extension(&self.id.path, "zst")
            && !has_extension(&self.id.path, "json")
    }

    /// Opens its file.
    ///
    /// # Errors
    ///
    /// If that is unreadable, or no regular file.
    pub fn open(&self) -> Result<File, Failure> {
        require_file(&self.id.path)?;
        Ok(File::open(&self.id.path)?)
    }

    /// The sessions of a store.
    ///
    /// # Errors
    ///
    /// If it is no store, or cannot be listed.
    pub fn sessions(&self) -> Result<Vec<Self>, Failure> {
        let version = self.location.format.version.into();
        let sessions = self.open_store()?.sessions()?.into_iter().map(|session| Self {
            stamp: stamp::digest(version, &session.revision),
            id: SourceId { path: self.id.path.clone(), session: session.id },
            ..Self::file(self.location, "")
        });
        Ok(sessions.collect())
    }

    pub(super) fn open_store(&self) -> Result<Box<dyn Store>, Failure> {
        let (Shape::Store(open) | Shape::Stores(_, open)) = self.location.format.shape else {
            return Err(Failure::Malformed("it is not a store".to_owned()));
        };
        require_file(&self.id.path)?;
        Ok(open(&self.id.path)?)
    }
}

/// Opening a FIFO would wait for a writer for ever, and a device may never end.
pub(super) fn require_file(path: &Utf8Path) -> Result<(), Failure> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        // A scan passes on a folder that it could not list, so that the cause is reported.
        fs::read_dir(path)?;
    }
    match metadata.is_file() {
        true => Ok(()),
        false => Err(Failure::Malformed("it is not a regular file".to_owned())),
    }
}
