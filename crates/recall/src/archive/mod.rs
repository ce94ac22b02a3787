//! The user's data: one SQLite file of whole, redacted conversations.

mod absorb;
mod actions;
mod extras;
mod ledger;
mod pages;
mod read;
mod rescrub;

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

pub(crate) use self::absorb::{Absorbed, Arrival, Copies, SourceCopy, ids, parent_id};
pub use self::actions::Action;
pub use self::extras::Note;
pub(crate) use self::ledger::{Ledger, Outcome};
pub use self::ledger::{Problem, SourceReport};
pub(crate) use self::pages::Packer;
pub use self::read::{Key, Summary};
pub use self::rescrub::Rescrub;
use crate::error::{Error, Result};
use crate::private;

/// The archive's name in the data folder.
pub const ARCHIVE_FILE: &str = "archive.db";

const FORMAT: i64 = 1;

/// How long to wait while another process commits.
const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Archive {
    pub(crate) db: Connection,
    path: Utf8PathBuf,
}

/// The one row of the table `state`.
#[derive(Clone, Copy)]
pub(crate) struct State {
    pub generation: i64,
    pub epoch: i64,
    pub rules_version: u32,
    pub wipe_pending: bool,
    pub sources_digest: Option<i64>,
}

impl Archive {
    /// Opens the archive, creating it if there is none.
    pub fn open(path: &Utf8Path) -> Result<Self> {
        if !path.exists() {
            // SQLite gives its journal the mode of this file.
            private::open(path).map_err(Error::at(path))?;
        }
        let archive = Self::connect(path, PATIENCE)?;
        if archive.format()? == 0 {
            archive.create()?;
        }
        Ok(archive)
    }

    /// Opens an archive that is there already; `None` if there is none yet.
    pub fn open_existing(path: &Utf8Path, patience: Duration) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let archive = Self::connect(path, patience)?;
        Ok((archive.format()? > 0).then_some(archive))
    }

    /// Another connection, for another thread.
    pub fn reconnect(path: &Utf8Path) -> Result<Self> {
        Self::connect(path, PATIENCE)
    }

    /// Opens a file that must not change, without reading any of it yet.
    pub fn read_only(path: &Utf8Path) -> Result<Self> {
        let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        Ok(Self { db, path: path.to_owned() })
    }

    fn connect(path: &Utf8Path, patience: Duration) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(path, flags)?;
        db.busy_timeout(patience)?;
        Ok(Self { db, path: path.to_owned() })
    }

    pub fn format(&self) -> Result<i64> {
        match self.db.pragma_query_value(None, "user_version", |row| row.get(0))? {
            found @ ..=FORMAT => Ok(found),
            found => Err(Error::NewerArchive { found, known: FORMAT }),
        }
    }

    fn create(&self) -> Result<()> {
        let transaction = self.begin()?;
        if self.format()? > 0 {
            return Ok(());
        }
        if self.db.prepare("SELECT 1 FROM sqlite_schema")?.exists([])? {
            return Err(Error::damaged("it holds tables but no format number"));
        }
        self.db.execute_batch(include_str!("schema.sql"))?;
        self.db.execute(
            "INSERT INTO state VALUES (0, random(), ?1, 0, NULL)",
            [eddy_redact::RULES_VERSION],
        )?;
        self.db.pragma_update(None, "user_version", FORMAT)?;
        Ok(transaction.commit()?)
    }

    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// Starts a write. Readers are held up only while it commits, so keep it to some megabytes.
    pub fn begin(&self) -> Result<Transaction<'_>> {
        self.db.execute_batch(
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_spill = 8000",
        )?;
        Ok(Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?)
    }

    /// Makes the reads that follow see one state, until the result is dropped.
    pub fn snapshot(&self) -> Result<Option<Transaction<'_>>> {
        Ok(self.db.is_autocommit().then(|| self.db.unchecked_transaction()).transpose()?)
    }

    pub fn state(&self) -> Result<State> {
        let sql =
            "SELECT generation, epoch, rules_version, wipe_pending, sources_digest FROM state";
        Ok(self.db.prepare_cached(sql)?.query_row([], |row| {
            Ok(State {
                generation: row.get(0)?,
                epoch: row.get(1)?,
                rules_version: row.get(2)?,
                wipe_pending: row.get(3)?,
                sources_digest: row.get(4)?,
            })
        })?)
    }

    /// Records, inside the write that removes text, that the index and free pages still hold it.
    pub fn require_wipe(&self) -> Result<()> {
        self.db.execute("UPDATE state SET wipe_pending = 1, epoch = random()", [])?;
        Ok(())
    }

    /// Rewrites the file, so that nothing deleted is left in it.
    pub fn wipe(&self) -> Result<()> {
        Ok(self.db.execute_batch("VACUUM; UPDATE state SET wipe_pending = 0")?)
    }

    /// Reads every page of the file and every conversation's checksums.
    pub fn verify(&self) -> Result<()> {
        let verdict: String = self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(Error::damaged(verdict));
        }
        let mut blobs = self.db.prepare(
            "SELECT data FROM pages UNION ALL SELECT data FROM copies WHERE data NOT NULL",
        )?;
        let mut rows = blobs.query([])?;
        while let Some(row) = rows.next()? {
            pages::unpack(row.get_ref(0)?.as_blob().map_err(Error::damaged)?)?;
        }
        Ok(())
    }
}

fn micros(time: Option<Timestamp>) -> Option<i64> {
    time.map(Timestamp::as_microsecond)
}

fn timestamp(micros: Option<i64>) -> Option<Timestamp> {
    Timestamp::from_microsecond(micros?).ok()
}
