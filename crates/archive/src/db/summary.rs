//! What is known of a conversation without loading it.

use jiff::Timestamp;
use rusqlite::Row;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use serde::{Serialize, Serializer};
use trajectory_format::{Agent, Form};

use super::connection::timestamp;
use crate::project::{FolderKey, Spans};

pub(super) const SELECT: &str = "
    SELECT key, generation, agent, form, id, title, project, branch, started, updated, steps,
        prompts, messages, folder, moves, is_copy, inherited,
        parent, iif(parent, (SELECT id FROM conversations WHERE key = own.parent), NULL),
        original, iif(original, (SELECT id FROM conversations WHERE key = own.original), NULL)
    FROM conversations AS own";

/// A conversation's place in one archive. It is never used again for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub i64);

/// What is known of a conversation without loading it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The handle to load it by.
    #[serde(skip)]
    pub key: Key,
    /// Rises whenever the conversation changes.
    #[serde(skip)]
    pub generation: i64,
    /// The file's name or the session's id.
    pub id: String,
    /// Who the user talked to.
    pub agent: Agent,
    /// A dialogue, a memory or a plan.
    pub form: Form,
    /// The recorded title, else the start of the first prompt.
    pub title: String,
    /// The recorded folder, else the one that its steps worked in.
    pub project: Option<String>,
    /// The git branch.
    pub branch: Option<String>,
    /// When it began. A time in the future counts as unknown.
    pub started: Option<Timestamp>,
    /// When it last moved on. A time in the future counts as unknown.
    pub updated: Option<Timestamp>,
    /// How many steps it has.
    pub steps: u32,
    /// How many prompts stand.
    pub prompts: u32,
    /// How many prompts and replies stand.
    pub messages: u32,
    /// The conversation that started this sub-agent or wrote this plan, if that is archived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Relative>,
    /// The conversation that it was forked from, if that is archived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forked_from: Option<Relative>,
    /// The conversation that it was imported from, if that is archived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<Relative>,
    /// How many of its first steps are also in that [original](Self::original).
    #[serde(skip)]
    pub inherited: u32,
    #[serde(skip)]
    pub(crate) spans: Spans,
}

/// Another archived conversation. In JSON it is its id.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relative {
    /// The handle to load it by.
    pub key: Key,
    /// Its id.
    pub id: String,
}

impl Summary {
    /// Whether its steps worked in more than one folder, and so perhaps in several projects.
    pub fn has_moved(&self) -> bool {
        !self.spans.moves.is_empty()
    }

    /// The conversation that it is a fork or a copy of.
    pub fn original(&self) -> Option<&Relative> {
        self.forked_from.as_ref().or(self.copy_of.as_ref())
    }

    pub(super) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let relative = |at: usize| -> rusqlite::Result<_> {
            let (key, id): (Option<Key>, Option<String>) = (row.get(at)?, row.get(at + 1)?);
            Ok(key.zip(id).map(|(key, id)| Relative { key, id }))
        };
        let moves =
            row.get_ref(14)?.as_str_or_null()?.and_then(|json| serde_json::from_str(json).ok());
        let (original, is_copy) = (relative(19)?, row.get::<_, bool>(15)?);
        Ok(Self {
            key: row.get(0)?,
            generation: row.get(1)?,
            agent: row.get_ref(2)?.as_str()?.into(),
            form: row.get_ref(3)?.as_str()?.into(),
            id: row.get(4)?,
            title: row.get(5)?,
            project: row.get(6)?,
            branch: row.get(7)?,
            started: timestamp(row.get(8)?),
            updated: timestamp(row.get(9)?),
            steps: row.get(10)?,
            prompts: row.get(11)?,
            messages: row.get(12)?,
            spans: Spans { main: row.get(13)?, moves: moves.unwrap_or_default() },
            inherited: if original.is_some() { row.get(16)? } else { 0 },
            parent: relative(17)?,
            forked_from: original.clone().filter(|_| !is_copy),
            copy_of: original.filter(|_| is_copy),
        })
    }
}

impl Serialize for Relative {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.id)
    }
}

macro_rules! stored_as_integer {
    ($($key:ty),*) => {$(
        impl ToSql for $key {
            fn to_sql(&self, target: Assign<'_>) -> rusqlite::Result<()> {
                self.0.to_sql(target)
            }
        }

        impl FromSql for $key {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                i64::column_result(value).map(Self)
            }
        }
    )*};
}
stored_as_integer!(Key, FolderKey);
