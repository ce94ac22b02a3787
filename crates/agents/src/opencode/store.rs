//! The queries. The store also holds accounts, keys and the secrets of shared sessions, so each
//! query names its tables and columns.

use camino::Utf8Path;
use rusqlite::{Connection, OptionalExtension, Row};
use trajectory_format::builder::{self, Builder};
use trajectory_format::jsonl::{self, MAX_LINE_BYTES};
use trajectory_format::sqlite::{Database, Session, bytes, text};
use trajectory_format::{Agent, Error, Link, Options, Reading, json};

use super::session::Messages;
use crate::logs::json::{Json, record};
use crate::sources::Store;

/// A session's revision costs a few lookups in indexes, whatever its size. Rows are changed in
/// place only at its end, and each answer closes by changing its message.
const SESSIONS: &str = "
    SELECT id, title, directory, parent_id, revert, time_updated,
        (SELECT id || ' ' || time_updated FROM message WHERE session_id = session.id
            ORDER BY time_created DESC, id DESC LIMIT 1),
        (SELECT group_concat(id || ' ' || time_updated) FROM (SELECT id, time_updated FROM part
            WHERE session_id = session.id ORDER BY rowid DESC LIMIT 2))
    FROM session WHERE id <> '' ORDER BY time_created, id";

const SESSION: &str = "
    SELECT title, directory, parent_id, revert, time_created, time_updated
    FROM session WHERE id = ?1";

/// A prompt's `summary` holds the diff of its whole turn, and may be past the limit of a row.
const MESSAGES: &str = "
    SELECT id, CASE WHEN octet_length(data) <= ?2 THEN data
        WHEN json_valid(data) THEN json_remove(data, '$.summary') END
    FROM message WHERE session_id = ?1 ORDER BY time_created, id";

const PARTS: &str = "
    SELECT id, iif(octet_length(data) <= ?2, data, NULL)
    FROM part WHERE message_id = ?1 ORDER BY id";

/// A fork does not name its original, but the messages that it copied are older than itself. The
/// original is the first session that has the last of those.
const ORIGINAL: &str = "
    WITH own AS (SELECT time_created FROM session WHERE id = ?1),
        copied AS (SELECT max(time_created) AS last FROM message
            WHERE session_id = ?1 AND time_created < (SELECT time_created FROM own))
    SELECT other.id FROM copied CROSS JOIN session AS other
    WHERE last NOT NULL AND other.time_created < (SELECT time_created FROM own)
        AND EXISTS (SELECT 1 FROM message WHERE session_id = other.id AND time_created = last)
    ORDER BY other.time_created LIMIT 1";

/// A layout that OpenCode is moving to, and that is not read yet.
const LATER_TABLE: &str = "session_message";

record! { struct Revert { #[serde(rename = "messageID")] message, #[serde(rename = "partID")] part } }

struct SessionStore {
    database: Database,
    agent: Agent,
}

/// Opens the store of OpenCode, or of an `agent` that is built on it.
pub fn open(path: &Utf8Path, agent: Agent) -> Result<Box<dyn Store>, Error> {
    Ok(Box::new(SessionStore { database: Database::at(path)?, agent }))
}

impl Store for SessionStore {
    fn sessions(&self) -> Result<Vec<Session>, Error> {
        Ok(self.database.snapshot(|db| {
            if !db.table_exists(None, "part")? {
                return Err(Error::Decode("it lacks the tables of an OpenCode store".into()));
            }
            let mut statement = db.prepare(SESSIONS)?;
            let sessions = statement.query_map([], |row| Ok(Session::of_row(text(row, 0), row)))?;
            Ok(sessions.collect::<Result<_, _>>()?)
        })?)
    }

    fn read(&self, id: &str, options: &Options) -> Result<Reading, Error> {
        Ok(self.database.snapshot(|db| {
            let (builder, revert) = self.head(db, id)?;
            let Revert { message, part } = Json::new(&revert).parse();
            let mut messages = Messages::new(builder, options);
            read_rows(db, id, &part.or(message).text(), &mut messages)?;
            messages.finish()
        })?)
    }
}

impl SessionStore {
    /// The facts of a session, and the record of what the user has undone in it.
    fn head(&self, db: &Connection, id: &str) -> Result<(Builder, String), Error> {
        let mut statement = db.prepare(SESSION)?;
        let mut rows = statement.query([id])?;
        let row = rows.next()?.ok_or_else(|| Error::NoSession(id.into()))?;
        let filled = |column| Some(text(row, column)).filter(|text| !text.trim().is_empty());
        let time = |column| json::timestamp(&row.get::<_, i64>(column).ok()?.into());
        let link = |id| Link { agent: self.agent.clone(), id };

        let mut builder = Builder::new(self.agent.clone());
        let head = &mut builder.head;
        head.id = id.to_owned();
        (head.project, head.parent) = (filled(1), filled(2).map(link));
        (head.started, head.updated) = (time(4), time(5));
        head.title = filled(0).filter(|title| {
            !title.starts_with("New session - ") && !title.starts_with("Child session - ")
        });
        if head.parent.is_some() {
            head.title = head.title.as_deref().map(builder::sub_agent_title);
        }
        let original = db.query_row(ORIGINAL, [id], |row| Ok(text(row, 0))).optional()?;
        head.forked_from = original.map(link);
        Ok((builder, text(row, 3)))
    }
}

/// `undone` is the id of the first message or part that the user has taken back. OpenCode deletes
/// those only with the next prompt.
fn read_rows(db: &Connection, id: &str, undone: &str, reader: &mut Messages) -> Result<(), Error> {
    let limit = MAX_LINE_BYTES as i64;
    let (mut messages, mut parts) = (db.prepare(MESSAGES)?, db.prepare(PARTS)?);
    let mut messages = messages.query((id, limit))?;
    let mut is_empty = true;
    while let Some(message) = messages.next()? {
        is_empty = false;
        reader.end_message();
        take(message, undone, reader)?;
        let mut parts = parts.query((text(message, 0), limit))?;
        while let Some(part) = parts.next()? {
            take(part, undone, reader)?;
        }
    }
    if is_empty && db.table_exists(None, LATER_TABLE)? {
        let mut later =
            db.prepare(&format!("SELECT 1 FROM {LATER_TABLE} WHERE session_id = ?1"))?;
        let mut rows = later.query([id])?;
        while rows.next()?.is_some() {
            reader.builder.tally.row(None);
            reader.builder.tally.unknown(LATER_TABLE);
        }
    }
    Ok(())
}

fn take(row: &Row, undone: &str, reader: &mut Messages) -> Result<(), Error> {
    reader.is_undone |= !undone.is_empty() && text(row, 0) == undone;
    match bytes(row, 1).filter(|data| data.len() <= MAX_LINE_BYTES) {
        Some(data) if jsonl::take_row(data, reader) => {}
        Some(_) => reader.builder.tally.torn(),
        None => reader.builder.tally.overlong(),
    }
    reader.builder.check_limits()
}
