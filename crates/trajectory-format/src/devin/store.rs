//! The sessions in `sessions.db`.

use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use rusqlite::blob::Blob;
use rusqlite::{Connection, MAIN_DB, Row};
use serde_json::{Value, json};

use super::acp;
use super::columns::{column_or_null, json, time};
use super::forest::{Forest, Message, Outline, is_typed};
use super::session;
use crate::builder::{self, Builder};
use crate::sqlite::{Database, Session, text};
use crate::{Agent, Conversation, Error, FileError, Link, Options, Reading, json};

/// A session is saved within this time of its first prompt.
const SAVE_DELAY: SignedDuration = SignedDuration::from_secs(2);

/// A store that is open for reading. Devin may go on writing to it.
///
/// It is not `Sync`: open one for each thread.
#[derive(Debug)]
pub struct Store {
    database: Database,
}

impl Store {
    /// Opens the store at `path`. Nothing is written to it or created beside it.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if it does not exist, [`Error::Sqlite`] if it is no database, and
    /// [`Error::Decode`] if it lacks Devin's tables.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let database = Database::at(path)?;
        database.snapshot(visible_sessions)?;
        Ok(Self { database })
    }

    /// Lists the sessions by id, without the hidden ones. No message is parsed.
    ///
    /// # Errors
    ///
    /// [`Error::Sqlite`] if the store is damaged or stays locked.
    pub fn sessions(&self) -> Result<Vec<Session>, FileError> {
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
        const CALLS: &str = "
            (SELECT count(*) || ' ' || total(rowid) FROM tool_call_state WHERE session_id = s.id),
            iif(s.id IN recent, (SELECT group_concat(octet_length(tool_call_update_json))
                FROM tool_call_state WHERE session_id = s.id), NULL)";
        self.database.snapshot(|db| {
            let query = format!(
                "WITH visible AS ({}),
                    recent AS (SELECT id FROM visible ORDER BY last_activity_at DESC, id LIMIT 4)
                SELECT s.*, {NODES}, {} FROM visible s ORDER BY id",
                visible_sessions(db)?,
                if has_call_states(db)? { CALLS } else { "NULL" },
            );
            let mut statement = db.prepare(&query)?;
            let sessions =
                statement.query_map([], |row| Ok(Session::of_row(text(row, "id"), row)))?;
            Ok(sessions.collect::<Result<_, _>>()?)
        })
    }

    /// Reads one session as it stands at one moment.
    ///
    /// # Errors
    ///
    /// [`Error::NoSession`] if it is gone or hidden, [`Error::TooLarge`] past the limits of a
    /// [`Builder`], and as [`sessions`](Self::sessions).
    pub fn read(&self, id: &str, options: &Options) -> Result<Conversation, FileError> {
        self.reading(id, options).map(Reading::into_conversation)
    }

    /// [`read`](Self::read), with what was passed over.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn reading(&self, id: &str, options: &Options) -> Result<Reading, FileError> {
        self.database.snapshot(|db| {
            let mut statement = db.prepare(&format!("{} AND id = ?", visible_sessions(db)?))?;
            let mut rows = statement.query([id])?;
            let row = rows.next()?.ok_or_else(|| Error::NoSession(id.into()))?;
            let mut builder = Builder::default();

            let select = |column: &str| {
                let sql = format!("SELECT {column} AS value FROM message_nodes WHERE rowid = ?");
                let mut statement = db.prepare(&sql)?;
                let value = |row: &Row| Ok(json(row, "value"));
                Ok::<_, Error>(move |row| Ok(statement.query_row([row], value)?))
            };
            let mut forest = Forest::new(select(column_or_null(db, "message_nodes", "metadata")?)?);
            each_node(db, id, |node| forest.add(node).map(ControlFlow::Continue))?;
            forest.load(select("chat_message")?, &mut builder.tally)?;
            let head = row.get("main_chain_id").ok();
            let messages = forest.into_messages(head, subagent_heads(db, id)?)?;

            builder.head.forked_from = original(db, time(row, "created_at"), &messages)?;
            session::read(builder, &facts(row), messages, call_states(db, id)?, options)
        })
    }
}

