//! Which kinds of step each conversation has, without loading any.

use std::collections::HashSet;

use trajectory_format::{Kind, Step};

use super::connection::Db;
use super::summary::Key;
use crate::error::Result;

impl Db {
    /// Records the kinds of `steps`, which replace a conversation's steps from number `first` on.
    pub(super) fn write_kinds(&self, key: Key, first: u32, steps: &[Step]) -> Result<()> {
        self.run("DELETE FROM kinds WHERE conversation = ?1 AND step >= ?2", (key, first))?;
        let mut seen = Vec::new();
        for (number, kind) in (first..).zip(steps.iter().map(Step::kind)) {
            if !seen.contains(&kind) {
                seen.push(kind);
                self.run(
                    "INSERT OR IGNORE INTO kinds VALUES (?1, ?2, ?3)",
                    (key, kind.name(), number),
                )?;
            }
        }
        Ok(())
    }

    pub fn with_kinds(&self, kinds: &[Kind]) -> Result<HashSet<Key>> {
        let sql = "WITH RECURSIVE found (key) AS (
                       SELECT conversation FROM kinds WHERE kind IN (SELECT value FROM json_each(?1))
                       UNION SELECT parent FROM conversations JOIN found USING (key)
                       WHERE parent NOT NULL AND form = 'dialogue')
                   SELECT key FROM found";
        let names = serde_json::Value::from_iter(kinds.iter().map(|kind| kind.name()));
        Ok(self.column(sql, [names.to_string()])?.into_iter().collect())
    }
}
