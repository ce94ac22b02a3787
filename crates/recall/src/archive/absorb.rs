//! Adds what was read to the archive.

use std::collections::{BTreeMap, BTreeSet};

use eddy_redact::Redacted;
use rusqlite::{OptionalExtension, params};
use trajectory_format::{Agent, Conversation, Kind};

use super::pages::{self, Packer, Page};
use super::read::form_name;
use super::{Archive, Key, micros};
use crate::admit::Record;
use crate::error::{Error, Result};
use crate::merge::{self, Fidelity, Reading};
use crate::project;

/// A redacted conversation on its way into the archive.
pub(crate) struct Arrival {
    conversation: Conversation,
    fidelity: Fidelity,
    origin: String,
    /// Made ahead by the reading thread, and used if the conversation is new.
    pages: Vec<Page>,
}

impl Arrival {
    /// `origin` names the file, and is empty for a backup.
    /// Only a new reading of the same file can show a step as reverted.
    pub fn new(
        record: Redacted<Record>,
        fidelity: Fidelity,
        origin: String,
        packer: &mut Packer,
    ) -> Self {
        let Record(conversation) = record.into_inner();
        Self { pages: packer.pages(&conversation), conversation, fidelity, origin }
    }

    pub fn packed_bytes(&self) -> usize {
        self.pages.iter().map(|page| page.data.len()).sum()
    }
}

/// What became of an [`Arrival`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Absorbed {
    Added(Key),
    Changed(Key),
    Unchanged(Key),
    Forgotten,
}

/// All that one kind of source has held of a conversation.
#[derive(Clone, PartialEq)]
pub(crate) struct SourceCopy {
    pub origin: String,
    pub conversation: Conversation,
}

pub(crate) type Copies = BTreeMap<Fidelity, SourceCopy>;

impl Archive {
    /// Merges an arrival with every archived conversation that shares an id with it.
    /// Call it inside a write.
    pub fn absorb(&self, arrival: Arrival, packer: &mut Packer) -> Result<Absorbed> {
        let Arrival { conversation, fidelity, origin, pages } = arrival;
        let keys = self.keys_of(&conversation)?;
        if self.extend_tombstone(&conversation)? {
            // The arrival may show that a copy under another id is the forgotten conversation.
            for &key in &keys {
                self.bury(key)?;
            }
            return Ok(Absorbed::Forgotten);
        }
        let Some(&key) = keys.first() else {
            let key = self.write_view(None, &conversation, pages)?;
            self.write_copy(key, fidelity, &origin, None)?;
            return Ok(Absorbed::Added(key));
        };

        let before = self.copies(key)?;
        let mut copies = before.clone();
        for &twin in keys.iter().skip(1) {
            for (fidelity, copy) in self.copies(twin)? {
                add_copy(&mut copies, fidelity, copy);
            }
            self.db.execute(
                "UPDATE sources SET conversation = ?1 WHERE conversation = ?2",
                [key, twin],
            )?;
            self.db.execute("DELETE FROM conversations WHERE key = ?1", [twin])?;
            self.db.execute("UPDATE state SET epoch = random()", [])?;
        }
        add_copy(&mut copies, fidelity, SourceCopy { origin, conversation });
        if copies == before && keys.len() == 1 {
            return Ok(Absorbed::Unchanged(key));
        }
        self.write(key, &copies, packer)?;
        Ok(Absorbed::Changed(key))
    }

    /// Removes a conversation and leaves a tombstone for each of its ids. Call it inside a write.
    pub fn bury(&self, key: Key) -> Result<()> {
        self.db.execute(
            "INSERT OR IGNORE INTO forgotten SELECT ids.id, ids.agent, conversations.id
             FROM ids JOIN conversations ON key = conversation WHERE key = ?1",
            [key],
        )?;
        self.db
            .execute("UPDATE sources SET outcome = 'forgotten' WHERE conversation = ?1", [key])?;
        self.db.execute("DELETE FROM conversations WHERE key = ?1", [key])?;
        self.require_wipe()
    }

    pub fn copies(&self, key: Key) -> Result<Copies> {
        let sql = "SELECT origin, data FROM copies WHERE conversation = ?1 AND fidelity = ?2";
        let mut copies = Copies::new();
        for fidelity in Fidelity::ALL {
            let row = self.db.prepare_cached(sql)?.query_row((key, fidelity as u8), |row| {
                Ok((row.get(0)?, row.get::<_, Option<Vec<u8>>>(1)?))
            });
            let Some((origin, data)) = row.optional()? else { continue };
            let conversation = match data {
                Some(data) => pages::parse(&pages::unpack(&data)?)?,
                None => {
                    self.load(key)?.ok_or_else(|| Error::damaged("a conversation has no pages"))?
                }
            };
            copies.insert(fidelity, SourceCopy { origin, conversation });
        }
        Ok(copies)
    }

    pub(super) fn write(&self, key: Key, copies: &Copies, packer: &mut Packer) -> Result<()> {
        let fullest_first = copies.values().rev().map(|copy| copy.conversation.clone());
        let view = fullest_first
            .reduce(merge::combine)
            .ok_or_else(|| Error::damaged("a conversation has no copies"))?;
        self.write_view(Some(key), &view, packer.pages(&view))?;
        for (&fidelity, copy) in copies {
            let data = (copies.len() > 1).then(|| packer.whole(&copy.conversation));
            self.write_copy(key, fidelity, &copy.origin, data)?;
        }
        Ok(())
    }

