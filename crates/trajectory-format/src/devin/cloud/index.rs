//! Which of the editor's cached sessions ran in the cloud.
//!
//! `state.vscdb` also holds login tokens, so only two families of keys are asked for.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension};
use serde_json::Value;

use crate::devin::columns::json;
use crate::json::field;
use crate::sqlite::Database;
use crate::sqlite::text;
use crate::{Error, FileError};

const STORE_KEYS: &str = "windsurf.acp.messageStore.session.";
const INFO_KEYS: &str = "windsurf.acp.sessioninfo.session.";

/// A session that the editor caches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cached {
    /// The name of its file in `acp-messages`, without `.db`.
    pub file: String,
    /// Its id.
    pub id: String,
    /// Its title, or nothing.
    pub title: String,
    /// If not, it repeats a session that its own agent has stored.
    pub is_cloud: bool,
}

/// Lists the sessions that the editor's `state.vscdb` knows. Without that file, there are none.
///
/// # Errors
///
/// If the file is there but cannot be read.
pub fn index(state: impl AsRef<Path>) -> Result<Vec<Cached>, FileError> {
    if !state.as_ref().is_file() {
        return Ok(Vec::new());
    }
    Database::at(state)?.snapshot(|db| {
        if !db.table_exists(None, "ItemTable")? {
            return Ok(Vec::new());
        }
        let mut keys = db.prepare("SELECT key, value FROM ItemTable WHERE key GLOB ?")?;
        let mut rows = keys.query([format!("{STORE_KEYS}*")])?;
        let mut sessions = Vec::new();
        while let Some(row) = rows.next()? {
            let (key, entry) = (text(row, "key"), json(row, "value"));
            let key = key.strip_prefix(STORE_KEYS).unwrap_or(&key);
            let is_cloud = key.contains("devin-cloud/");
            let info = if is_cloud { info(db, key)? } else { Value::Null };
            sessions.push(Cached {
                file: entry.as_str().unwrap_or(field(&entry, &["uuid"])).to_owned(),
                id: key.rsplit('/').next().unwrap_or(key).to_owned(),
                title: field(&info["info"], &["title"]).to_owned(),
                is_cloud,
            });
        }
        Ok(sessions)
    })
}

fn info(db: &Connection, key: &str) -> Result<Value, Error> {
    let sql = "SELECT value FROM ItemTable WHERE key = ?";
    let found = db.query_row(sql, [format!("{INFO_KEYS}{key}")], |row| Ok(json(row, "value")));
    Ok(found.optional()?.unwrap_or_default())
}
