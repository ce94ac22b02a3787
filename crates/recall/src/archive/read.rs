//! Finds and loads archived conversations.

use std::ops::ControlFlow;

use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use rusqlite::{OptionalExtension, Row};
use serde::Serialize;
use trajectory_format::{Agent, Conversation, Form, Step};

use super::pages::{self, HEAD};
use super::{Archive, timestamp};
use crate::error::{Error, Result};

/// An id is never shown shorter than this.
const SHORT_ID_CHARS: usize = 8;

const COLUMNS: &str = "key, generation, agent, form, id, title, project, branch, started, updated, steps, prompts, messages";

/// A conversation's place in one archive. It is never used again for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub(crate) i64);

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
    /// When it began.
    pub started: Option<Timestamp>,
    /// When it last moved on.
    pub updated: Option<Timestamp>,
    /// How many steps it has.
    pub steps: u32,
    /// How many prompts stand.
    pub prompts: u32,
    /// How many prompts and replies stand.
    pub messages: u32,
}

impl Archive {
    pub fn summary(&self, key: Key) -> Result<Option<Summary>> {
        let sql = format!("SELECT {COLUMNS} FROM conversations WHERE key = ?1");
        Ok(self.db.prepare_cached(&sql)?.query_row([key], summary).optional()?)
    }

    /// Visits the conversations, newest first.
    pub fn each_summary(
        &self,
        mut visit: impl FnMut(Summary) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let sql = format!("SELECT {COLUMNS} FROM conversations ORDER BY updated DESC, key DESC");
        for found in self.db.prepare_cached(&sql)?.query_map([], summary)? {
            if visit(found?)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    pub fn count(&self) -> Result<u32> {
        Ok(self.db.query_row("SELECT count(*) FROM conversations", [], |row| row.get(0))?)
    }

    pub fn count_of(&self, form: Form) -> Result<u32> {
        let sql = "SELECT count(*) FROM conversations WHERE form = ?1";
        Ok(self.db.query_row(sql, [form_name(&form)], |row| row.get(0))?)
    }

    pub fn changed_since(&self, generation: i64) -> Result<Vec<Key>> {
        let mut changed = self.db.prepare("SELECT key FROM conversations WHERE generation > ?1")?;
        Ok(changed.query_map([generation], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The ids that start with `prefix`, in order.
    pub fn ids_starting(&self, prefix: &str) -> Result<Vec<(String, Key)>> {
        let sql = "SELECT id, conversation FROM ids WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id";
        let mut ids = self.db.prepare_cached(sql)?;
        Ok(ids
            .query_map([prefix], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_, _>>()?)
    }

    /// The shortest start of the id that names no other conversation. A slug stays whole.
    pub fn short_id(&self, summary: &Summary) -> Result<String> {
        let id = summary.id.as_str();
        let cuts = id.char_indices().map(|(at, _)| at).skip(SHORT_ID_CHARS);
        let label = id.len() - id.trim_start_matches(|c: char| c.is_ascii_lowercase()).len();
        let after_label =
            if summary.form == Form::Dialogue { 0 } else { label + 1 + SHORT_ID_CHARS };
        let mut cuts =
            cuts.filter(|&cut| id.len() > 3 * SHORT_ID_CHARS && cut >= after_label).peekable();
        let Some(&shortest) = cuts.peek() else { return Ok(id.to_owned()) };
        let mut rivals = self.ids_starting(&id[..shortest])?;
        rivals.retain(|(_, key)| *key != summary.key);
        let unique = cuts
            .map(|cut| &id[..cut])
            .find(|start| !rivals.iter().any(|(rival, _)| rival.starts_with(start)));
        Ok(unique.unwrap_or(id).to_owned())
    }

    /// A conversation without its steps; `None` if it is gone.
    pub fn head(&self, key: Key) -> Result<Option<Conversation>> {
        self.page(key, HEAD)?.map(|(_, json)| pages::parse(&json)).transpose()
    }

    /// A conversation as it is stored; `None` if it is gone.
    pub fn load(&self, key: Key) -> Result<Option<Conversation>> {
        let sql = "SELECT data FROM pages WHERE conversation = ?1 ORDER BY first_step";
        let mut statement = self.db.prepare_cached(sql)?;
        let mut rows = statement.query([key])?;
        let mut conversation: Option<Conversation> = None;
        while let Some(row) = rows.next()? {
            let json = pages::unpack(row.get_ref(0)?.as_blob().map_err(Error::damaged)?)?;
            match &mut conversation {
                None => conversation = Some(pages::parse(&json)?),
                Some(conversation) => {
                    for line in json.lines() {
                        conversation.steps.push(pages::parse(line)?);
                    }
                }
            }
        }
        Ok(conversation)
    }

    /// The steps with these numbers, in the order asked for. Only their pages are read.
    pub fn steps(
        &self,
        key: Key,
        numbers: impl IntoIterator<Item = u32>,
    ) -> Result<Vec<(u32, Step)>> {
        let _snapshot = self.snapshot()?;
        let mut page = (HEAD, String::new());
        let mut steps = Vec::new();
        for number in numbers {
            let line = |(first, json): &(i64, String)| {
                let line = json.lines().nth(usize::try_from(i64::from(number) - first).ok()?);
                line.filter(|_| *first != HEAD).map(pages::parse)
            };
            let mut step = line(&page);
            if step.is_none() {
                page = self.page(key, number.into())?.unwrap_or_default();
                step = line(&page);
            }
            steps.extend(step.transpose()?.map(|step| (number, step)));
        }
        Ok(steps)
    }

    /// The page that holds a step, and the number of its first.
    fn page(&self, key: Key, step: i64) -> Result<Option<(i64, String)>> {
        let sql = "SELECT first_step, data FROM pages WHERE conversation = ?1 AND first_step <= ?2
                   ORDER BY first_step DESC LIMIT 1";
        let found = self.db.prepare_cached(sql)?.query_row((key, step), |row| {
            Ok((row.get(0)?, pages::unpack(row.get_ref(1)?.as_blob()?)))
        });
        found.optional()?.map(|(first, json)| Ok((first, json?))).transpose()
    }
}

fn summary(row: &Row<'_>) -> rusqlite::Result<Summary> {
    let form = row.get_ref(3)?.as_str()?;
    Ok(Summary {
        key: row.get(0)?,
        generation: row.get(1)?,
        agent: row.get_ref(2)?.as_str()?.into(),
        form: [Form::Memory, Form::Plan]
            .into_iter()
            .find(|known| form_name(known) == form)
            .unwrap_or_default(),
        id: row.get(4)?,
        title: row.get(5)?,
        project: row.get(6)?,
        branch: row.get(7)?,
        started: timestamp(row.get(8)?),
        updated: timestamp(row.get(9)?),
        steps: row.get(10)?,
        prompts: row.get(11)?,
        messages: row.get(12)?,
    })
}

pub(super) fn form_name(form: &Form) -> &str {
    match form {
        Form::Memory => "memory",
        Form::Plan => "plan",
        Form::Unknown(name) => name,
        _ => "dialogue",
    }
}

impl ToSql for Key {
    fn to_sql(&self, target: Assign<'_>) -> rusqlite::Result<()> {
        self.0.to_sql(target)
    }
}

impl FromSql for Key {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        i64::column_result(value).map(Self)
    }
}