    pub fn keys_of(&self, conversation: &Conversation) -> Result<BTreeSet<Key>> {
        let mut find =
            self.db.prepare_cached("SELECT conversation FROM ids WHERE id = ?1 AND agent = ?2")?;
        let keys = ids(conversation)
            .map(|id| find.query_row((id, conversation.agent.name()), |row| row.get(0)).optional());
        Ok(keys.filter_map(Result::transpose).collect::<Result<_, _>>()?)
    }

    /// If one id of the conversation has a tombstone, gives one to the others too.
    pub fn extend_tombstone(&self, conversation: &Conversation) -> Result<bool> {
        let agent = conversation.agent.name();
        let mut find = self
            .db
            .prepare_cached("SELECT shown_id FROM forgotten WHERE id = ?1 AND agent = ?2")?;
        let found = ids(conversation)
            .map(String::as_str)
            .chain(parent_id(&conversation.id))
            .find_map(|id| find.query_row((id, agent), |row| row.get(0)).optional().transpose());
        let Some(shown_id): Option<String> = found.transpose()? else { return Ok(false) };
        for id in ids(conversation) {
            self.db.execute(
                "INSERT OR IGNORE INTO forgotten VALUES (?1, ?2, ?3)",
                (id, agent, &shown_id),
            )?;
        }
        Ok(true)
    }

    fn write_view(&self, key: Option<Key>, view: &Conversation, pages: Vec<Page>) -> Result<Key> {
        let count = |kind| {
            view.steps.iter().filter(|step| step.stands() && step.kind() == kind).count() as i64
        };
        let prompts = count(Kind::Prompt);
        self.db.prepare_cached("UPDATE state SET generation = generation + 1")?.execute([])?;
        let sql = "INSERT INTO conversations
            VALUES (?1, (SELECT generation FROM state), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
            ON CONFLICT DO UPDATE SET
                (generation, id, title, project, branch, started, updated, steps, prompts, messages)
                = (excluded.generation, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)";
        self.db.prepare_cached(sql)?.execute(params![
            key,
            view.agent.name(),
            form_name(&view.form),
            view.id,
            view.heading(),
            self.project_of(view)?,
            view.branch,
            micros(view.started),
            micros(view.updated),
            view.steps.len() as i64,
            prompts,
            prompts + count(Kind::Reply),
        ])?;
        if let Some(key) = key {
            self.db.execute("DELETE FROM pages WHERE conversation = ?1", [key])?;
            self.db.execute("DELETE FROM actions WHERE conversation = ?1", [key])?;
        }
        let key = key.unwrap_or_else(|| Key(self.db.last_insert_rowid()));

        let mut add_id = self.db.prepare_cached("INSERT OR IGNORE INTO ids VALUES (?1, ?2, ?3)")?;
        for id in ids(view) {
            add_id.execute((id, view.agent.name(), key))?;
        }
        let mut add_page = self.db.prepare_cached("INSERT INTO pages VALUES (?1, ?2, ?3)")?;
        for page in pages {
            add_page.execute((key, page.first_step, page.data))?;
        }
        self.write_actions(key, view)?;
        Ok(key)
    }

    /// A plan names no project, but its conversation may.
    fn project_of(&self, view: &Conversation) -> Result<Option<String>> {
        let own = project::recorded_or_inferred(view);
        let Some(parent) = parent_id(&view.id).filter(|_| own.is_none()) else {
            return Ok(own.map(str::to_owned));
        };
        let sql =
            "SELECT project FROM ids JOIN conversations ON key = conversation WHERE ids.id = ?1";
        Ok(self.db.query_row(sql, [parent], |row| row.get(0)).optional()?.flatten())
    }

    fn write_copy(
        &self,
        key: Key,
        fidelity: Fidelity,
        origin: &str,
        data: Option<Vec<u8>>,
    ) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO copies VALUES (?1, ?2, ?3, ?4)";
        self.db.prepare_cached(sql)?.execute((key, fidelity as u8, origin, data))?;
        Ok(())
    }
}

fn add_copy(copies: &mut Copies, fidelity: Fidelity, new: SourceCopy) {
    let Some(kept) = copies.get_mut(&fidelity) else {
        copies.insert(fidelity, new);
        return;
    };
    // A spool starts over once it is archived, and other agents spread one conversation over files.
    let is_whole = fidelity != Fidelity::Spool
        && [Agent::CASCADE, Agent::DEVIN].contains(&new.conversation.agent);
    let reading = match new.origin == kept.origin && !new.origin.is_empty() {
        true if is_whole => Reading::Whole,
        true => Reading::Part,
        false if is_whole && !new.origin.is_empty() => Reading::Duplicate,
        false => Reading::Beside,
    };
    // A file that was only renamed or moved is as new as it was.
    if new.conversation.updated >= kept.conversation.updated && !new.origin.is_empty() {
        kept.origin = new.origin;
    }
    merge::update(&mut kept.conversation, new.conversation, reading);
}

/// The id of the conversation that a plan or a sub-agent's run belongs to.
pub(crate) fn parent_id(id: &str) -> Option<&str> {
    id.strip_prefix("plan-").or_else(|| Some(id.rsplit_once("-of-")?.1))
}

pub(crate) fn ids(conversation: &Conversation) -> impl Iterator<Item = &String> {
    [&conversation.id].into_iter().chain(&conversation.aliases).filter(|id| !id.is_empty())
}
