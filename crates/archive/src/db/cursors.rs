//! Where the reading of each log can go on.

use camino::Utf8Path;

use super::connection::Db;
use super::summary::Key;
use crate::error::Result;
use crate::growth::{Cursor, Cut, Mark};

impl Db {
    /// `None` if the log has none that can be used.
    pub fn cursor(&self, path: &Utf8Path) -> Result<Option<Cursor>> {
        let sql = "SELECT conversation, data FROM cursors WHERE path = ?1";
        let row = self.rows(sql, [path.as_str()], |row| <(Key, String)>::try_from(row))?.pop();
        let Some((key, json)) = row else { return Ok(None) };
        let Ok(mut cursor) = serde_json::from_str::<Cursor>(&json) else { return Ok(None) };
        let sql = "SELECT byte, steps, calls, state, names FROM cuts WHERE conversation = ?1 ORDER BY byte";
        cursor.cuts = self.rows(sql, [key], |row| {
            let (names, _) = row.get_ref(4)?.as_blob()?.as_chunks();
            Ok(Cut {
                offset: row.get::<_, i64>(0)?.cast_unsigned(),
                mark: Mark { steps: row.get(1)?, calls: row.get(2)? },
                state: row.get(3)?,
                names: names.iter().copied().map(i64::from_le_bytes).collect(),
                is_stored: true,
            })
        })?;
        Ok(Some(cursor))
    }

    /// The conversation that a log's cursor points into.
    pub fn followed(&self, path: &Utf8Path) -> Result<Option<Key>> {
        self.value("SELECT conversation FROM cursors WHERE path = ?1", [path.as_str()])
    }

    /// Does nothing for a conversation of several copies, whose steps are not those of one log.
    pub fn set_cursor(&self, key: Key, path: &Utf8Path, cursor: &Cursor) -> Result<()> {
        self.run(
            "DELETE FROM cursors WHERE path = ?2 AND conversation != ?1",
            (key, path.as_str()),
        )?;
        let sql = "INSERT INTO cursors SELECT ?1, ?2, ?3 WHERE (SELECT count(*) FROM copies WHERE conversation = ?1) = 1
                   ON CONFLICT (conversation) DO UPDATE SET path = ?2, data = ?3";
        if self.run(sql, (key, path.as_str(), serde_json::json!(cursor).to_string()))? == 0 {
            return Ok(());
        }
        let (stored, new): (Vec<_>, Vec<_>) = cursor.cuts.iter().partition(|cut| cut.is_stored);
        let kept = Vec::from_iter(stored.iter().map(|cut| cut.offset));
        let sql = "DELETE FROM cuts WHERE conversation = ?1 AND byte NOT IN (SELECT value FROM json_each(?2))";
        self.run(sql, (key, serde_json::json!(kept).to_string()))?;
        for Cut { offset, mark, state, names, .. } in new {
            let names: Vec<_> = names.iter().flat_map(|name| name.to_le_bytes()).collect();
            let row = (key, offset.cast_signed(), mark.steps, mark.calls, state, names);
            self.run("INSERT INTO cuts VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row)?;
        }
        Ok(())
    }

    /// Has a log read whole the next time.
    pub fn remove_cursor(&self, path: &str) -> Result<()> {
        self.run("DELETE FROM cursors WHERE path = ?1", [path]).map(drop)
    }
}
