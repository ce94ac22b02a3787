//! Finds and loads archived conversations.

use std::iter;
use std::ops::{ControlFlow, Range};

use eddy_agent_logs::Fidelity;
use jiff::Timestamp;
use rusqlite::OptionalExtension;
use trajectory_format::{Conversation, Form, ModelCall, Step};

use super::connection::Db;
use super::summary::{Key, SELECT, Summary};
use crate::draft::{Draft, Pager};
use crate::error::{Error, Result};
use crate::merge::{Copies, SourceCopy};
use crate::pages::{self, HEAD};

/// A conversation's [first steps](Db::first_steps) end with the page that takes them past this size.
const FIRST_STEPS_BYTES: usize = 4 << 20;

/// All that is stored compressed of one conversation.
const BLOBS: &str = "SELECT data FROM pages WHERE conversation = ?1
                     UNION ALL SELECT data FROM copies WHERE conversation = ?1 AND data NOT NULL";

/// An entry of the feed: a conversation's steps from `first_step` on are new or have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The conversation. Its title may have changed too.
    pub conversation: Key,
    /// All steps before this one are as they were.
    pub first_step: u32,
    /// How many steps it has now.
    pub steps: u32,
}

impl Db {
    pub fn summary(&self, key: Key) -> Result<Option<Summary>> {
        Ok(self.rows(&format!("{SELECT} WHERE key = ?1"), [key], Summary::from_row)?.pop())
    }

