//! Values that others derive from a conversation or a project, and can make again.

use eddy_redact::Redacted;
use serde_json::Value;

use super::connection::Db;
use super::summary::Summary;
use crate::error::Result;
use crate::project::FolderKey;

impl Db {
    /// Does nothing if the conversation has changed since `summary` was read.
    pub fn attach(&self, summary: &Summary, name: &str, value: &Redacted<Value>) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO attachments
                   SELECT key, ?2, generation, ?4 FROM conversations WHERE key = ?1 AND generation = ?3";
        self.run(sql, (summary.key, name, summary.generation, value.to_string())).map(drop)
    }

    /// The JSON of an attached value, and the generation that it was made from.
    pub fn attachment(&self, summary: &Summary, name: &str) -> Result<Option<(String, i64)>> {
        let sql = "SELECT value, generation FROM attachments WHERE conversation = ?1 AND name = ?2";
        Ok(self.rows(sql, (summary.key, name), |row| row.try_into())?.pop())
    }

    pub fn cache(
        &self,
        root: &str,
        name: &str,
        privacy: i64,
        value: &Redacted<Value>,
    ) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO caches VALUES (?1, ?2, ?3, ?4)";
        self.write(|| self.run(sql, (root, name, privacy, value.to_string())).map(drop))
    }

    pub fn cached(&self, root: &str, name: &str, privacy: i64) -> Result<Option<String>> {
        self.value(
            "SELECT value FROM caches WHERE root = ?1 AND name = ?2 AND privacy = ?3",
            (root, name, privacy),
        )
    }

    /// The sum of the generations of the conversations that worked in these folders.
    pub fn generations_in(&self, folders: &[FolderKey]) -> Result<i64> {
        let sql = "WITH ours AS (SELECT value FROM json_each(?1))
                   SELECT (SELECT coalesce(sum(generation), 0) FROM conversations WHERE folder IN ours)
                   + (SELECT coalesce(sum(generation), 0) FROM conversations WHERE moves NOT NULL
                      AND EXISTS (SELECT 1 FROM json_each(moves) AS move WHERE move.value ->> 1 IN ours))";
        Ok(self.value(sql, [serde_json::json!(folders).to_string()])?.unwrap_or(0))
    }
}
