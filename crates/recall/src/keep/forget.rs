//! Removes conversations and notes for good, and lets them come back.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Serialize;

use super::backup::Workbench;
use super::tombstones::{IdSet, Tombstone};
use crate::error::{Error, Result};
use crate::{Exclusions, Filter, Key, Memory, Project, Summary};

/// What to forget. Each part that is given narrows the others; the default is nothing.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Ids, or the starts of ids.
    pub ids: Vec<String>,
    /// A folder's name or a path, with all below it.
    pub project: Option<String>,
    /// Only what had ended by this time.
    pub until: Option<Timestamp>,
}

/// What a [`Selection`] would remove.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Forgetting {
    /// Those that were selected.
    pub conversations: Vec<Summary>,
    /// Their plans, and the conversations of their sub-agents.
    pub attached: Vec<Summary>,
    /// The ids that were asked for and are forgotten already.
    pub already_forgotten: Vec<String>,
    /// How many of the project's notes.
    pub notes: usize,
    /// The agents' own files and stores that hold any of it. They are not touched.
    pub originals: Vec<Utf8PathBuf>,
    #[serde(skip)]
    tombstones: Vec<Tombstone>,
}

impl Forgetting {
    /// Whether there is nothing to remove.
    pub fn is_empty(&self) -> bool {
        self.conversations.is_empty() && self.notes == 0
    }
}

