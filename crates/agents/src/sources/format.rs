//! A kind of source: how it lies on disk, how it is read, and how an archive should treat it.

use std::collections::HashMap;
use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_redact::Redactor;
use trajectory_format::sqlite::Session;
use trajectory_format::{Error, Link, Options, Reading, unseal};

/// A kind of source. Each is a `static`, and equals only itself.
#[non_exhaustive]
pub struct Format {
    /// What its sources are, in the plural, for people.
    pub holds: &'static str,
    /// Rises when the same source would be read differently.
    pub version: u32,
    /// How much of a conversation it records.
    pub fidelity: Fidelity,
    /// Whether a reading is the whole conversation, so that a missing step was taken back.
    pub is_whole: bool,
    /// Whether a step never changes its time, so that a step with another time is another step.
    pub times_are_fixed: bool,
    /// Whether its sources belong to conversations that should be read first.
    pub is_read_last: bool,
    /// Set for sealed files that a backup copies and a restore puts back.
    pub sealed: Option<Sealed>,
    /// How it lies on disk and is read.
    pub shape: Shape,
    /// Set for a [`Shape::Log`] that can also be read piece by piece.
    pub read_piece: Option<ReadPiece>,
    /// What the agent records about its conversations in other files.
    pub index: Option<Index>,
    /// Takes a source's file, and names another whose changes count as its own, such as the
    /// write-ahead log of a database.
    pub companion: Option<fn(&Utf8Path) -> Utf8PathBuf>,
    /// Takes the names of a folder below the location, and gives the only entries that matter in
    /// it, if they are known. Asking for those costs less than a listing. Of several that are
    /// sources, only the first that is there counts.
    pub known_names: fn(&[&str]) -> &'static [&'static str],
    /// Whether a file that lies anywhere may be of this format, going by its path or its start.
    pub may_hold: fn(&Utf8Path) -> bool,
}

/// How much of a conversation a format records. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "an archive must rank each, and stores its number")]
pub enum Fidelity {
    /// The prompts and replies that a hook saw.
    Spool = 0,
    /// A transcript that the agent writes for hooks.
    Transcript = 1,
    /// The agent's own store.
    Native = 2,
}

/// What one source is, with the function that reads it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// A file that is streamed, such as a log that grows.
    Log(Layout, fn(&Utf8Path, &Annotation, &Options) -> Result<Reading, Error>),
    /// A file that is rewritten whole. Its bytes are lent to the function.
    Document(Layout, fn(&mut [u8], &Utf8Path, &Options) -> Result<Reading, Error>),
    /// A folder, which changes with any file below it.
    Folder(Layout, fn(&Utf8Path, &Options) -> Result<Reading, Error>),
    /// A session of a SQLite store that may be in use. The location is the store.
    Store(fn(&Utf8Path) -> Result<Box<dyn Store>, Error>),
    /// A session of one of the stores below the location.
    Stores(Layout, fn(&Utf8Path) -> Result<Box<dyn Store>, Error>),
}

type ReadPiece = fn(&Utf8Path, &Extent, &Options) -> Result<Piece, Error>;

/// Which piece of a log to read. Places are offsets in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Extent<'a> {
    /// 0, or the end of an earlier [`Piece`].
    pub start: u64,
    /// That piece's state.
    pub state: Option<&'a str>,
    /// The piece ends at the first cut from here on, if there is one.
    pub cut_from: u64,
    /// Nothing from here on is read.
    pub end: u64,
}

/// A piece of a log. Unless it asks for a name that an earlier piece has given, its steps and calls
/// are just what a reading of the whole adds to theirs.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Piece {
    /// Its own steps, calls and row times. All else holds for the log up to its end.
    pub reading: Reading,
    /// Where it ends.
    pub end: u64,
    /// Set if it ends at a cut: what its reader remembers there, as JSON. It is not redacted.
    pub state: Option<String>,
    /// The hashes of the names that later rows may refer to, sorted.
    pub given: Vec<i64>,
    /// Those that its rows refer to, sorted, each with the end of the row.
    pub asked: Vec<(i64, u64)>,
}

/// Where the sources lie below a location.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Takes the names of a folder below the location, and tells whether to look into it.
    pub enters: fn(&[&str]) -> bool,
    /// Takes the names of such a folder and of an entry in it, and tells whether that is a source.
    pub claims: fn(&[&str], &str) -> bool,
}

/// A database of sessions, open for reading. Build it on [`trajectory_format::sqlite::Database`].
pub trait Store {
    /// Lists the sessions without reading them.
    ///
    /// # Errors
    ///
    /// If the store is damaged, locked, or lacks the tables of its agent.
    fn sessions(&self) -> Result<Vec<Session>, Error>;

