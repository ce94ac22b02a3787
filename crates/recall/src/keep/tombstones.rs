//! The record of what was forgotten, which holds ids and no text.

use std::collections::{BTreeSet, HashSet};

use rusqlite::Row;

use crate::Key;
use crate::archive::{Archive, parent_id};
use crate::error::Result;

/// The agent in a note's tombstone. Its id is the note's time.
const NOTE: &str = "note";

/// One id of something that was forgotten.
#[derive(Clone, Debug)]
pub(super) struct Tombstone {
    pub id: String,
    pub agent: String,
    /// What `forget --undo` knows it by.
    pub shown_id: String,
}

impl Tombstone {
    pub const SELECT: &str = "SELECT id, agent, shown_id FROM forgotten";

    pub fn of_note(at: i64) -> Self {
        Self { id: at.to_string(), agent: NOTE.to_owned(), shown_id: "notes".to_owned() }
    }

    pub fn is_of_note(&self) -> bool {
        self.agent == NOTE
    }

    pub fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { id: row.get(0)?, agent: row.get(1)?, shown_id: row.get(2)? })
    }
}

/// Ids, each with its agent's name.
#[derive(Default)]
pub(super) struct IdSet(HashSet<(String, String)>);

impl IdSet {
    /// Whether it has this id, or that of the conversation whose plan or sub-agent this is.
    pub fn covers(&self, id: &str, agent: &str) -> bool {
        self.has(id, agent) || self.has_parent_of(id, agent)
    }

    pub fn has_parent_of(&self, id: &str, agent: &str) -> bool {
        parent_id(id).is_some_and(|parent| self.has(parent, agent))
    }

    fn has(&self, id: &str, agent: &str) -> bool {
        self.0.contains(&(id.to_owned(), agent.to_owned()))
    }
}

impl FromIterator<(String, String)> for IdSet {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(ids: I) -> Self {
        Self(ids.into_iter().collect())
    }
}

impl Archive {
    /// Adds tombstones and removes all that they stand for, in one write.
    /// Tells how many conversations went.
    pub(super) fn entomb(&self, tombstones: &[Tombstone]) -> Result<usize> {
        let write = self.begin()?;
        let mut add = self.db.prepare("INSERT OR IGNORE INTO forgotten VALUES (?1, ?2, ?3)")?;
        for Tombstone { id, agent, shown_id } in tombstones {
            add.execute((id, agent, shown_id))?;
        }
        if self.drop_forgotten_notes()? > 0 {
            self.require_wipe()?;
        }
        let mut buried = 0;
        // A conversation's other ids may have plans and sub-agents of their own.
        loop {
            let forgotten = self.forgotten_ids()?;
            let keys = self.keys_where(|id, agent| forgotten.covers(id, agent))?;
            if keys.is_empty() {
                write.commit()?;
                return Ok(buried);
            }
            for key in keys {
                // Gives all its ids one shown id, so that one undo lifts them all.
                self.extend_tombstone(&self.head(key).ok().flatten().unwrap_or_default())?;
                self.bury(key)?;
                buried += 1;
            }
        }
    }

    fn drop_forgotten_notes(&self) -> Result<usize> {
        let sql = "DELETE FROM notes
                   WHERE CAST(at AS TEXT) IN (SELECT id FROM forgotten WHERE agent = ?1)";
        Ok(self.db.execute(sql, [NOTE])?)
    }

    /// Those of another archive's tombstones that the user has not lifted here.
    pub(super) fn still_standing(&self, mut tombstones: Vec<Tombstone>) -> Result<Vec<Tombstone>> {
        let lifted = self.id_set("SELECT id, agent FROM unforgotten", [])?;
        tombstones.retain(|Tombstone { id, agent, shown_id }| {
            !lifted.has(id, agent) && !lifted.has(shown_id, agent)
        });
        Ok(tombstones)
    }

    /// Splits tombstones into those that would remove nothing here, and those that would.
    pub(super) fn sort_out(&self, tombstones: Vec<Tombstone>) -> Result<[Vec<Tombstone>; 2]> {
        let mut held = self.id_set("SELECT id, agent FROM ids", [])?;
        let parents = held
            .0
            .iter()
            .filter_map(|(id, agent)| Some((parent_id(id)?.to_owned(), agent.clone())));
        held.0.extend(parents.collect::<Vec<_>>());
        let notes = self.id_set("SELECT CAST(at AS TEXT), ?1 FROM notes", [NOTE])?;
        let is_held = |one: &&Tombstone| held.has(&one.id, &one.agent);
        // The ids of one conversation stay together.
        let shown: HashSet<_> =
            tombstones.iter().filter(is_held).map(|one| one.shown_id.clone()).collect();
        let is_harmless =
            |one: &Tombstone| !shown.contains(&one.shown_id) && !notes.has(&one.id, &one.agent);
        Ok(<(Vec<_>, Vec<_>)>::into(tombstones.into_iter().partition(is_harmless)))
    }

    pub(super) fn forgotten_ids(&self) -> Result<IdSet> {
        self.id_set("SELECT id, agent FROM forgotten", [])
    }

    /// Every id of these conversations.
    pub(super) fn ids_of(&self, keys: impl IntoIterator<Item = Key>) -> Result<IdSet> {
        let mut all = IdSet::default();
        for key in keys {
            all.0
                .extend(self.id_set("SELECT id, agent FROM ids WHERE conversation = ?1", [key])?.0);
        }
        Ok(all)
    }

    /// The conversations that have a `wanted` id.
    pub(super) fn keys_where(&self, wanted: impl Fn(&str, &str) -> bool) -> Result<BTreeSet<Key>> {
        let sql = "SELECT ids.id, ids.agent, key FROM ids JOIN conversations ON key = conversation";
        let mut select = self.db.prepare_cached(sql)?;
        let keys = select.query_map([], |row| {
            wanted(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?)
                .then(|| row.get(2))
                .transpose()
        })?;
        Ok(keys.filter_map(Result::transpose).collect::<Result<_, _>>()?)
    }

    fn id_set(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<IdSet> {
        let mut select = self.db.prepare_cached(sql)?;
        let ids = select.query_map(parameters, |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(ids.collect::<Result<_, _>>()?)
    }
}
