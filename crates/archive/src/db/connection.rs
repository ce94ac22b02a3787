//! One connection to an archive's file, and the row of facts about the whole.

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, Params, Row, Transaction, TransactionBehavior};

use crate::error::{Error, Result};

/// The format that this build writes.
pub(super) const FORMAT: i64 = 2;

/// How long to wait while another process commits.
pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) struct Db {
    pub(super) sql: Connection,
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
    pub verdicts_version: u32,
    pub patterns: Option<u64>,
}

impl Db {
    /// Connects to a file that exists. One that may not be written is opened for reading.
    pub fn connect(path: &Utf8Path, timeout: Duration) -> Result<Self> {
        let db = Self::with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        db.sql.busy_timeout(timeout)?;
        Ok(db)
    }

    pub(super) fn with_flags(path: &Utf8Path, flags: OpenFlags) -> Result<Self> {
        let sql = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        sql.set_prepared_statement_cache_capacity(64);
        // On macOS a plain `fsync` leaves the data in the disk's cache. The rollback of a killed
        // write needs this too, and any reader may have to do one.
        sql.execute_batch("PRAGMA fullfsync = ON")?;
        Ok(Self { sql, path: path.to_owned() })
    }

    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// 0 for a file that holds no archive yet.
    pub(super) fn format(&self) -> Result<i64> {
        match self.sql.pragma_query_value(None, "user_version", |row| row.get(0))? {
            found @ ..=FORMAT => Ok(found),
            found => Err(Error::NewerArchive { found, known: FORMAT }),
        }
    }

    /// Starts a write. Readers are held up only while it commits, so keep it to some megabytes.
    pub fn begin(&self) -> Result<Transaction<'_>> {
        self.begin_as(TransactionBehavior::Immediate)
    }

    pub(super) fn begin_as(&self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        // Temporary tables stay in memory, so that no text reaches the system's temporary folder.
        self.sql.execute_batch(
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_spill = 8000;
             PRAGMA temp_store = MEMORY",
        )?;
        Ok(Transaction::new_unchecked(&self.sql, behavior)?)
    }

    /// Runs `change` as one write, or as a part of the write that is under way.
    pub fn write<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.sql.is_autocommit().then(|| self.begin()).transpose()?;
        let result = change()?;
        transaction.map(Transaction::commit).transpose()?;
        Ok(result)
    }

    /// Makes the reads that follow see one state, until the result is dropped.
    pub fn snapshot(&self) -> Result<Option<Transaction<'_>>> {
        Ok(self.sql.is_autocommit().then(|| self.sql.unchecked_transaction()).transpose()?)
    }

    pub fn state(&self) -> Result<State> {
        let sql = "SELECT generation, epoch, rules_version, wipe_pending, sources_digest,
                   verdicts_version, patterns FROM state";
        Ok(self.sql.prepare_cached(sql)?.query_row([], |row| {
            Ok(State {
                generation: row.get(0)?,
                epoch: row.get(1)?,
                rules_version: row.get(2)?,
                wipe_pending: row.get(3)?,
                sources_digest: row.get(4)?,
                verdicts_version: row.get(5)?,
                patterns: row.get::<_, Option<i64>>(6)?.map(i64::cast_unsigned),
            })
        })?)
    }

    /// Runs a statement, and tells how many rows it changed.
    pub(super) fn run(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.sql.prepare_cached(sql)?.execute(parameters)?)
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.sql.prepare_cached(sql)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
    }

    /// The first column of each row.
    pub(super) fn column<T: rusqlite::types::FromSql>(
        &self,
        sql: &str,
        parameters: impl Params,
    ) -> Result<Vec<T>> {
        self.rows(sql, parameters, |row| row.get(0))
    }

    /// The first column of the only row, unless there is none or it is null.
    pub(super) fn value<T: rusqlite::types::FromSql>(
        &self,
        sql: &str,
        parameters: impl Params,
    ) -> Result<Option<T>> {
        Ok(self.column::<Option<T>>(sql, parameters)?.pop().flatten())
    }
}

pub(super) fn micros(time: Option<Timestamp>) -> Option<i64> {
    time.map(Timestamp::as_microsecond)
}

pub(super) fn timestamp(micros: Option<i64>) -> Option<Timestamp> {
    Timestamp::from_microsecond(micros?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_connection_flushes_the_disks_cache() {
        let db = Db::with_flags(":memory:".into(), OpenFlags::default()).unwrap();
        assert_eq!(db.value("PRAGMA fullfsync", []).unwrap(), Some(true));
    }
}