    /// Reads one session.
    ///
    /// # Errors
    ///
    /// [`Error::NoSession`] if it is gone, [`Error::TooLarge`] past a limit, and as
    /// [`sessions`](Self::sessions).
    fn read(&self, session: &str, options: &Options) -> Result<Reading, Error>;
}

/// Files beside a location that say more about its sources, such as their titles.
#[derive(Clone, Copy, Debug)]
pub struct Index {
    /// Their names.
    pub files: &'static [&'static str],
    /// Takes the location, and gives what is known by the path of each source.
    pub load: fn(&Utf8Path) -> HashMap<Utf8PathBuf, Annotation>,
}

/// What an [`Index`] says about one source. The source counts as changed when this changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Annotation {
    /// The conversation's title.
    pub title: Option<String>,
    /// The conversation that it was imported from.
    pub copy_of: Option<Link>,
    /// All files of a conversation that has several, oldest first.
    pub parts: Vec<Utf8PathBuf>,
}

/// What a backup and a restore need to know about sealed files.
#[derive(Clone, Copy, Debug)]
pub struct Sealed {
    /// The name of their folder, in a backup as in the editor's own folder.
    pub folder: &'static str,
    /// About how many the agent keeps before it deletes the oldest.
    pub cap: Option<usize>,
    /// What stands before a file's name in the id of its conversation.
    pub(crate) id_prefix: &'static str,
    pub(crate) redact: fn(&[u8], &Redactor) -> Result<Vec<u8>, Error>,
}

impl Format {
    /// An agent's own record of its conversations, of which a reading may be only a part.
    pub const fn native(version: u32, shape: Shape) -> Self {
        Self {
            holds: "conversations",
            version,
            fidelity: Fidelity::Native,
            is_whole: false,
            times_are_fixed: false,
            is_read_last: false,
            sealed: None,
            shape,
            read_piece: None,
            index: None,
            companion: None,
            known_names: |_| &[],
            may_hold: |_| false,
        }
    }

    /// Whether the entry at this `/`-separated path below a location is a source.
    pub fn claims(&self, relative: &str) -> bool {
        let mut folders: Vec<_> = relative.split('/').collect();
        let name = folders.pop().unwrap_or_default();
        self.layout().is_some_and(|layout| {
            (1..=folders.len()).all(|depth| (layout.enters)(&folders[..depth]))
                && layout.claims_entry(&folders, name)
        })
    }

    pub(super) fn layout(&self) -> Option<Layout> {
        match self.shape {
            Shape::Log(layout, _)
            | Shape::Document(layout, _)
            | Shape::Folder(layout, _)
            | Shape::Stores(layout, _) => Some(layout),
            Shape::Store(_) => None,
        }
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.holds)
    }
}

impl Fidelity {
    /// Fullest first.
    pub const ALL: [Self; 3] = [Self::Native, Self::Transcript, Self::Spool];
}

impl Layout {
    /// Sources that lie in the location itself.
    pub const fn flat(claims: fn(&[&str], &str) -> bool) -> Self {
        Self { enters: |_| false, claims }
    }

    pub(super) fn claims_entry(self, folders: &[&str], name: &str) -> bool {
        // macOS leaves `._name` beside each file that it copies to another file system.
        !name.starts_with("._") && (self.claims)(folders, name)
    }
}

impl Sealed {
    /// The id of the conversation in a file.
    pub fn id(&self, path: &Utf8Path) -> String {
        format!("{}{}", self.id_prefix, stem(path))
    }

    /// Whether a file's seal holds, as it does not while the editor is writing the file.
    pub fn is_intact(&self, bytes: &[u8]) -> bool {
        unseal(&mut bytes.to_vec(), &Options::default()).is_ok()
    }

    /// A file with its secrets and login data overwritten, at the same length, and sealed again.
    /// One that holds neither comes back byte for byte.
    ///
    /// # Errors
    ///
    /// If its seal does not hold, or it is nested too deeply to be searched.
    pub fn redact(&self, bytes: &[u8], redactor: &Redactor) -> Result<Vec<u8>, Error> {
        (self.redact)(bytes, redactor)
    }
}

/// Whether a file's name ends in this extension, in any case.
pub(crate) fn has_extension(name: impl AsRef<str>, extension: &str) -> bool {
    name.as_ref().rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

/// The write-ahead log of a SQLite database.
pub(crate) fn wal_of(database: &Utf8Path) -> Utf8PathBuf {
    format!("{database}-wal").into()
}

/// A file's name without its extension.
pub(crate) fn stem(path: &Utf8Path) -> &str {
    path.file_name().and_then(|name| name.rsplit_once('.')).map_or("", |(stem, _)| stem)
}
