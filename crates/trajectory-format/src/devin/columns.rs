//! Columns of a store that may be older or newer than this reader.

use rusqlite::{Connection, Row};
use serde_json::Value;

use crate::sqlite::{bytes, text};
use crate::{Error, json};

pub(super) fn column_or_null<'a>(
    db: &Connection,
    table: &str,
    name: &'a str,
) -> Result<&'a str, Error> {
    Ok(if db.column_exists(None, table, name)? { name } else { "NULL" })
}

/// Null for a column that holds no JSON.
pub(super) fn json(row: &Row, column: &str) -> Value {
    json::parse(bytes(row, column).unwrap_or_default()).unwrap_or_default()
}

pub(super) fn time(row: &Row, column: &str) -> Option<jiff::Timestamp> {
    let number = row.get::<_, f64>(column).map(Value::from);
    json::timestamp(&number.unwrap_or_else(|_| text(row, column).into()))
}