    /// Visits the conversations, newest first. The undated, and those dated after `horizon`, come last.
    pub fn each_summary(
        &self,
        horizon: Timestamp,
        mut visit: impl FnMut(Summary) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let _snapshot = self.snapshot()?;
        for test in ["updated <= ?1", "updated > ?1 OR updated IS NULL"] {
            let mut select = self.sql.prepare_cached(&format!(
                "{SELECT} WHERE {test} ORDER BY updated DESC, key DESC"
            ))?;
            for found in select.query_map([horizon.as_microsecond()], Summary::from_row)? {
                if visit(found?)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// The sub-agents and plans of a conversation, oldest first.
    pub fn children(&self, key: Key) -> Result<Vec<Summary>> {
        self.rows(
            &format!("{SELECT} WHERE parent = ?1 ORDER BY started, key"),
            [key],
            Summary::from_row,
        )
    }

    /// Its forks and imported copies.
    pub fn offshoots(&self, key: Key) -> Result<Vec<Summary>> {
        self.rows(&format!("{SELECT} WHERE original = ?1"), [key], Summary::from_row)
    }

    /// The forks and copies and, if asked for, the conversations that move between folders.
    pub fn divided(&self, with_moves: bool) -> Result<Vec<Key>> {
        let sql = "SELECT key FROM conversations WHERE original NOT NULL UNION ALL
                   SELECT key FROM conversations INDEXED BY conversations_that_move WHERE moves NOT NULL AND ?1";
        self.column(sql, [with_moves])
    }

    pub fn keys(&self) -> Result<Vec<Key>> {
        self.column("SELECT key FROM conversations ORDER BY key", [])
    }

    pub fn count(&self) -> Result<u32> {
        Ok(self.value("SELECT count(*) FROM conversations", [])?.unwrap_or(0))
    }

    pub fn dialogues(&self) -> Result<u32> {
        let sql = "SELECT count(*) FROM conversations WHERE form = ?1 AND parent IS NULL";
        Ok(self.value(sql, [Form::Dialogue.name()])?.unwrap_or(0))
    }

    pub fn changes_since(&self, generation: i64) -> Result<Vec<Change>> {
        let sql =
            "SELECT conversation, min(first_step), (SELECT steps FROM conversations WHERE key = conversation)
                   FROM changes INDEXED BY changes_by_generation WHERE generation > ?1 GROUP BY 1";
        self.rows(sql, [generation], |row| {
            Ok(Change { conversation: row.get(0)?, first_step: row.get(1)?, steps: row.get(2)? })
        })
    }

    /// The ids that start with `prefix`, in order.
    pub fn ids_starting(&self, prefix: &str) -> Result<Vec<(String, Key)>> {
        let sql = "SELECT id, conversation FROM ids WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id";
        self.rows(sql, [prefix], |row| row.try_into())
    }

    /// A conversation without its steps and calls; `None` if it is gone.
    pub fn head(&self, key: Key) -> Result<Option<Conversation>> {
        self.pages(key, HEAD..0)?.pop().map(|(_, json)| pages::parse(&json)).transpose()
    }

    pub fn calls(&self, key: Key) -> Result<Vec<ModelCall>> {
        self.calls_from(key, 0)
    }

    /// The calls from the page on that holds number `first`.
    pub(super) fn calls_from(&self, key: Key, first: usize) -> Result<Vec<ModelCall>> {
        let pages = self.pages(key, i64::MIN..pages::call_page(first) + 1)?;
        pages.iter().rev().flat_map(|(_, json)| json.lines()).map(pages::parse).collect()
    }

    /// A conversation as it is stored; `None` if it is gone.
    pub fn load(&self, key: Key) -> Result<Option<Conversation>> {
        let _snapshot = self.snapshot()?;
        let Some(mut conversation) = self.head(key)? else { return Ok(None) };
        conversation.calls.extend(self.calls(key)?);
        self.each_step(key, 0, |_, step| {
            conversation.steps.push(step);
            Ok(())
        })?;
        Ok(Some(conversation))
    }

    /// Visits the steps from number `first` on, with one page in memory at a time.
    pub fn each_step(
        &self,
        key: Key,
        first: u32,
        mut visit: impl FnMut(u32, Step) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT first_step, data FROM pages WHERE conversation = ?1 AND first_step >=
                   (SELECT max(0, max(first_step)) FROM pages WHERE conversation = ?1 AND first_step <= ?2)
                   ORDER BY first_step";
        let mut select = self.sql.prepare_cached(sql)?;
        let mut rows = select.query((key, first))?;
        while let Some(row) = rows.next()? {
            let json = pages::unpack(row.get_ref(1)?.as_blob().map_err(Error::damaged)?)?;
            for (number, line) in
                (row.get::<_, u32>(0)?..).zip(json.lines()).filter(|(number, _)| *number >= first)
            {
                visit(number, pages::parse(line)?)?;
            }
        }
        Ok(())
    }

    /// The steps from number `first` on, with one page in memory at a time. It holds up no writer
    /// between two pages.
    pub fn steps_from(&self, key: Key, first: u32) -> impl Iterator<Item = Result<Step>> {
        let (mut number, mut page) = (first, Vec::new().into_iter());
        iter::from_fn(move || {
            if page.len() == 0 {
                let (start, mut steps) = match self.page_of(key, number) {
                    Ok(found) => found,
                    Err(error) => return Some(Err(error)),
                };
                page = steps.split_off(steps.len().min((number - start) as usize)).into_iter();
            }
            number += 1;
            page.next().map(Ok)
        })
    }

    /// The steps that a heading is made from, or fewer if they are very large.
    pub fn first_steps(&self, key: Key) -> Result<Vec<Step>> {
        let sql = "SELECT first_step FROM pages WHERE conversation = ?1 AND first_step >= 0 AND first_step < ?2 ORDER BY 1";
        let (mut steps, mut bytes) = (Vec::new(), 0);
        for first in self.column(sql, (key, Conversation::HEADING_STEPS as u32))? {
            let (_, json) = self.page_text(key, first)?.unwrap_or_default();
            for line in json.lines() {
                steps.push(pages::parse(line)?);
            }
            bytes += json.len();
            if bytes >= FIRST_STEPS_BYTES {
                break;
            }
        }
        Ok(steps)
    }

    /// The heading of a conversation with this `head`, whose pages are written.
    pub(super) fn heading(&self, key: Key, head: &Conversation) -> Result<String> {
        Ok(match &head.title {
            Some(title) => title.clone(),
            None => {
                Conversation { steps: self.first_steps(key)?, ..Conversation::default() }.heading()
            }
        })
    }

    /// The steps with these numbers, in the order asked for. Only their pages are read.
    pub fn steps(
        &self,
        key: Key,
        numbers: impl IntoIterator<Item = u32>,
    ) -> Result<Vec<(u32, Step)>> {
        let _snapshot = self.snapshot()?;
        let mut page = (0, String::new());
        let mut steps = Vec::new();
        for number in numbers {
            let line = |(first, json): &(u32, String)| {
                json.lines().nth(number.checked_sub(*first)? as usize).map(pages::parse)
            };
            let mut step = line(&page);
            if step.is_none() {
                page = self.page_text(key, number)?.unwrap_or_default();
                step = line(&page);
            }
            steps.extend(step.transpose()?.map(|step| (number, step)));
        }
        Ok(steps)
    }

    /// The steps of the page that holds step `number`, and the first's number.
    pub(super) fn page_of(&self, key: Key, number: u32) -> Result<(u32, Vec<Step>)> {
        let (first, json) = self.page_text(key, number)?.unwrap_or_default();
        Ok((first, json.lines().map(pages::parse).collect::<Result<_>>()?))
    }

    /// The JSON lines of the page that holds step `number`, and the number of its first.
    fn page_text(&self, key: Key, number: u32) -> Result<Option<(u32, String)>> {
        let sql = "SELECT first_step, data FROM pages WHERE conversation = ?1
                   AND first_step BETWEEN 0 AND ?2 ORDER BY first_step DESC LIMIT 1";
        let page = self.rows(sql, (key, number), |row| <(u32, Vec<u8>)>::try_from(row))?.pop();
        page.map(|(first, data)| Ok((first, pages::unpack(&data)?))).transpose()
    }

    /// A page as it is stored.
    pub(super) fn page(&self, key: Key, first_step: i64) -> Result<Option<Vec<u8>>> {
        self.value(
            "SELECT data FROM pages WHERE conversation = ?1 AND first_step = ?2",
            (key, first_step),
        )
    }

    /// A pager with this much `room`, whose temporary file lies beside the archive's.
    pub fn pager<'a>(&self, room: usize) -> Pager<'a> {
        // An archive in memory has no folder.
        Pager::new(room, self.path().parent().filter(|folder| !folder.as_str().is_empty()))
    }

    /// A conversation as it is stored, with most of its text left in its pages.
    pub fn draft<'a>(&'a self, key: Key, pager: &Pager<'a>) -> Result<Draft> {
        let missing = || Error::damaged("a conversation has no pages");
        // In format 1 the head holds the calls.
        let mut draft = pager.draft(self.head(key)?.ok_or_else(missing)?);
        let sql = "SELECT first_step FROM pages WHERE conversation = ?1 ORDER BY abs(first_step)";
        for first_step in self.column(sql, [key])? {
            let fetch = move || self.page(key, first_step)?.ok_or_else(missing);
            match first_step {
                HEAD => {}
                0.. => draft.steps.extend(pager.archived(fetch)?),
                _ => draft.calls.extend(pager.archived(fetch)?),
            }
        }
        Ok(draft)
    }

    pub fn copies<'a>(&'a self, key: Key, pager: &Pager<'a>) -> Result<Copies> {
        let sql =
            "SELECT origin, version, data FROM copies WHERE conversation = ?1 AND fidelity = ?2";
        let mut copies = Copies::new();
        for fidelity in Fidelity::ALL {
            let row = self.sql.prepare_cached(sql)?.query_row((key, fidelity as u8), |row| {
                <(String, u32, Option<Vec<u8>>)>::try_from(row)
            });
            let Some((file, version, data)) = row.optional()? else { continue };
            let draft = match data {
                Some(data) => pager.draft(pages::parse(&pages::unpack(&data)?)?),
                None => self.draft(key, pager)?,
            };
            copies.insert(fidelity, SourceCopy { file, version, draft });
        }
        Ok(copies)
    }

    /// A hash of a conversation's stored bytes, which is the same in every archive that has them.
    pub fn digest(&self, key: Key) -> Result<i64> {
        let each = self.rows(BLOBS, [key], |row| {
            Ok(eddy_files::stamp::digest(0, row.get_ref(0)?.as_blob()?))
        })?;
        Ok(each.into_iter().fold(0, i64::wrapping_add))
    }

    /// Reads every page of the file and every conversation's checksums.
    pub fn verify(&self) -> Result<()> {
        self.check_structure()?;
        self.keys()?.into_iter().try_for_each(|key| self.verify_conversation(key))
    }

    pub fn verify_conversation(&self, key: Key) -> Result<()> {
        let mut blobs = self.sql.prepare_cached(BLOBS)?;
        let mut rows = blobs.query([key])?;
        while let Some(row) = rows.next()? {
            pages::unpack(row.get_ref(0)?.as_blob().map_err(Error::damaged)?)?;
        }
        Ok(())
    }

    pub fn check_structure(&self) -> Result<()> {
        let verdict: String = self.value("PRAGMA quick_check(1)", [])?.unwrap_or_default();
        if verdict == "ok" { Ok(()) } else { Err(Error::damaged(verdict)) }
    }

    fn pages(&self, key: Key, first_steps: Range<i64>) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT first_step, data FROM pages WHERE conversation = ?1
                   AND first_step >= ?2 AND first_step < ?3 ORDER BY first_step";
        let packed = self.rows(sql, (key, first_steps.start, first_steps.end), |row| {
            <(i64, Vec<u8>)>::try_from(row)
        })?;
        packed.into_iter().map(|(first, data)| Ok((first, pages::unpack(&data)?))).collect()
    }
}