impl Memory {
    /// Works out what [`forget`](Self::forget) would remove, also among what `exclude` hides.
    pub fn plan_forgetting(
        &self,
        selection: &Selection,
        current_dir: &Utf8Path,
    ) -> Result<Forgetting> {
        let scope = selection.project.as_deref().map(|text| Scope::new(self, text, current_dir));
        let in_time = |time: Option<Timestamp>| {
            selection.until.is_none_or(|until| time.is_some_and(|time| time <= until))
        };
        let (mut chosen, already_forgotten) = self.candidates(selection)?;
        chosen.retain(|one| in_time(one.updated) && scope.as_ref().is_none_or(|it| it.has(one)));

        let mut notes = Vec::new();
        if let Some(scope) = scope.filter(|_| selection.ids.is_empty()) {
            let mut select = self.archive.db.prepare("SELECT project, at FROM notes")?;
            for note in select.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get(1)?)))? {
                let (project, at) = note?;
                if scope.has_folder(&project) && in_time(Timestamp::from_microsecond(at).ok()) {
                    notes.push(Tombstone::of_note(at));
                }
            }
        }

        Ok(Forgetting { already_forgotten, ..self.plan(chosen, notes)? })
    }

    /// What another archive's tombstones would remove here.
    pub(super) fn plan_adopting(&self, tombstones: Vec<Tombstone>) -> Result<Forgetting> {
        let ids: IdSet = tombstones.iter().map(|one| (one.id.clone(), one.agent.clone())).collect();
        let keys = self.archive.keys_where(|id, agent| ids.covers(id, agent))?;
        self.plan(self.summaries(&keys)?, tombstones)
    }

    fn summaries(&self, keys: &BTreeSet<Key>) -> Result<Vec<Summary>> {
        keys.iter().filter_map(|&key| self.archive.summary(key).transpose()).collect()
    }

    fn plan(&self, mut chosen: Vec<Summary>, mut tombstones: Vec<Tombstone>) -> Result<Forgetting> {
        let ids = self.archive.ids_of(chosen.iter().map(|one| one.key))?;
        let dependent = self.archive.keys_where(|id, agent| ids.has_parent_of(id, agent))?;
        chosen.retain(|one| !dependent.contains(&one.key));
        let attached = self.summaries(&dependent)?;
        tombstones.extend(chosen.iter().map(|one| Tombstone {
            id: one.id.clone(),
            agent: one.agent.name().to_owned(),
            shown_id: one.id.clone(),
        }));

        let mut surviving = self.originals()?;
        let originals: BTreeSet<_> = chosen
            .iter()
            .chain(&attached)
            .filter_map(|one| surviving.remove(&one.key))
            .flatten()
            .collect();
        Ok(Forgetting {
            conversations: chosen,
            attached,
            already_forgotten: Vec::new(),
            notes: tombstones.iter().filter(|one| one.is_of_note()).count(),
            originals: originals.into_iter().collect(),
            tombstones,
        })
    }

    /// Writes the tombstones and deletes what they stand for, in one write.
    ///
    /// The next [`catch_up`](Self::catch_up) wipes the index and the archive's free pages, and
    /// [`purge_forgotten`](Self::purge_forgotten) is for other files. Both resume after a kill.
    pub fn forget(&mut self, plan: &Forgetting) -> Result<()> {
        // Waits for a backup that is under way, and clears away one that was killed.
        let _workbench = Workbench::take(&self.settings.data_dir)?;
        let _lock = self.lock()?;
        self.archive.entomb(&plan.tombstones).map(drop)
    }

    /// Hands `purge` the forgotten ids that files outside the archive may still hold, if there are
    /// any. They are handed over again until it succeeds.
    pub fn purge_forgotten<E: From<Error>>(
        &self,
        purge: impl FnOnce(&[String]) -> Result<(), E>,
    ) -> Result<(), E> {
        let ids = self.strings("SELECT id FROM unpurged", [])?;
        if ids.is_empty() {
            return Ok(());
        }
        purge(&ids)?;
        Ok(self.write_each("DELETE FROM unpurged WHERE id = ?1", &ids)?)
    }

    /// What is forgotten, by the ids that it was shown under. Forgotten notes are `notes`.
    pub fn forgotten(&self) -> Result<Vec<String>> {
        self.strings("SELECT DISTINCT shown_id FROM forgotten ORDER BY 1", [])
    }

    /// The one of the [`forgotten`](Self::forgotten) with this id, or with an id that starts so.
    pub fn resolve_forgotten(&self, id: &str) -> Result<Option<String>> {
        let id = id.trim();
        for test in ["lower(id) = lower(?1)", "instr(lower(id), lower(?1)) = 1 AND ?1 != ''"] {
            let sql = format!(
                "SELECT DISTINCT shown_id FROM forgotten
                 WHERE shown_id = ?1 OR (agent != 'note' AND {test}) LIMIT 5"
            );
            let mut ids = self.strings(&sql, [id])?;
            if ids.len() > 1 {
                return Err(Error::AmbiguousId { prefix: id.to_owned(), ids });
            }
            if !ids.is_empty() {
                return Ok(ids.pop());
            }
        }
        Ok(None)
    }

    /// Lifts the tombstones of some of the [`forgotten`](Self::forgotten), and reads again what the
    /// agents still have of them.
    pub fn unforget(&mut self, shown_ids: &[String]) -> Result<()> {
        let _lock = self.lock()?;
        let write = self.archive.begin()?;
        for id in shown_ids {
            write.execute(
                "INSERT OR IGNORE INTO unforgotten SELECT id, agent FROM forgotten WHERE shown_id = ?1",
                [id],
            )?;
            write.execute("DELETE FROM forgotten WHERE shown_id = ?1", [id])?;
        }
        self.archive.distrust_sources()?;
        write.commit()?;
        self.catch_up_locked(None).map(drop)
    }

    /// What the ids name, or without ids everything; and the ids that are forgotten already.
    fn candidates(&self, selection: &Selection) -> Result<(Vec<Summary>, Vec<String>)> {
        let (mut found, mut gone) = (Vec::new(), Vec::new());
        if selection.ids.is_empty() && (selection.project.is_some() || selection.until.is_some()) {
            found = [self.list(&Filter::default(), usize::MAX)?, self.hidden()?].concat();
        }
        for id in &selection.ids {
            // Repeating a command must not take another conversation whose id starts the same.
            let forgotten = self.resolve_forgotten(id).ok().flatten();
            match (self.resolve_among(id, |_| true), forgotten) {
                (Err(Error::UnknownId(_)), Some(forgotten)) => gone.push(forgotten),
                (Ok(other), Some(forgotten)) if forgotten == *id && other.id != *id => {
                    gone.push(forgotten);
                }
                (Ok(one), _) if found.contains(&one) => {}
                (one, _) => found.push(one?),
            }
        }
        Ok((found, gone))
    }

    fn strings(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<Vec<String>> {
        let mut select = self.archive.db.prepare(sql)?;
        Ok(select.query_map(parameters, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub(super) fn write_each(&self, sql: &str, values: &[String]) -> Result<()> {
        let write = self.archive.begin()?;
        for value in values {
            write.prepare_cached(sql)?.execute([value])?;
        }
        Ok(write.commit()?)
    }
}

/// A project to forget: never more than the folder that was named, even inside a repository.
struct Scope<'a> {
    project: Project,
    /// As `exclude` would read the same words.
    tree: Exclusions,
    excluded: &'a Exclusions,
}

impl<'a> Scope<'a> {
    fn new(memory: &'a Memory, text: &str, current_dir: &Utf8Path) -> Self {
        let project = Project::named(text, current_dir);
        let entry = match project.is_repository() {
            true => crate::absolute(text, current_dir),
            false => project.root().to_owned(),
        };
        let tree = Exclusions::new(&[entry.into_string()], &memory.settings.data_dir);
        Self { project, tree, excluded: &memory.settings.exclusions }
    }

    fn has(&self, summary: &Summary) -> bool {
        match &summary.project {
            Some(folder) => self.has_folder(folder),
            None => self.tree.has_marked(&summary.id),
        }
    }

    /// A repository inside the project's is another project, unless it is excluded.
    fn has_folder(&self, folder: &str) -> bool {
        self.tree.covers(folder) && (self.project.contains(folder) || self.excluded.covers(folder))
    }
}
