//! Clears what is left of deleted text from the archive's file, in place.
//!
//! With `secure_delete`, SQLite zeroes the rows and pages that it frees. But when it moves rows
//! between pages, it may leave old copies in the unused middle of a page. `VACUUM` would clear
//! those too, but it needs room for two more archives, one of them in the temporary folder.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use rusqlite::TransactionBehavior;

use super::connection::Db;
use super::summary::Key;
use crate::error::{Error, Result};

impl Db {
    /// Records, inside the write that removes text, that unused space and followers still hold it.
    /// `from` is the conversation that held the text, if it was not in a note.
    pub(super) fn require_wipe(&self, from: Option<Key>) -> Result<()> {
        self.sql.execute_batch("UPDATE state SET wipe_pending = 1; DELETE FROM caches")?;
        let Some(key) = from else { return Ok(()) };
        self.run("UPDATE state SET generation = generation + 1", [])?;
        self.run("INSERT INTO removals SELECT generation, ?1 FROM state", [key])?;
        // A follower drops the whole conversation, so all that is left of it is new.
        let sql = "INSERT OR REPLACE INTO changes
                   SELECT key, 0, state.generation FROM conversations, state WHERE key = ?1";
        self.run(sql, [key]).map(drop)
    }

    pub fn removals_since(&self, generation: i64) -> Result<Vec<Key>> {
        self.column(
            "SELECT DISTINCT conversation FROM removals WHERE generation > ?1",
            [generation],
        )
    }

    /// Finishes a removal of text. It writes only the pages that have something to clear.
    pub fn wipe(&self) -> Result<()> {
        self.write(|| self.remove_unused_folders())?;
        let exclusive = self.begin_as(TransactionBehavior::Exclusive)?;
        let size: u32 = self.sql.pragma_query_value(None, "page_size", |row| row.get(0))?;
        let pages =
            self.column("SELECT pageno FROM dbstat WHERE pagetype != 'overflow' ORDER BY 1", [])?;
        // Closing any handle of the file drops this process's locks, so it outlives the write.
        let mut file = OpenOptions::new()
            .read(true)
            .write(true)
            .open(self.path())
            .map_err(Error::at(self.path()))?;
        clear_gaps(&mut file, size, pages).map_err(Error::at(self.path()))?;
        // No connection may write a cached page back. The commit tells the others to read anew.
        self.sql.execute_batch("PRAGMA shrink_memory; UPDATE state SET wipe_pending = 0")?;
        Ok(exclusive.commit()?)
    }
}

fn clear_gaps(file: &mut File, size: u32, pages: Vec<u32>) -> io::Result<()> {
    let mut page = vec![0; size as usize];
    // The first page holds only the schema.
    for number in pages.into_iter().filter(|number| *number > 1) {
        let start = u64::from(number - 1) * u64::from(size);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut page)?;
        let Some(gap) = gap(&page).filter(|gap| page[gap.clone()].iter().any(|&byte| byte != 0))
        else {
            continue;
        };
        file.seek(SeekFrom::Start(start + gap.start as u64))?;
        file.write_all(&vec![0; gap.len()])?;
    }
    file.sync_data()
}

/// The unused bytes between a B-tree page's cell pointers and its cells, as laid out in
/// <https://sqlite.org/fileformat2.html#b_tree_pages>.
fn gap(page: &[u8]) -> Option<Range<usize>> {
    let header = match page[0] {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let number = |at: usize| usize::from(u16::from_be_bytes([page[at], page[at + 1]]));
    let (start, end) = (header + 2 * number(3), number(5));
    (start < end && end <= page.len()).then_some(start..end)
}
