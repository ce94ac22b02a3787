//! Adds what was read, or what another archive holds, to this one.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use eddy_redact::{Redacted, Session};
use trajectory_format::Conversation;

use super::connection::Db;
use super::names::{Names, Tombstone, Tombstones};
use super::relations::step_identity;
use super::summary::Key;
use super::write::{Encoded, Writer};
use crate::admit::Record;
use crate::error::Result;
use crate::exclusion::Exclusions;
use crate::merge::{self, Copies, Fresh};
use crate::project::Folder;

/// A redacted conversation on its way into the archive.
pub(crate) struct Arrival<'a> {
    pub record: Redacted<Record>,
    /// Set when its only copy was just read from a source. Else it comes from another archive.
    pub fresh: Option<Fresh>,
    /// Whether it has the last word over what the archive holds, as it has in a backup.
    pub leads: bool,
    /// Made ahead by a reading thread, for a conversation that is likely to be new.
    pub encoded: Option<Encoded>,
    /// Knows the secrets that were found in it, which earlier steps may hold too.
    pub session: Option<Arc<Session<'a>>>,
    /// The folders that another archive had recorded for it.
    pub folders: Vec<Folder>,
}

impl Arrival<'_> {
    /// A conversation from another archive.
    pub fn new(record: Redacted<Record>) -> Self {
        Self {
            record,
            fresh: None,
            leads: false,
            encoded: None,
            session: None,
            folders: Vec::new(),
        }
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

impl Db {
    /// The archived conversations that are this one.
    pub fn keys_of(&self, conversation: &Conversation) -> Result<BTreeSet<Key>> {
        let sql = "SELECT key FROM ids JOIN conversations ON key = conversation
                   WHERE ids.id = ?1 AND ids.agent = ?2 AND (conversations.id = ?1 OR NOT ?3)";
        // Format 1 kept a fork as an alias of its original, which is not the same conversation.
        let may_be_fork = conversation.opening.is_some() && conversation.incarnation.is_none();
        let ids = Names::of(conversation).own.into_iter();
        ids.filter_map(|link| {
            self.value(sql, (link.id, link.agent.name(), may_be_fork)).transpose()
        })
        .collect()
    }
}

impl Writer<'_> {
    /// Merges an arrival with every archived conversation that shares an id with it.
    pub fn absorb(&mut self, arrival: Arrival<'_>) -> Result<Absorbed> {
        let Arrival { record, fresh, leads, encoded, session, folders } = arrival;
        let Record { copies: arrived, visits } = record.into_inner();
        let mut keys = BTreeSet::new();
        for copy in arrived.values() {
            keys.extend(self.db.keys_of(&copy.conversation)?);
        }
        if self.refuses(&arrived, &keys)? {
            return Ok(Absorbed::Forgotten);
        }
        let Some(key) = keys.pop_first() else {
            let key = self.add(&arrived, encoded, &folders)?;
            self.add_visits(key, &visits)?;
            return Ok(Absorbed::Added(key));
        };

        let before = self.db.copies(key)?;
        let mut held = Record { copies: before.clone(), visits: BTreeSet::new() };
        for &twin in &keys {
            merge::add_archived(&mut held.copies, self.db.copies(twin)?);
            self.add_visits(key, &BTreeSet::from([self.db.visits(twin)?]))?;
            self.db
                .run("UPDATE sources SET conversation = ?1 WHERE conversation = ?2", [key, twin])?;
            self.db.run("DELETE FROM conversations WHERE key = ?1", [twin])?;
            self.db.require_wipe(Some(twin))?;
        }
        if session.is_some_and(|session| session.remove_known(&mut held) > 0) {
            self.db.require_wipe_of(key)?;
        }
        let (mut copies, incoming) =
            if leads { (arrived, held.copies) } else { (held.copies, arrived) };
        let leftovers = match &fresh {
            Some(fresh) => merge::add_fresh(&mut copies, incoming, fresh),
            None => merge::add_archived(&mut copies, incoming),
        };
        if !leftovers.is_empty() {
            self.leave_to_forks(key, &mut copies, leftovers.iter().map(step_identity).collect())?;
        }
        self.add_visits(key, &visits)?;
        if copies == before && keys.is_empty() {
            return Ok(Absorbed::Unchanged(key));
        }
        if leads {
            // What is replaced may be text that has since been scrubbed.
            self.db.require_wipe(Some(key))?;
        }
        self.write_copies(Some(key), &copies, &folders)?;
        let has_same_text = |(new, old): (&merge::SourceCopy, &merge::SourceCopy)| {
            new.conversation == old.conversation
        };
        let is_same = keys.is_empty()
            && copies.len() == before.len()
            && copies.values().zip(before.values()).all(has_same_text);
        Ok(if is_same { Absorbed::Unchanged(key) } else { Absorbed::Changed(key) })
    }

    /// Removes the earlier turns of a conversation that has now entered an excluded project, as if
    /// it had been read only now. One that was there before the exclusion stays, hidden.
    /// Its source has this many `steps`.
    pub fn retract(
        &self,
        conversation: &Conversation,
        steps: usize,
        exclusions: &Exclusions,
    ) -> Result<()> {
        for key in self.db.keys_of(conversation)? {
            let folders = self.db.folders_of(key)?;
            let was_there = self.db.visits(key)?.lines().any(|path| exclusions.names(path))
                || folders.iter().any(|folder| exclusions.covers(&folder.path));
            // The source must hold all that goes, since the exclusion may be lifted.
            let is_in_source =
                self.db.summary(key)?.is_some_and(|held| held.steps as usize <= steps);
            if is_in_source && !was_there {
                self.db.run("DELETE FROM conversations WHERE key = ?1", [key])?;
                self.db.require_wipe(Some(key))?;
            }
        }
        Ok(())
    }

    /// Adds tombstones and removes all that they stand for. Tells how many conversations went.
    pub fn forget(&mut self, tombstones: &[Tombstone]) -> Result<usize> {
        tombstones.iter().try_for_each(|tombstone| self.db.add_tombstone(tombstone))?;
        self.db.remove_forgotten_notes()?;
        let mut all: Tombstones = self.db.tombstones()?.into_iter().collect();
        let condemned = self.db.condemned(&mut all)?;
        self.tombstones = Some(all);
        let mut forks = Vec::new();
        for (&key, shown_id) in &condemned {
            forks.extend(self.db.offshoots(key)?);
            self.db.remove_for_good(key, shown_id)?;
        }
        // Two forks of a forgotten conversation still share its steps with each other.
        for fork in forks.iter().filter(|fork| !condemned.contains_key(&fork.key)) {
            self.db.find_original(fork.key)?;
        }
        Ok(condemned.len())
    }

    /// Whether a conversation was forgotten. If so, all its ids get a tombstone, which may show
    /// that what is archived under `keys` is the forgotten conversation too.
    fn refuses(&mut self, copies: &Copies, keys: &BTreeSet<Key>) -> Result<bool> {
        let tombstones = match &mut self.tombstones {
            Some(known) => known,
            unread => unread.insert(self.db.tombstones()?.into_iter().collect()),
        };
        let names: Vec<_> = copies.values().map(|copy| Names::of(&copy.conversation)).collect();
        let found = names.iter().find_map(|names| tombstones.find(names));
        let Some(shown_id) = found.map(|stone| stone.shown_id.clone()) else { return Ok(false) };
        for id in names.into_iter().flat_map(|names| names.own) {
            let tombstone = Tombstone::new(id, &shown_id);
            self.db.add_tombstone(&tombstone)?;
            tombstones.insert(tombstone);
        }
        if !keys.is_empty() {
            self.forget(&[])?;
        }
        Ok(true)
    }

    fn add(
        &mut self,
        copies: &Copies,
        encoded: Option<Encoded>,
        folders: &[Folder],
    ) -> Result<Key> {
        let Some(only) =
            copies.values().next().map(|copy| &copy.conversation).filter(|_| copies.len() == 1)
        else {
            return self.write_copies(None, copies, folders);
        };
        // A fork leaves the original that format 1 had joined it to. The original is then read
        // again, to drop the fork's steps.
        let sql = "DELETE FROM ids WHERE id = ?1 AND agent = ?2 AND ?3 RETURNING conversation";
        if let Some(joined) =
            self.db.value::<Key>(sql, (&only.id, only.agent.name(), only.opening.is_some()))?
        {
            self.db.run(
                "UPDATE sources SET stamp = NULL, version = 0 WHERE conversation = ?1",
                [joined],
            )?;
            self.needs_rereading = true;
        }
        let encoded = encoded.unwrap_or_else(|| self.encoder.encode(only));
        self.write(None, copies, only, encoded, folders)
    }

    /// Drops the `leftovers`, which the conversation's own source lacks, as far as a fork has them.
    fn leave_to_forks(
        &self,
        key: Key,
        copies: &mut Copies,
        leftovers: HashSet<super::relations::StepIdentity>,
    ) -> Result<()> {
        for fork in self.db.kin(key)? {
            let Some(fork) = self.db.load(fork)? else { continue };
            let theirs: HashSet<_> = fork
                .steps
                .iter()
                .map(step_identity)
                .filter(|step| leftovers.contains(step))
                .collect();
            for copy in copies.values_mut().map(|copy| &mut copy.conversation) {
                copy.steps.retain(|step| !theirs.contains(&step_identity(step)));
                copy.aliases.retain(|alias| *alias != fork.id);
            }
        }
        Ok(())
    }
}
