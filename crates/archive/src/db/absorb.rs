//! Adds what was read, or what another archive holds, to this one.

use std::collections::{BTreeSet, HashSet};

use eddy_redact::Session;
use trajectory_format::{Conversation, Step};

use super::connection::Db;
use super::incoming::{Arrival, Incoming, Origin};
use super::names::{Names, Tombstone, Tombstones};
use super::summary::Key;
use super::write::{Counts, Writer};
use crate::admit::Record;
use crate::draft::{Line, Pager};
use crate::error::{Error, Result};
use crate::exclusion::Exclusions;
use crate::growth::Cursor;
use crate::merge::{self, Copies};

/// What became of a conversation that was offered to the archive.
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

impl<'a> Writer<'a> {
    /// Adds a conversation that shares no id with an archived one.
    pub fn add(&mut self, arrival: Arrival<'_>) -> Result<Absorbed> {
        let Arrival { record, file, version, fresh, encoded, .. } = arrival;
        let Record { conversation, visits } = record.into_inner();
        if self.refuses(&[&conversation], &BTreeSet::new())? {
            return Ok(Absorbed::Forgotten);
        }
        self.part_from_original(&conversation)?;
        let encoded = encoded.unwrap_or_else(|| self.encoder.encode(&conversation));
        let key = self.insert(&conversation, encoded)?;
        self.db.set_copy(key, fresh.format.fidelity, &file, version, None)?;
        self.add_visits(key, &visits)?;
        Ok(Absorbed::Added(key))
    }

    /// Merges a conversation with every archived one that shares an id with it. The `cursor` of the
    /// log that it was read from is fitted to the result.
    pub fn merge<'p>(
        &mut self,
        incoming: Incoming<'p>,
        cursor: Option<&mut Cursor>,
    ) -> Result<Absorbed>
    where
        'a: 'p,
    {
        let Incoming { pager, copies: arrived, visits, origin } = incoming;
        let (folders, leads) = match &origin {
            Origin::Source(..) => (&[][..], false),
            Origin::Archive { folders, leads } => (&folders[..], *leads),
        };
        let heads = Vec::from_iter(arrived.values().map(|copy| &copy.draft.head));
        let mut keys = BTreeSet::new();
        for head in &heads {
            keys.extend(self.db.keys_of(head)?);
        }
        if self.refuses(&heads, &keys)? {
            return Ok(Absorbed::Forgotten);
        }
        let Some(key) = keys.pop_first() else {
            let key = self.reserve(&heads)?;
            self.rewrite(key, &arrived, pager, folders)?;
            self.add_visits(key, &visits)?;
            return Ok(Absorbed::Added(key));
        };

        let before = self.db.copies(key, &pager)?;
        let mut held = before.clone();
        for &twin in &keys {
            self.join_twin(key, twin, &mut held, &pager)?;
        }
        let read = arrived.values().next().map(|copy| copy.draft.clone());
        let (mut copies, other) = if leads { (arrived, held) } else { (held, arrived) };
        let leftovers = match &origin {
            Origin::Source(fresh, session) => {
                self.remove_known(key, &mut copies, &pager, session)?;
                merge::add_fresh(&mut copies, other, fresh, &pager)
            }
            Origin::Archive { .. } => merge::add_archived(&mut copies, other, &pager),
        };
        if !leftovers.is_empty() {
            self.leave_to_forks(key, &mut copies, &leftovers)?;
        }
        self.add_visits(key, &visits)?;
        if let (Some(cursor), Some(read), Some(merged)) = (cursor, read, copies.values().next()) {
            cursor.align(&read, &merged.draft, &pager);
        }

        let pairs = || copies.values().zip(before.values());
        let is_same = keys.is_empty()
            && copies.keys().eq(before.keys())
            && pairs().all(|(new, old)| pager.are_equal_drafts(&new.draft, &old.draft));
        pager.check()?;
        if is_same && pairs().all(|(new, old)| (&new.file, new.version) == (&old.file, old.version))
        {
            return Ok(Absorbed::Unchanged(key));
        }
        if leads {
            // What is replaced may be text that has since been scrubbed.
            self.db.require_wipe(Some(key))?;
        }
        self.rewrite(key, &copies, pager, folders)?;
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
    fn refuses(&mut self, heads: &[&Conversation], keys: &BTreeSet<Key>) -> Result<bool> {
        let tombstones = match &mut self.tombstones {
            Some(known) => known,
            unread => unread.insert(self.db.tombstones()?.into_iter().collect()),
        };
        let names: Vec<_> = heads.iter().map(|head| Names::of(head)).collect();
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

    /// Makes the row of a new conversation whose copies have these `heads`, the fullest last.
    fn reserve(&mut self, heads: &[&Conversation]) -> Result<Key> {
        if let [only] = heads {
            self.part_from_original(only)?;
        }
        let lead = heads.last().ok_or_else(|| Error::damaged("a conversation has no copies"))?;
        self.write_summary(None, lead, "", Counts::default(), &[], &[])
    }

    /// A new fork leaves the original that format 1 had joined it to. The original is then read
    /// again, to drop the fork's steps.
    fn part_from_original(&mut self, new: &Conversation) -> Result<()> {
        let sql = "DELETE FROM ids WHERE id = ?1 AND agent = ?2 AND ?3 RETURNING conversation";
        if let Some(joined) =
            self.db.value::<Key>(sql, (&new.id, new.agent.name(), new.opening.is_some()))?
        {
            self.db.run(
                "UPDATE sources SET stamp = NULL, version = 0 WHERE conversation = ?1",
                [joined],
            )?;
            self.needs_rereading = true;
        }
        Ok(())
    }

    /// Moves a `twin`, which has turned out to be the same conversation, into the `copies` of `key`.
    fn join_twin<'p>(
        &self,
        key: Key,
        twin: Key,
        copies: &mut Copies,
        pager: &Pager<'p>,
    ) -> Result<()>
    where
        'a: 'p,
    {
        merge::add_archived(copies, self.db.copies(twin, pager)?, pager);
        pager.detach()?;
        self.add_visits(key, &BTreeSet::from([self.db.visits(twin)?]))?;
        self.db.run("UPDATE sources SET conversation = ?1 WHERE conversation = ?2", [key, twin])?;
        self.db.run("DELETE FROM conversations WHERE key = ?1", [twin])?;
        self.db.require_wipe(Some(twin))
    }

    /// Takes the secrets that a new reading has shown out of what is archived.
    fn remove_known(
        &self,
        key: Key,
        copies: &mut Copies,
        pager: &Pager<'_>,
        session: &Session<'_>,
    ) -> Result<()> {
        let each = copies.values_mut().map(|copy| pager.remove_known(&mut copy.draft, session));
        self.db.finish_sweep(key, session, each.sum::<usize>() > 0)
    }

    /// Drops the `leftovers`, which the conversation's own source lacks, as far as a fork has them.
    fn leave_to_forks(
        &self,
        key: Key,
        copies: &mut Copies,
        leftovers: &[Line<Step>],
    ) -> Result<()> {
        let leftovers: HashSet<_> = leftovers.iter().map(|step| step.identity()).collect();
        for fork in self.db.kin(key)? {
            let Some(head) = self.db.head(fork)? else { continue };
            let mut theirs = self.db.identities(fork)?;
            theirs.retain(|step| leftovers.contains(step));
            for draft in copies.values_mut().map(|copy| &mut copy.draft) {
                draft.steps.retain(|step| !theirs.contains(&step.identity()));
                draft.head.aliases.retain(|alias| *alias != head.id);
            }
        }
        Ok(())
    }
}
