//! Values of Cursor's stores. `ItemTable` also holds the login, so it is only asked for exact keys.

use rusqlite::{Connection, OptionalExtension};
use serde::de::IgnoredAny;
use trajectory_format::builder::MAX_TEXT_BYTES;
use trajectory_format::{Error, json};

pub const TOO_MUCH_TEXT: Error =
    Error::TooLarge { limit: MAX_TEXT_BYTES as u64, unit: "bytes of text" };

/// The value of the row that `sql` finds for `key`. Empty if there is none.
pub fn bytes(db: &Connection, sql: &str, key: &str) -> Result<Vec<u8>, Error> {
    let value = db
        .prepare_cached(sql)?
        .query_row([key], |row| Ok(row.get_ref(0)?.as_bytes().unwrap_or_default().to_vec()));
    Ok(value.optional()?.unwrap_or_default())
}

pub fn text(db: &Connection, sql: &str, key: &str) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&bytes(db, sql, key)?).into_owned())
}

/// The JSON under a key of `ItemTable`.
pub fn item(db: &Connection, key: &str) -> Result<String, Error> {
    if !db.table_exists(None, "ItemTable")? {
        return Ok(String::new());
    }
    Ok(json_text(&bytes(db, "SELECT value FROM ItemTable WHERE key = ?", key)?))
}

/// JSON that any parser takes. Empty if it is beyond repair.
pub fn json_text(value: &[u8]) -> String {
    let checked = |text: &str| serde_json::from_str::<IgnoredAny>(text).map(|_| text.to_owned());
    json::repaired(value, checked).unwrap_or_default()
}
