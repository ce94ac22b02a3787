//! Removes conversations and notes for good, and lets them come back.

use std::collections::{BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{Fidelity, Source};
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::{ForeignPath, Kind};

use crate::archive::{Archive, Lock};
use crate::db::{Key, Summary, Tombstone, Tombstones};
use crate::error::{Error, Result};
use crate::exclusion::Exclusions;
use crate::filter::Filter;
use crate::project::Project;
use crate::projects::as_path;
use crate::settings::Settings;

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
    /// Their plans, sub-agents and imported copies.
    pub attached: Vec<Summary>,
    /// Their forks, which stay, and so does what those took over.
    pub forks: Vec<Summary>,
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
        self.conversations.is_empty() && self.attached.is_empty() && self.notes == 0
    }
}

impl Archive {
    /// Works out what [`forget`](Self::forget) would remove, also among what `exclude` hides.
    pub fn plan_forgetting(
        &self,
        selection: &Selection,
        current_dir: &Utf8Path,
    ) -> Result<Forgetting> {
        let project = selection
            .project
            .as_deref()
            .map(|text| self.project_to_forget(text, current_dir))
            .transpose()?;
        // What has no believable time is not kept by that.
        let in_time = |time: Option<Timestamp>| {
            selection.until.is_none_or(|until| time.is_none_or(|time| time <= until))
        };
        let (candidates, already_forgotten) = self.candidates(selection)?;
        let (names, mut tombstones) = (self.db.names()?, Vec::new());
        let mut chosen = Vec::new();
        for summary in candidates {
            if in_time(summary.updated)
                && project.as_ref().map_or(Ok(true), |project| self.worked_in(&summary, project))?
            {
                let own = names.get(&summary.key).into_iter().flat_map(|names| names.own.clone());
                tombstones.extend(own.map(|id| Tombstone::new(id, &summary.id)));
                chosen.push(summary);
            }
        }
        if let Some(project) = project.filter(|_| selection.ids.is_empty()) {
            let ours = self.db.notes()?.into_iter().filter(|stored| {
                stored.folder.is_some_and(|folder| project.folders.contains(&folder))
            });
            tombstones.extend(
                ours.map(|stored| stored.note.at)
                    .filter(|at| in_time(Some(*at)))
                    .map(Tombstone::of_note),
            );
        }
        Ok(Forgetting { already_forgotten, ..self.plan(tombstones, &chosen)? })
    }

    /// What `tombstones` would remove here. The conversations of `order` are listed first.
    pub(crate) fn plan(
        &self,
        mut tombstones: Vec<Tombstone>,
        order: &[Summary],
    ) -> Result<Forgetting> {
        let mut all: Tombstones = tombstones.iter().cloned().collect();
        let condemned = self.db.condemned(&mut all)?;
        let mut keys: BTreeSet<_> = condemned.keys().copied().collect();
        let mut going: Vec<_> =
            order.iter().filter(|summary| keys.remove(&summary.key)).cloned().collect();
        for key in keys {
            going.extend(self.summary(key)?);
        }
        let (mut surviving, mut originals, mut forks) =
            (self.originals()?, BTreeSet::new(), Vec::new());
        for summary in &going {
            originals.extend(surviving.remove(&summary.key).into_iter().flatten());
            let staying = self
                .db
                .offshoots(summary.key)?
                .into_iter()
                .filter(|fork| fork.inherited > 0 && !condemned.contains_key(&fork.key));
            forks.extend(staying.map(|fork| self.with_patterns(fork)));
        }
        let (attached, conversations): (Vec<_>, Vec<_>) = going.into_iter().partition(|summary| {
            summary
                .parent
                .iter()
                .chain(&summary.copy_of)
                .any(|owner| condemned.contains_key(&owner.key))
        });
        // They get their owner's shown id, so that one undo brings all back.
        tombstones.retain(|stone| {
            !attached.iter().any(|summary| summary.id == stone.shown_id) || order.is_empty()
        });
        let notes =
            self.db.notes()?.into_iter().filter(|stored| all.has_note(stored.note.at)).count();
        let originals = originals.into_iter().collect();
        Ok(Forgetting {
            conversations,
            attached,
            forks,
            already_forgotten: Vec::new(),
            notes,
            originals,
            tombstones,
        })
    }

    /// Writes the tombstones and deletes what they stand for, in one write. Then it clears the
    /// text from the archive's file; the next catch-up finishes that after a kill. The index learns
    /// of it from [`removals_since`](Self::removals_since), and other files from
    /// [`purge_forgotten`](Self::purge_forgotten).
    pub fn forget(&self, _: &Lock, plan: &Forgetting) -> Result<()> {
        let mut writer = self.writer()?;
        writer.forget(&plan.tombstones)?;
        writer.commit()?;
        self.finish_removal()
    }

