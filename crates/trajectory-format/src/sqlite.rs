//! Consistent reads of another program's database in WAL mode, which leave no trace.
//!
//! SQLite creates a `-wal` and a `-shm` file even for a read-only connection, and fails where it
//! cannot. So its locking is used only while a writer has those files in place. Otherwise nobody
//! is writing: the database is read without locks, and read again if that changed meanwhile.
//!
//! This module is for writing readers of stores, and is the only one that names [`rusqlite`] types.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
pub use rusqlite;
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row, RowIndex};
use twox_hash::XxHash3_64;

use crate::text::lossy;
use crate::{Error, FileError};

const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a read without locks is tried before SQLite's locking takes over.
const ATTEMPTS: usize = 3;
const UNLOCKED_VFS: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };

/// A database that is open for reading. It is not `Sync`: open one for each thread.
#[derive(Debug)]
pub struct Database {
    /// As it was given, for errors.
    name: PathBuf,
    path: PathBuf,
    /// Kept once opened: it holds the side files in place, and its cache stays valid.
    locking: OnceCell<Connection>,
}

/// A conversation in a store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Session {
    /// The store's name for it.
    pub id: String,
    /// Differs whenever the session has changed. It is a hash and holds none of the user's text.
    pub revision: String,
}

impl Session {
    /// A session whose revision is a hash of all values in `row`. Every build gives the same.
    pub fn of_row(id: String, row: &Row) -> Self {
        let values = (0..).map_while(|index| row.get_ref(index).ok());
        let hash = values.fold(0, |seed, value| {
            let hash = |bytes: &[u8]| XxHash3_64::oneshot_with_seed(seed, bytes);
            match value {
                ValueRef::Null => hash(&[]),
                ValueRef::Integer(number) => hash(&number.to_le_bytes()),
                ValueRef::Real(number) => hash(&number.to_le_bytes()),
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => hash(bytes),
            }
        });
        Self { id, revision: format!("{hash:016x}") }
    }
}

/// The size and time of the database and of each side file that exists.
#[derive(PartialEq)]
struct Files {
    main: Option<(u64, SystemTime)>,
    wal: Option<(u64, SystemTime)>,
    shm: Option<(u64, SystemTime)>,
    journal: Option<(u64, SystemTime)>,
}

impl Database {
    /// The database at `path`.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if it does not exist.
    pub fn at(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let name = path.as_ref().to_owned();
        // The side files lie beside the target of a link.
        let path = fs::canonicalize(&name).map_err(|error| Error::Io(error).at(&name))?;
        Ok(Self { name, path, locking: OnceCell::new() })
    }

    /// Runs `read` on the database as it stands at one moment. It may be run more than once.
    ///
    /// # Errors
    ///
    /// What `read` returns, or [`Error::Sqlite`] if the file is no database or stays locked for ten
    /// seconds.
    pub fn snapshot<T>(
        &self,
        read: impl Fn(&Connection) -> Result<T, Error>,
    ) -> Result<T, FileError> {
        self.read(read).map_err(|error| error.at(&self.name))
    }

    fn read<T>(&self, read: impl Fn(&Connection) -> Result<T, Error>) -> Result<T, Error> {
        let in_transaction = |db: &Connection| read(&*db.unchecked_transaction()?);
        if let Some(db) = self.locking.get() {
            return in_transaction(db);
        }
        for _ in 0..ATTEMPTS {
            let files = self.files();
            if files.journal.is_some() || (files.wal.is_some() && files.shm.is_some()) {
                break;
            }
            let result = self.connect_unlocked(&files).and_then(|db| in_transaction(&db));
            if self.files() == files {
                return result;
            }
        }
        let db = self.connect("mode=ro")?;
        in_transaction(self.locking.get_or_init(|| db))
    }

    fn connect_unlocked(&self, files: &Files) -> Result<Connection, Error> {
        if files.wal.is_none() {
            return self.connect("immutable=1");
        }
        // A log without its index, as in a copied store. This mode builds the index in memory.
        let db = self.connect(UNLOCKED_VFS)?;
        db.pragma_update(None, "locking_mode", "exclusive")?;
        Ok(db)
    }

    fn connect(&self, parameter: &str) -> Result<Connection, Error> {
        let path = percent_encode(self.path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(format!("file:{path}?{parameter}"), flags)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        Ok(db)
    }

    fn files(&self) -> Files {
        let [main, wal, shm, journal] = ["", "-wal", "-shm", "-journal"].map(|suffix| {
            let mut path = self.path.clone().into_os_string();
            path.push(suffix);
            let metadata = fs::metadata(path).ok()?;
            Some((metadata.len(), metadata.modified().ok()?))
        });
        Files { main, wal, shm, journal }
    }
}

/// The text or blob in a column. `None` for any other value, and if the row has no such column.
pub fn bytes<'a>(row: &'a Row, column: impl RowIndex) -> Option<&'a [u8]> {
    row.get_ref(column).ok()?.as_bytes().ok()
}

/// Its [`bytes`] as text, or the empty string.
pub fn text(row: &Row, column: impl RowIndex) -> String {
    lossy(bytes(row, column).unwrap_or_default()).into_owned()
}
