//! Reads all that can be read of another archive, without writing to it.

use std::collections::BTreeSet;

use camino::Utf8Path;
use rusqlite::Row;
use rusqlite::types::Value;

use super::tombstones::Tombstone;
use super::{Error, Result};
use crate::Key;
use crate::archive::{Archive, Copies, SourceCopy};
use crate::merge::Fidelity;

/// A damaged table is given up after this many row numbers in a row that cannot be reached.
const MAX_GAP: i64 = 100_000;

/// An archive that may be damaged.
pub(super) struct Salvage {
    pub archive: Archive,
    /// Whether the file's structure is broken, so that rows may be missing.
    pub broken: bool,
}

impl Salvage {
    pub fn open(path: &Utf8Path) -> Result<Self> {
        let archive = Archive::read_only(path)?;
        // Lets SQLite open a file that is cut short.
        archive.db.pragma_update(None, "writable_schema", true).map_err(crate::Error::from)?;
        let tables = archive.format().and_then(|_| {
            let sql = "SELECT count(*), total(name IN ('pages', 'copies', 'forgotten')) = 3
                       FROM sqlite_schema";
            Ok(archive.db.query_row(sql, [], |row| Ok((row.get::<_, u32>(0)?, row.get(1)?)))?)
        });
        match tables {
            Ok((_, true)) => {}
            Ok((0, _)) | Err(crate::Error::DamagedArchive(_)) => {
                return Err(Error::Ruined(path.to_owned()));
            }
            Ok(_) => return Err(Error::Foreign(path.to_owned())),
            Err(error) => return Err(error.into()),
        }
        let verdict = archive.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0));
        let salvage = Self { archive, broken: !verdict.is_ok_and(|text: String| text == "ok") };
        if salvage.broken {
            salvage.rebuild("pages", "conversation, first_step, data")?;
            salvage.rebuild("copies", "conversation, fidelity, origin, data")?;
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
    pub fn copies(&self, key: Key) -> Option<Copies> {
        let expected = self.archive.summary(key).ok().flatten().map_or(1, |known| known.steps);
        let is_whole = |copies: &Copies| {
            let steps: usize = copies.values().map(|copy| copy.conversation.steps.len()).sum();
            !copies.is_empty() && steps >= expected as usize
        };
        self.archive.copies(key).ok().filter(is_whole).or_else(|| {
            let copy =
                SourceCopy { origin: String::new(), conversation: self.archive.load(key).ok()?? };
            Some(Copies::from([(Fidelity::Native, copy)])).filter(is_whole)
        })
    }

    pub fn tombstones(&self) -> Vec<Tombstone> {
        self.rows(Tombstone::SELECT, Tombstone::from_row)
    }

    /// Project, time and text.
    pub fn notes(&self) -> Vec<(String, i64, String)> {
        self.rows("SELECT project, at, text FROM notes", |row| row.try_into())
    }

    /// The rows up to the first damage.
    fn rows<T>(&self, sql: &str, read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>) -> Vec<T> {
        let Ok(mut select) = self.archive.db.prepare(sql) else { return Vec::new() };
        select.query_map([], read).into_iter().flatten().map_while(Result::ok).collect()
    }

    /// Hides a table behind a temporary one with its readable rows and a sound index.
    fn rebuild(&self, table: &str, columns: &str) -> crate::Result<()> {
        let db = &self.archive.db;
        let names: Vec<_> = columns.split(", ").collect();
        let (unique, slots) = (names[..2].join(", "), vec!["?"; names.len()].join(", "));
        db.execute_batch(&format!("CREATE TEMP TABLE {table} ({columns}, UNIQUE ({unique}))"))?;
        let mut add =
            db.prepare(&format!("INSERT OR IGNORE INTO temp.{table} VALUES ({slots})"))?;
        let mut next = db.prepare(&format!(
            "SELECT rowid, {columns} FROM main.{table} WHERE rowid > ?1 ORDER BY rowid LIMIT 1"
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