/// A query for the visible sessions, with NULL for the columns that an older store lacks.
fn visible_sessions(db: &Connection) -> Result<String, Error> {
    const COLUMNS: [&str; 9] = [
        "id",
        "working_directory",
        "model",
        "created_at",
        "last_activity_at",
        "title",
        "main_chain_id",
        "metadata",
        "workspace_dirs",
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

/// A session's row, as the file store has it in `meta.json`.
fn facts(row: &Row) -> Value {
    json!({
        "id": text(row, "id"),
        "working_directory": text(row, "working_directory"),
        "workspace_dirs": json(row, "workspace_dirs"),
        "model": text(row, "model"),
        "title": text(row, "title"),
        "created_at": time(row, "created_at"),
        "last_activity_at": time(row, "last_activity_at"),
        "metadata": json(row, "metadata"),
    })
}

/// Visits the nodes of a session in order, and returns whether `visit` broke off.
fn each_node(
    db: &Connection,
    session: &str,
    mut visit: impl FnMut(Outline) -> Result<ControlFlow<()>, Error>,
) -> Result<bool, Error> {
    let mut whole = db.prepare("SELECT chat_message FROM message_nodes WHERE rowid = ?")?;
    let mut outline = db.prepare(
        "SELECT rowid, node_id, parent_node_id, octet_length(chat_message) FROM message_nodes
         WHERE session_id = ? ORDER BY node_id",
    )?;
    let mut rows = outline.query([session])?;
    let mut blob = None;
    while let Some(columns) = rows.next()? {
        let (row, Ok(id)) = (columns.get(0)?, columns.get(1)) else { continue };
        let message_id = match leading_id(db, &mut blob, row) {
            Some(id) => Some(id),
            None => whole.query_row([row], |it| {
                Ok(json(it, "chat_message")["message_id"].as_str().map(str::to_owned))
            })?,
        };
        let (parent, size) = (columns.get(2).ok(), columns.get(3).unwrap_or(0));
        if visit(Outline { row, id, parent, message_id, size })?.is_break() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The session that this one was forked from.
///
/// Devin does not record it, but a fork starts with messages that are older than itself, under
/// their old ids. Its original is the earliest session that has the last of them.
fn original(
    db: &Connection,
    created: Option<Timestamp>,
    messages: &[Message],
) -> Result<Option<Link>, Error> {
    let Some(created) = created else { return Ok(None) };
    let inherited = |message: &&Message| {
        let at = json::timestamp(&message.json["metadata"]["created_at"]);
        at.is_some_and(|at| created.duration_since(at) > SAVE_DELAY)
    };
    let inherited: Vec<_> = messages.iter().filter(inherited).map(|it| &it.json).collect();
    let Some(first) = inherited.iter().find(|message| is_typed(message)) else { return Ok(None) };
    let last = inherited.iter().rfind(|message| message["role"] != "system").unwrap_or(first);
    let Some(shared) = last["message_id"].as_str().filter(|id| builder::is_global(id)) else {
        return Ok(None);
    };
    let opened = json::timestamp(&first["metadata"]["created_at"]).unwrap_or(created);

    let mut statement = db.prepare(&visible_sessions(db)?)?;
    let mut rows = statement.query([])?;
    let mut candidates = Vec::new();
    while let Some(row) = rows.next()? {
        let was_active = |at: Timestamp| opened.duration_since(at) <= SAVE_DELAY;
        if let Some(began) = time(row, "created_at").filter(|began| *began < created)
            && time(row, "last_activity_at").is_none_or(was_active)
        {
            candidates.push((began, text(row, "id")));
        }
    }
    candidates.sort();
    for (began, id) in candidates {
        let has_it = |node: Outline| match node.message_id.as_deref() == Some(shared) {
            true => Ok(ControlFlow::Break(())),
            false => Ok(ControlFlow::Continue(())),
        };
        if each_node(db, &id, has_it)? {
            let original = Conversation { id, incarnation: Some(began), ..Conversation::default() };
            return Ok(Some(Link { agent: Agent::DEVIN, id: original.unique_id() }));
        }
    }
    Ok(None)
}

fn has_call_states(db: &Connection) -> Result<bool, Error> {
    Ok(db.column_exists(None, "tool_call_state", "tool_call_update_json")?)
}

/// What the editor was told of each call, in the order of the calls.
fn call_states(db: &Connection, session: &str) -> Result<Vec<Value>, Error> {
    if !has_call_states(db)? {
        return Ok(Vec::new());
    }
    let mut rows =
        db.prepare("SELECT * FROM tool_call_state WHERE session_id = ? ORDER BY rowid")?;
    let states = rows.query_map([session], |row| {
        let mut state = json!({ "toolCallId": text(row, "tool_call_id") });
        for column in ["tool_call_json", "tool_call_update_json"] {
            acp::update(&mut state, json(row, column));
        }
        Ok(state)
    })?;
    Ok(states.collect::<Result<_, _>>()?)
}

fn subagent_heads(db: &Connection, session: &str) -> Result<Vec<i64>, Error> {
    if !db.column_exists(None, "subagent_heads", "chain_node_id")? {
        return Ok(Vec::new());
    }
    let mut heads = db.prepare("SELECT chain_node_id FROM subagent_heads WHERE session_id = ?")?;
    let heads = heads.query_map([session], |row| Ok(row.get::<_, i64>(0).ok()))?;
    Ok(heads.filter_map(Result::transpose).collect::<Result<_, _>>()?)
}

/// The message's id if that is its first key, as Devin writes it. Reads only the row's start.
fn leading_id<'db>(db: &'db Connection, kept: &mut Option<Blob<'db>>, row: i64) -> Option<String> {
    let mut blob = match kept.take() {
        Some(mut blob) => blob.reopen(row).map(|()| blob).ok()?,
        None => db.blob_open(MAIN_DB, "message_nodes", "chat_message", row, true).ok()?,
    };
    let mut start = [0; 128];
    let length = blob.read(&mut start).ok()?;
    *kept = Some(blob);
    let value = start[..length].strip_prefix(br#"{"message_id":"#)?;
    json::parse(&value[..memchr::memchr(b',', value)?]).ok()
}