    /// Hands `purge` the forgotten ids that files outside the archive may still hold, if there are
    /// any. They are handed over again until it succeeds.
    pub fn purge_forgotten<E: From<Error>>(
        &self,
        purge: impl FnOnce(&[String]) -> Result<(), E>,
    ) -> Result<(), E> {
        let ids = self.db.unpurged()?;
        if ids.is_empty() {
            return Ok(());
        }
        purge(&ids)?;
        Ok(self.db.mark_purged(&ids)?)
    }

    /// What is forgotten, by the ids that it was shown under. Forgotten notes are `notes`.
    pub fn forgotten(&self) -> Result<Vec<String>> {
        self.db.forgotten()
    }

    /// Every id of the forgotten conversations and of what went with them, unless an archived
    /// conversation is now shown under it.
    pub fn forgotten_aliases(&self) -> Result<Vec<String>> {
        self.db.forgotten_aliases()
    }

    /// Whether this very id or alias has a tombstone.
    pub fn is_forgotten(&self, id: &str) -> Result<bool> {
        self.db.is_forgotten(id)
    }

    /// The one of the [`forgotten`](Self::forgotten) with this id, or with an id that starts so.
    pub fn resolve_forgotten(&self, id: &str) -> Result<Option<String>> {
        self.db.resolve_forgotten(id.trim())
    }

    /// Lifts the tombstones of some of the [`forgotten`](Self::forgotten). The next catch-up reads
    /// what the agents still have of them.
    pub fn unforget(&self, _: &Lock, shown_ids: &[String]) -> Result<()> {
        self.db.lift(shown_ids)
    }

    /// The agents' own files and stores that still hold each conversation. One that is missing here
    /// exists only in eddy.
    pub fn originals(&self) -> Result<HashMap<Key, Vec<Utf8PathBuf>>> {
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        for location in
            self.settings.locations.iter().filter(|own| own.format.fidelity != Fidelity::Spool)
        {
            let store = Source::file(location, &location.path);
            // A store that cannot be listed may hold anything.
            let sessions = store.is_store().then(|| store.sessions().ok()).flatten();
            let sessions: Option<HashSet<_>> =
                sessions.map(|all| all.into_iter().map(|own| own.id.session).collect());
            for (key, path, session) in self.db.archived_sources(location)? {
                let path = Utf8PathBuf::from(path);
                if path.exists()
                    && sessions.as_ref().is_none_or(|sessions| sessions.contains(&session))
                {
                    found.entry(key).or_default().push(path);
                }
            }
        }
        Ok(found)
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
            match (self.resolve_among(id, |_| Ok(true)), forgotten) {
                (Err(Error::UnknownId(_)), Some(forgotten)) => gone.push(forgotten),
                (Ok(other), Some(forgotten)) if forgotten == *id && other.id != *id => {
                    gone.push(forgotten)
                }
                (Ok(one), _) if found.contains(&one) => {}
                (one, _) => found.push(one?),
            }
        }
        Ok((found, gone))
    }

    /// Never more than the folder that was named, even inside a repository. Another repository
    /// inside a repository is another project, unless it is excluded.
    fn project_to_forget(&self, text: &str, current_dir: &Utf8Path) -> Result<Project> {
        let mut named = self.project_named(text, current_dir)?;
        let Some(path) = as_path(text, current_dir).filter(|_| named.is_repository()) else {
            return Ok(named);
        };
        let projects = self.projects(&[path.as_str()])?;
        let below = projects.below(path.as_str());
        if projects.locate(path.as_str()) != ForeignPath::new(named.root().as_str())
            || named.checkout() != named.root()
        {
            named.folders.retain(|folder| below.folders.contains(folder));
            return Ok(named.renamed(path.as_str()));
        }
        named.folders.extend(
            self.excluded_folders()?.into_iter().filter(|folder| below.folders.contains(folder)),
        );
        Ok(named)
    }

    /// Whether a conversation was held in a project, talked or edited there, or is hidden for its sake.
    fn worked_in(&self, summary: &Summary, project: &Project) -> Result<bool> {
        if summary.spans.main.is_some_and(|main| project.folders.contains(&main)) {
            return Ok(true);
        }
        let Settings { data_dir, home, exclusions, .. } = &self.settings;
        if exclusions.covers(project.root().as_str()) {
            let only = Exclusions::new(&[project.root().to_string()], data_dir, home);
            if only.marked_path(&summary.id).is_some()
                || self.db.visits(summary.key)?.lines().any(|path| only.names(path))
            {
                return Ok(true);
            }
        }
        for range in project.ranges(&summary.spans, summary.steps) {
            for step in self.db.steps_from(summary.key, range.start).take(range.len()) {
                if matches!(step?.kind(), Kind::Prompt | Kind::Edit) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
