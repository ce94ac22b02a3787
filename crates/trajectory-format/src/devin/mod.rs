//! The sessions of Devin Local and the Devin CLI: `sessions.db`.
//!
//! ```no_run
//! use trajectory_format::{Options, devin::Store};
//!
//! let store = Store::open("sessions.db")?;
//! for session in store.sessions()? {
//!     println!("{}", store.read(&session.id, &Options::default())?.heading());
//! }
//! # Ok::<(), trajectory_format::Error>(())
//! ```

mod access;
mod forest;
mod messages;
mod tools;
#[cfg(feature = "write")]
mod write;

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};
use serde_json::Value;

use self::access::Database;
#[cfg(feature = "write")]
pub use self::write::write;
use crate::assemble::{self, cost};
use crate::text::{filled, lossy};
use crate::{Agent, Body, Conversation, Error, ModelCall, Options, Usage, jsonl, path_from_uri};

/// A store that is open for reading. Devin may go on writing to it.
///
/// It is not `Sync`: open one for each thread.
#[derive(Debug)]
pub struct Store {
    database: Database,
}

/// A session that the user can see.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Session {
    /// What [`Store::read`] takes.
    pub id: String,
    /// Differs whenever the session has changed. It is a hash and holds none of the user's text.
    pub revision: String,
}

impl Store {
    /// Opens the store at `path`, which must exist. Nothing is written to it or created beside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let database = Database::at(path.as_ref())?;
        database.snapshot(visible_sessions)?;
        Ok(Self { database })
    }

    /// Lists the sessions by id, without the hidden ones. No message is parsed.
    pub fn sessions(&self) -> Result<Vec<Session>, Error> {
        // Devin saves by inserting rows under new numbers, which the index alone reveals. A
        // message that is rewritten where it stands shows only in its row, and rows are dear:
        // a few are looked at in every session, and more in those that are in use.
        const NODES: &str = "
            (SELECT count(*) || ' ' || total(rowid) FROM message_nodes WHERE session_id = s.id),
            (SELECT group_concat(size) FROM (SELECT octet_length(chat_message) AS size
                FROM message_nodes WHERE session_id = s.id ORDER BY node_id DESC LIMIT 8)),
            iif(s.id IN recent, (SELECT group_concat(octet_length(chat_message))
                FROM message_nodes WHERE session_id = s.id), NULL),
            iif(s.id IN recent, (SELECT group_concat(chat_message) FROM (SELECT chat_message
                FROM message_nodes WHERE session_id = s.id ORDER BY node_id DESC LIMIT 8)), NULL)";
        self.database.snapshot(|db| {
            let query = format!(
                "WITH visible AS ({}),
                    recent AS (SELECT id FROM visible ORDER BY last_activity_at DESC, id LIMIT 4)
                SELECT s.*, {NODES} FROM visible s ORDER BY id",
                visible_sessions(db)?
            );
            let mut statement = db.prepare(&query)?;
            let sessions = statement.query_map([], |row| {
                Ok(Session { id: text(row, "id"), revision: format!("{:016x}", hash(row)) })
            })?;
            Ok(sessions.collect::<Result<_, _>>()?)
        })
    }

    /// Reads one session as it stands at one moment.
    pub fn read(&self, id: &str, options: &Options) -> Result<Conversation, Error> {
        self.database.snapshot(|db| {
            let mut statement = db.prepare(&format!("{} AND id = ?", visible_sessions(db)?))?;
            let mut rows = statement.query([id])?;
            let row = rows.next()?.ok_or_else(|| Error::NoSession(id.into()))?;
            let mut conversation = Conversation {
                id: id.into(),
                agent: Agent::DEVIN,
                project: filled(path_from_uri(&text(row, "working_directory"))),
                started: time(row, "created_at"),
                updated: time(row, "last_activity_at"),
                ..Conversation::default()
            };
            let messages = forest::messages(db, id, row.get("main_chain_id").ok())?;
            messages::fill(&mut conversation, messages, options);
            conversation.calls.extend(charge(row));
            conversation.title = filled(text(row, "title").trim().into())
                .filter(|title| !is_risky_cut(title, &conversation, options));
            Ok(assemble::finish(conversation))
        })
    }
}

