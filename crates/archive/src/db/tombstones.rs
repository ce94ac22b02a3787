//! Forgets conversations and notes, and keeps the record of that.

use std::collections::{BTreeMap, HashSet};

use rusqlite::Row;
use trajectory_format::Link;

use super::connection::{Db, micros, timestamp};
use super::names::{Names, Tombstone, Tombstones};
use super::summary::Key;
use crate::error::{Error, Result};

impl Db {
    pub fn tombstones(&self) -> Result<Vec<Tombstone>> {
        self.rows("SELECT id, agent, shown_id, until FROM forgotten", [], |row| {
            Ok(Tombstone {
                target: link(row)?,
                shown_id: row.get(2)?,
                until: timestamp(row.get(3)?),
            })
        })
    }

    /// The names of every archived conversation.
    pub fn names(&self) -> Result<BTreeMap<Key, Names>> {
        let sql = "SELECT id, agent, conversation, 'own', NULL FROM ids UNION ALL
                   SELECT links.id, links.agent, key, relation, started FROM links JOIN conversations ON key = conversation";
        let mut all: BTreeMap<Key, Names> = BTreeMap::new();
        self.rows(sql, [], |row| {
            let names = all.entry(row.get(2)?).or_default();
            match row.get_ref(3)?.as_str()? {
                "own" => names.own.push(link(row)?),
                "parent" | "copy" => names.owners.push(link(row)?),
                "name" => names.reused = Some((link(row)?, timestamp(row.get(4)?))),
                _ => {}
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// What `tombstones` stand for here, each with the id that it is forgotten under. The set
    /// gains all ids of those conversations, since they may have sub-agents and copies of their own.
    pub fn condemned(&self, tombstones: &mut Tombstones) -> Result<BTreeMap<Key, String>> {
        let (mut left, mut found) = (self.names()?, BTreeMap::new());
        loop {
            let before = left.len();
            left.retain(|key, names| {
                let Some(shown_id) = tombstones.find(names).map(|stone| stone.shown_id.clone())
                else {
                    return true;
                };
                for id in &names.own {
                    tombstones.insert(Tombstone::new(id.clone(), &shown_id));
                }
                found.insert(*key, shown_id);
                false
            });
            if left.len() == before {
                return Ok(found);
            }
        }
    }

    pub(super) fn add_tombstone(
        &self,
        Tombstone { target, shown_id, until }: &Tombstone,
    ) -> Result<()> {
        let (id, agent) = (&target.id, target.agent.name());
        if self.run(
            "INSERT OR IGNORE INTO forgotten VALUES (?1, ?2, ?3, ?4)",
            (id, agent, shown_id, micros(*until)),
        )? > 0
        {
            self.run("INSERT OR IGNORE INTO unpurged VALUES (?1), (?2)", (id, shown_id))?;
            self.run("DELETE FROM unforgotten WHERE id = ?1 AND agent = ?2", (id, agent))?;
        }
        Ok(())
    }

    /// Removes a conversation with the notes that quote it, and leaves a tombstone for each of its ids.
    pub(super) fn remove_for_good(&self, key: Key, shown_id: &str) -> Result<()> {
        for target in self.rows("SELECT id, agent FROM ids WHERE conversation = ?1", [key], link)? {
            self.add_tombstone(&Tombstone::new(target, shown_id))?;
        }
        let sql = "SELECT at FROM notes WHERE about IN (SELECT id FROM ids WHERE conversation = ?1
                   UNION SELECT id FROM conversations WHERE key = ?1)";
        for at in self.column(sql, [key])?.into_iter().filter_map(timestamp) {
            self.add_tombstone(&Tombstone::of_note(at))?;
        }
        self.run(
            "UPDATE sources SET outcome = 'forgotten', skipped = NULL WHERE conversation = ?1",
            [key],
        )?;
        // What a fork had inherited is its own from now on, which dates the values derived from it.
        self.run(
            "UPDATE conversations SET generation = generation + 1 WHERE original = ?1",
            [key],
        )?;
        self.run("DELETE FROM conversations WHERE key = ?1", [key])?;
        self.remove_forgotten_notes()?;
        self.require_wipe(Some(key))
    }

    pub(super) fn remove_forgotten_notes(&self) -> Result<()> {
        let sql = "DELETE FROM notes WHERE EXISTS
                   (SELECT 1 FROM forgotten WHERE id = CAST(at AS TEXT) AND agent = 'note')";
        if self.run(sql, [])? > 0 { self.require_wipe(None) } else { Ok(()) }
    }

    /// Those of another archive's tombstones that the user has not lifted here.
    pub fn not_lifted(&self, mut tombstones: Vec<Tombstone>) -> Result<Vec<Tombstone>> {
        let lifted: HashSet<_> =
            self.rows("SELECT id, agent FROM unforgotten", [], link)?.into_iter().collect();
        tombstones.retain(|Tombstone { target, shown_id, .. }| {
            !lifted.contains(target)
                && !lifted.contains(&Link { id: shown_id.clone(), ..target.clone() })
        });
        Ok(tombstones)
    }

    /// Lifts the tombstones that go by these ids, and has every source read again.
    pub fn lift(&self, shown_ids: &[String]) -> Result<()> {
        self.write(|| {
            for id in shown_ids {
                let sql = "INSERT OR IGNORE INTO unforgotten SELECT id, agent FROM forgotten WHERE shown_id = ?1";
                self.run(sql, [id])?;
                self.run("DELETE FROM forgotten WHERE shown_id = ?1", [id])?;
            }
            self.run("UPDATE sources SET stamp = NULL WHERE outcome != 'archived'", [])?;
            self.set_sources_digest(None)
        })
    }

    /// Lifts the tombstones that another archive's user has lifted.
    pub fn lift_like(&self, other: &Self) -> Result<()> {
        let all = self.tombstones()?;
        let standing: HashSet<_> =
            other.not_lifted(all.clone())?.into_iter().map(|stone| stone.target).collect();
        for Tombstone { target, .. } in all.iter().filter(|stone| !standing.contains(&stone.target))
        {
            let id = (&target.id, target.agent.name());
            self.run("DELETE FROM forgotten WHERE id = ?1 AND agent = ?2", id)?;
            self.run("INSERT OR IGNORE INTO unforgotten VALUES (?1, ?2)", id)?;
        }
        Ok(())
    }

    pub fn forgotten(&self) -> Result<Vec<String>> {
        self.column("SELECT DISTINCT shown_id FROM forgotten ORDER BY 1", [])
    }

    pub fn forgotten_aliases(&self) -> Result<Vec<String>> {
        let sql = "SELECT id FROM forgotten WHERE agent != 'note'
                   UNION SELECT shown_id FROM forgotten WHERE agent != 'note'
                   EXCEPT SELECT id FROM conversations";
        self.column(sql, [])
    }

    pub fn is_forgotten(&self, id: &str) -> Result<bool> {
        Ok(self.sql.prepare_cached("SELECT 1 FROM forgotten WHERE id = ?1")?.exists([id])?)
    }

    /// The shown id of what was forgotten under this id, or under an id that starts so.
    pub fn resolve_forgotten(&self, id: &str) -> Result<Option<String>> {
        for test in ["lower(id) = lower(?1)", "instr(lower(id), lower(?1)) = 1 AND ?1 != ''"] {
            let sql = format!(
                "SELECT DISTINCT shown_id FROM forgotten
                 WHERE shown_id = ?1 OR (agent != 'note' AND {test}) LIMIT 5"
            );
            let mut ids = self.column(&sql, [id])?;
            match ids.len() {
                0 => {}
                1 => return Ok(ids.pop()),
                _ => return Err(Error::AmbiguousId { prefix: id.to_owned(), ids }),
            }
        }
        Ok(None)
    }

    /// The forgotten ids that files outside the archive may still hold.
    pub fn unpurged(&self) -> Result<Vec<String>> {
        self.column("SELECT id FROM unpurged", [])
    }

    pub fn mark_purged(&self, ids: &[String]) -> Result<()> {
        self.write(|| {
            ids.iter()
                .try_for_each(|id| self.run("DELETE FROM unpurged WHERE id = ?1", [id]).map(drop))
        })
    }
}

/// Reads an id and an agent from a row's first two columns.
pub(super) fn link(row: &Row<'_>) -> rusqlite::Result<Link> {
    Ok(Link { id: row.get(0)?, agent: row.get_ref(1)?.as_str()?.into() })
}
