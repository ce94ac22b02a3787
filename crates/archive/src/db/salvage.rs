//! Reads all that can be read of another archive, without writing to it.

use std::collections::BTreeSet;

use camino::Utf8Path;
use eddy_agent_logs::Fidelity;
use jiff::Timestamp;
use rusqlite::types::Value;
use rusqlite::{OpenFlags, Row};

use super::connection::{Db, timestamp};
use super::format_1;
use super::names::Tombstone;
use super::notes::StoredNote;
use super::summary::Key;
use super::tombstones::link;
use crate::draft::Pager;
use crate::error::{Error, Result};
use crate::merge::{Copies, SourceCopy};

/// A damaged table is given up after this many row numbers in a row that cannot be reached.
const MAX_GAP: i64 = 100_000;

/// An archive of any format, which may be damaged.
pub(crate) struct Salvage {
    pub db: Db,
    /// Whether the file's structure is broken, so that rows may be missing.
    pub is_broken: bool,
    /// Set for format 1: when the file was last written.
    format_1: Option<Timestamp>,
}

impl Salvage {
    pub fn open(path: &Utf8Path, now: Timestamp) -> Result<Self> {
        // A backup that was killed has left a journal, which only a writer can roll back.
        let was_killed = path.with_extension("db-journal").exists();
        let flags = if was_killed {
            OpenFlags::SQLITE_OPEN_READ_WRITE
        } else {
            OpenFlags::SQLITE_OPEN_READ_ONLY
        };
        let db = Db::with_flags(path, flags)?;
        // The first lets SQLite open a file that is cut short.
        let tables = db.sql.execute_batch("PRAGMA writable_schema = ON; PRAGMA temp_store = MEMORY").map_err(Error::from).and_then(|()| {
            let sql = "SELECT count(*), total(name IN ('pages', 'copies', 'forgotten')) = 3 FROM sqlite_schema";
            Ok((db.format()?, db.sql.query_row(sql, [], |row| <(u32, bool)>::try_from(row))?))
        });
        let format = match tables {
            Ok((format, (_, true))) => format,
            Ok((_, (0, _))) | Err(Error::DamagedArchive(_)) => {
                return Err(Error::Ruined(path.to_owned()));
            }
            Ok(_) => return Err(Error::Foreign(path.to_owned())),
            Err(error) => return Err(error),
        };
        let is_broken = db.check_structure().is_err();
        let salvage = Self {
            db,
            is_broken,
            format_1: (format < 2).then(|| format_1::last_written(path, now)),
        };
        let version = if format < 2 { "0" } else { "version" };
        if is_broken {
            salvage.rebuild(
                "pages",
                "conversation, first_step, data",
                "conversation, first_step, data",
            )?;
            let columns = "conversation, fidelity, origin, data";
            salvage.rebuild(
                "copies",
                &format!("{columns}, version"),
                &format!("{columns}, {version}"),
            )?;
        } else if format < 2 {
            salvage.db.sql.execute_batch(
                "CREATE TEMP VIEW copies AS SELECT *, 0 AS version FROM main.copies",
            )?;
        }
        if format < 2 {
            let sql = "CREATE TEMP VIEW notes AS SELECT *, NULL AS folder, 'note' AS kind, NULL AS data, NULL AS about FROM main.notes";
            salvage.db.sql.execute_batch(sql)?;
        }
        Ok(salvage)
    }

    /// Every conversation that any table still knows of.
    pub fn keys(&self) -> BTreeSet<Key> {
        [
            "SELECT key FROM conversations NOT INDEXED",
            "SELECT key FROM conversations INDEXED BY conversations_by_time ORDER BY updated",
            "SELECT conversation FROM ids",
            "SELECT conversation FROM copies",
            "SELECT conversation FROM pages WHERE first_step < 0",
        ]
        .into_iter()
        .flat_map(|sql| self.rows(sql, |row| row.get(0)))
        .collect()
    }

    /// A conversation's copies or, failing them, its pages. `None` if neither is whole.
    pub fn copies<'a>(&'a self, key: Key, pager: &Pager<'a>) -> Option<Copies> {
        let expected = self
            .db
            .value("SELECT steps FROM conversations WHERE key = ?1", [key])
            .ok()
            .flatten()
            .unwrap_or(1_u32);
        let is_whole = |copies: &Copies| {
            let steps: usize = copies.values().map(|copy| copy.draft.steps.len()).sum();
            !copies.is_empty() && steps >= expected as usize
        };
        let mut copies = self.db.copies(key, pager).ok().filter(is_whole).or_else(|| {
            let copy = SourceCopy {
                file: String::new(),
                version: 0,
                draft: self.db.draft(key, pager).ok()?,
            };
            Some(Copies::from([(Fidelity::Native, copy)])).filter(is_whole)
        })?;
        for copy in copies.values_mut().filter(|_| self.format_1.is_some()) {
            format_1::upgrade(&mut copy.draft);
        }
        Some(copies)
    }

    pub fn tombstones(&self) -> Vec<Tombstone> {
        self.rows("SELECT * FROM forgotten", |row| {
            let target = link(row)?;
            let until = match self.format_1 {
                Some(last_written) => format_1::reuses_names(&target.agent).then_some(last_written),
                None => timestamp(row.get(3)?),
            };
            Ok(Tombstone { target, shown_id: row.get(2)?, until })
        })
    }

    pub fn notes(&self) -> Vec<StoredNote> {
        self.rows(StoredNote::SELECT, StoredNote::from_row)
    }

    /// The rows up to the first damage.
    fn rows<T>(&self, sql: &str, read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>) -> Vec<T> {
        let Ok(mut select) = self.db.sql.prepare(sql) else { return Vec::new() };
        select.query_map([], read).into_iter().flatten().map_while(Result::ok).collect()
    }

    /// Hides a table behind a temporary one with its readable rows and a sound index.
    fn rebuild(&self, table: &str, columns: &str, values: &str) -> Result<()> {
        let db = &self.db.sql;
        let names: Vec<_> = columns.split(", ").collect();
        let (unique, slots) = (names[..2].join(", "), vec!["?"; names.len()].join(", "));
        db.execute_batch(&format!("CREATE TEMP TABLE {table} ({columns}, UNIQUE ({unique}))"))?;
        let mut add =
            db.prepare(&format!("INSERT OR IGNORE INTO temp.{table} VALUES ({slots})"))?;
        let mut next = db.prepare(&format!(
            "SELECT rowid, {values} FROM main.{table} WHERE rowid > ?1 ORDER BY rowid LIMIT 1"
        ))?;
        let (mut last, mut gap) = (0_i64, 0);
        while gap < MAX_GAP {
            let after = last.saturating_add(gap);
            let row = next.query_row([after], |row| {
                let values = (1..=names.len()).map(|column| row.get::<_, Value>(column));
                Ok((row.get(0)?, values.collect::<Result<Vec<_>, _>>()?))
            });
            match row {
                Ok((number, values)) if number > after && number - after < i64::from(u32::MAX) => {
                    add.execute(rusqlite::params_from_iter(values))?;
                    (last, gap) = (number, 0);
                }
                Err(rusqlite::Error::QueryReturnedNoRows) => break,
                _ => gap += 1,
            }
        }
        Ok(())
    }
}