/// A query for the visible sessions, with NULL for the columns that an older store lacks.
fn visible_sessions(db: &Connection) -> Result<String, Error> {
    const COLUMNS: [&str; 8] = [
        "id",
        "working_directory",
        "model",
        "created_at",
        "last_activity_at",
        "title",
        "main_chain_id",
        "metadata",
    ];
    if !db.table_exists(None, "sessions")? || !db.table_exists(None, "message_nodes")? {
        return Err(Error::Decode("it lacks the tables of a Devin store".into()));
    }
    let mut columns = Vec::new();
    for name in COLUMNS {
        columns.push(format!("{} AS {name}", column_or_null(db, "sessions", name)?));
    }
    let hidden = column_or_null(db, "sessions", "hidden")?;
    Ok(format!(
        "SELECT {} FROM sessions WHERE id <> '' AND {hidden} IS NOT TRUE",
        columns.join(", ")
    ))
}

fn column_or_null<'a>(db: &Connection, table: &str, name: &'a str) -> Result<&'a str, Error> {
    Ok(if db.column_exists(None, table, name)? { name } else { "NULL" })
}

/// FNV-1a over a row. Callers store revisions, so it must not vary with the version of Rust.
fn hash(row: &Row) -> u64 {
    let values = (0..).map_while(|index| row.get_ref(index).ok());
    let bytes = values.flat_map(|value| {
        let bytes = match value {
            ValueRef::Null => Vec::new(),
            ValueRef::Integer(number) => number.to_le_bytes().into(),
            ValueRef::Real(number) => number.to_le_bytes().into(),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.into(),
        };
        bytes.into_iter().chain([0xFF])
    });
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    })
}

/// What a session cost. Devin records only the total, so it is an entry of its own.
fn charge(row: &Row) -> Option<ModelCall> {
    let totals = json(row, "metadata");
    let [credits, acu] =
        ["total_credit_cost", "total_acu_cost"].map(|key| totals[key].as_f64().map_or(0.0, cost));
    (credits > 0.0 || acu > 0.0).then(|| ModelCall {
        id: None,
        at: time(row, "created_at"),
        model: filled(text(row, "model")),
        usage: Usage { credits, acu, ..Usage::default() },
    })
}

/// Whether Devin cut the title from a prompt that the filter changes. The stump of a secret that
/// is left in it could no longer be recognised.
fn is_risky_cut(title: &str, conversation: &Conversation, options: &Options) -> bool {
    let stem = title.trim_end_matches(['.', '…']);
    let letters = |text| str::chars(text).filter(|c| !c.is_whitespace());
    let prompts = conversation.steps.iter().filter_map(|step| match &step.body {
        Body::Prompt { text } => Some(text),
        _ => None,
    });
    prompts.enumerate().any(|(number, prompt)| {
        let marked_as_cut = number == 0 && (title.ends_with("...") || title.ends_with('…'));
        let is_cut = marked_as_cut || letters(stem).zip(letters(prompt)).all(|(a, b)| a == b);
        is_cut && options.apply(prompt) != *prompt
    })
}

fn bytes<'a>(row: &'a Row, column: &str) -> &'a [u8] {
    row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default()
}

fn text(row: &Row, column: &str) -> String {
    lossy(bytes(row, column)).into_owned()
}

/// Null for a column that holds no JSON.
fn json(row: &Row, column: &str) -> Value {
    jsonl::parse(bytes(row, column)).unwrap_or_default()
}

fn time(row: &Row, column: &str) -> Option<jiff::Timestamp> {
    let number = row.get::<_, f64>(column).map(Value::from);
    jsonl::timestamp(&number.unwrap_or_else(|_| text(row, column).into()))
}
