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

mod columns;
mod forest;
mod messages;
mod tools;
#[cfg(feature = "write")]
mod write;

use std::path::Path;

use rusqlite::{Connection, Row};

use self::columns::{column_or_null, json, text, time};
#[cfg(feature = "write")]
pub use self::write::write;
use crate::builder::{Builder, cost};
use crate::json::list;
use crate::sqlite::Database;
pub use crate::sqlite::Session;
use crate::text::filled;
use crate::{Agent, Body, Conversation, Error, ModelCall, Options, Reading, Usage, path_from_uri};

/// A store that is open for reading. Devin may go on writing to it.
///
/// It is not `Sync`: open one for each thread.
#[derive(Debug)]
pub struct Store {
    database: Database,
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
            let sessions =
                statement.query_map([], |row| Ok(Session::of_row(text(row, "id"), row)))?;
            Ok(sessions.collect::<Result<_, _>>()?)
        })
    }

    /// Reads one session as it stands at one moment.
    pub fn read(&self, id: &str, options: &Options) -> Result<Conversation, Error> {
        self.reading(id, options).map(Reading::into_conversation)
    }

    /// [`read`](Self::read), with what was passed over.
    pub fn reading(&self, id: &str, options: &Options) -> Result<Reading, Error> {
        self.database.snapshot(|db| {
            let mut statement = db.prepare(&format!("{} AND id = ?", visible_sessions(db)?))?;
            let mut rows = statement.query([id])?;
            let row = rows.next()?.ok_or_else(|| Error::NoSession(id.into()))?;
            let folders = json(row, "workspace_dirs");
            let mut builder = Builder::default();
            builder.head = Conversation {
                id: id.into(),
                agent: Agent::DEVIN,
                project: filled(path_from_uri(&text(row, "working_directory"))),
                folders: list(&folders)
                    .iter()
                    .filter_map(|it| it.as_str())
                    .map(path_from_uri)
                    .collect(),
                // A slug can be drawn again after its session was deleted.
                incarnation: time(row, "created_at"),
                started: time(row, "created_at"),
                updated: time(row, "last_activity_at"),
                ..Conversation::default()
            };
            let head = row.get("main_chain_id").ok();
            let messages = forest::messages(db, id, head, &mut builder.tally)?;
            messages::fill(&mut builder, messages, options);
            builder.head.calls.extend(charge(row));
            let mut reading = builder.finish(options)?;
            if let Some(conversation) = &mut reading.conversation {
                conversation.title = filled(text(row, "title").trim().into())
                    .filter(|title| !is_risky_cut(title, conversation, options));
            }
            Ok(reading)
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
