//! Lists, finds and loads conversations. The user's patterns run over all text on its way out.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;

use eddy_redact::{Scrub, Scrubber};
use trajectory_format::{Conversation, Form, Kind, ModelCall, Step};

use crate::admit::Texts;
use crate::archive::Archive;
use crate::db::{Action, Key, Summary};
use crate::error::{Error, Result};
use crate::filter::Filter;
use crate::settings::horizon;

/// How many of the ids that share a prefix an error names.
const NAMED_IDS: usize = 5;

/// An id is never shown shorter than this.
const SHORT_ID_CHARS: usize = 8;

impl Archive {
    /// Up to `limit` conversations, newest first.
    ///
    /// # Errors
    ///
    /// If the archive is damaged or cannot be read.
    pub fn list(&self, filter: &Filter, limit: usize) -> Result<Vec<Summary>> {
        self.list_where(filter, limit, |_| Ok(true))
    }

    /// Like [`list`](Self::list), with a further test.
    pub fn list_where(
        &self,
        filter: &Filter,
        limit: usize,
        mut wanted: impl FnMut(&Summary) -> Result<bool>,
    ) -> Result<Vec<Summary>> {
        let mut scope = self.scope(filter);
        let found = self.select(limit, |summary| Ok(scope.passes(summary)? && wanted(summary)?))?;
        found.into_iter().map(|summary| scope.as_seen(summary)).collect()
    }

    /// Like [`list`](Self::list), for those in which the conversation or a sub-agent has a step of
    /// one of these kinds.
    pub fn list_with_kinds(
        &self,
        filter: &Filter,
        kinds: &[Kind],
        limit: usize,
    ) -> Result<Vec<Summary>> {
        let (mut scope, keys) = (self.scope(filter), self.db.with_kinds(kinds)?);
        self.select(limit.min(keys.len()), |summary| {
            Ok(keys.contains(&summary.key) && scope.passes(summary)?)
        })
    }

    /// The archived conversations that `exclude` hides.
    pub fn hidden(&self) -> Result<Vec<Summary>> {
        let all = Filter::default();
        let mut scope = self.scope(&all);
        let limit = if self.settings.exclusions.is_empty() { 0 } else { usize::MAX };
        self.select(limit, |summary| scope.is_excluded(summary))
    }

    /// How many conversations, memories and plans are archived, hidden ones included.
    pub fn count(&self) -> Result<u32> {
        self.db.count()
    }

    /// How many dialogues are archived, with hidden ones but without sub-agents.
    pub fn dialogues(&self) -> Result<u32> {
        self.db.dialogues()
    }

    /// A conversation's sub-agents and plans, oldest first, as far as they are not excluded.
    pub fn children(&self, summary: &Summary) -> Result<Vec<Summary>> {
        let all = Filter::default();
        let (mut scope, mut children) = (self.scope(&all), Vec::new());
        for child in self.db.children(summary.key)? {
            if scope.passes(&child)? {
                children.push(self.presentable(child));
            }
        }
        Ok(children)
    }

    /// The conversation that the user held, which a sub-agent's, or one of its own, belongs to.
    pub fn main_conversation(&self, mut summary: Summary) -> Result<Summary> {
        // A damaged log could make the parents form a circle.
        let mut seen = HashSet::from([summary.key]);
        while let Some(relative) = &summary.parent
            && let Some(parent) = self.summary(relative.key)?
        {
            if !seen.insert(parent.key) {
                break;
            }
            summary = parent;
        }
        Ok(summary)
    }

    /// The conversation with this id, or the only one with an id that starts so.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownId`] if there is none, and [`Error::AmbiguousId`] if there are several.
    pub fn resolve(&self, id: &str) -> Result<Summary> {
        let all = Filter::default();
        let mut scope = self.scope(&all);
        self.resolve_among(id, |summary| scope.passes(summary))
    }

    pub(crate) fn resolve_among(
        &self,
        id: &str,
        mut eligible: impl FnMut(&Summary) -> Result<bool>,
    ) -> Result<Summary> {
        let id = id.trim();
        let mut ids = self.db.ids_starting(id)?;
        if ids.is_empty() {
            ids = self.db.ids_starting(&id.to_lowercase())?;
        }
        // A whole id beats a prefix, and the id that is shown beats one that is not.
        let mut by_closeness: BTreeMap<(bool, bool), Vec<Summary>> = BTreeMap::new();
        for (found, key) in ids {
            let Some(summary) = self.summary(key)? else { continue };
            if !eligible(&summary)? {
                continue;
            }
            let is_shown = found == summary.id
                || found.strip_prefix(&summary.id).is_some_and(|time| time.starts_with('@'));
            let is_whole = found.len() == id.len()
                || found.get(id.len()..).is_some_and(|time| time.starts_with('@'));
            let rivals = by_closeness.entry((!is_whole, !is_shown)).or_default();
            if rivals.len() < NAMED_IDS && !rivals.contains(&summary) {
                rivals.push(summary);
            }
        }
        match by_closeness.into_values().next().filter(|_| !id.is_empty()) {
            None => Err(Error::UnknownId(id.to_owned())),
            Some(mut only) if only.len() == 1 => Ok(only.remove(0)),
            Some(several) => Err(Error::AmbiguousId {
                prefix: id.to_owned(),
                ids: several.into_iter().map(|summary| summary.id).collect(),
            }),
        }
    }

    /// A conversation's summary, unless it is gone. Exclusions are not applied.
    pub fn summary(&self, key: Key) -> Result<Option<Summary>> {
        Ok(self.db.summary(key)?.map(|summary| self.presentable(summary)))
    }

    /// The id as it is shown: the shortest start, of 8 characters or more, that names only this
    /// one. A slug stays whole.
    pub fn short_id(&self, summary: &Summary) -> Result<String> {
        let id = summary.id.as_str();
        // `memory-` and `plan-` tell nothing apart.
        let label = id.len() - id.trim_start_matches(|c: char| c.is_ascii_lowercase()).len();
        let least = if summary.form == Form::Dialogue { 0 } else { label + 1 + SHORT_ID_CHARS };
        let cuts = id.char_indices().map(|(at, _)| at).skip(SHORT_ID_CHARS);
        let mut cuts = cuts
            .filter(|&cut| id.len() > 3 * SHORT_ID_CHARS && cut >= least && !id.contains('@'))
            .peekable();
        let Some(&shortest) = cuts.peek() else { return Ok(id.to_owned()) };
        let mut rivals = self.db.ids_starting(&id[..shortest])?;
        rivals.retain(|(_, key)| *key != summary.key);
        let unique = cuts
            .map(|cut| &id[..cut])
            .find(|start| !rivals.iter().any(|(rival, _)| rival.starts_with(start)));
        Ok(unique.unwrap_or(id).to_owned())
    }

    /// A whole conversation. A step's number is its place in `steps`, counted from 0.
    ///
    /// # Errors
    ///
    /// If the archive is damaged or cannot be read.
    pub fn load(&self, summary: &Summary) -> Result<Conversation> {
        let mut stored =
            self.db.load(summary.key)?.ok_or_else(|| Error::UnknownId(summary.id.clone()))?;
        self.settings.redactor.apply_patterns(&mut Texts(&mut stored));
        Ok(Conversation { id: summary.id.clone(), project: summary.project.clone(), ..stored })
    }

    /// Like [`load`](Self::load), with only the steps that its heading is made from.
    pub fn beginning(&self, summary: &Summary) -> Result<Conversation> {
        let mut stored =
            self.db.head(summary.key)?.ok_or_else(|| Error::UnknownId(summary.id.clone()))?;
        stored.calls = self.db.calls(summary.key)?;
        stored.steps = self.db.first_steps(summary.key)?;
        self.settings.redactor.apply_patterns(&mut Texts(&mut stored));
        Ok(Conversation { id: summary.id.clone(), project: summary.project.clone(), ..stored })
    }

    /// A conversation without its steps and calls, under the id that its agent knows it by.
    pub fn head(&self, key: Key) -> Result<Conversation> {
        let mut head = self.stored_head(key)?;
        self.settings.redactor.apply_patterns(&mut Texts(&mut head));
        Ok(head)
    }

    /// The steps with these numbers, where they exist, without loading the rest.
    pub fn steps(
        &self,
        summary: &Summary,
        numbers: impl IntoIterator<Item = u32>,
    ) -> Result<Vec<(u32, Step)>> {
        let mut steps = self
            .db
            .steps(summary.key, numbers.into_iter().filter(|&number| number < summary.steps))?;
        for (_, step) in &mut steps {
            self.settings.redactor.apply_patterns(&mut Texts(step));
        }
        Ok(steps)
    }

    /// A conversation's steps from number `first` on, with few in memory at a time. Unlike
    /// [`each_step`](Self::each_step), it holds up no writer between two of them.
    pub fn steps_from(&self, summary: &Summary, first: u32) -> impl Iterator<Item = Result<Step>> {
        let steps = self.db.steps_from(summary.key, first);
        steps.take(summary.steps.saturating_sub(first) as usize).map(|step| {
            let mut step = step?;
            self.settings.redactor.apply_patterns(&mut Texts(&mut step));
            Ok(step)
        })
    }

    /// Visits a conversation's steps from number `first` on, with few in memory at a time.
    pub fn each_step(&self, key: Key, first: u32, mut visit: impl FnMut(u32, Step)) -> Result<()> {
        self.each_stored_step(key, first, |number, mut step| {
            self.settings.redactor.apply_patterns(&mut Texts(&mut step));
            visit(number, step);
        })
    }

    /// Like [`head`](Self::head), for an index: the user's patterns may change, so none is applied.
    pub fn stored_head(&self, key: Key) -> Result<Conversation> {
        Ok(self.db.head(key)?.unwrap_or_default())
    }

    /// Like [`each_step`](Self::each_step), for an index: no pattern is applied.
    pub fn each_stored_step(
        &self,
        key: Key,
        first: u32,
        mut visit: impl FnMut(u32, Step),
    ) -> Result<()> {
        self.db.each_step(key, first, |number, step| {
            visit(number, step);
            Ok(())
        })
    }

    /// A conversation's requests to models, without loading its steps.
    pub fn calls(&self, summary: &Summary) -> Result<Vec<ModelCall>> {
        self.db.calls(summary.key)
    }

    /// A conversation's commands or edits, in order, without loading its steps.
    pub fn actions(&self, summary: &Summary, kind: Kind) -> Result<Vec<Action>> {
        Ok(self
            .db
            .actions_of(summary.key, kind)?
            .into_iter()
            .map(|action| self.with_patterns(action))
            .collect())
    }

    /// The commands or edits of all conversations whose subject is `wanted`, in each one's order.
    /// No filter or exclusion is applied: pass each through a [`Scope`](crate::Scope).
    pub fn actions_where(
        &self,
        kind: Kind,
        wanted: impl FnMut(&str) -> bool,
    ) -> Result<Vec<Action>> {
        Ok(self
            .db
            .actions_where(kind, wanted)?
            .into_iter()
            .map(|action| self.with_patterns(action))
            .collect())
    }

    fn select(
        &self,
        limit: usize,
        mut wanted: impl FnMut(&Summary) -> Result<bool>,
    ) -> Result<Vec<Summary>> {
        let mut found = Vec::new();
        self.db.each_summary(horizon(self.now()), |summary| {
            let summary = self.presentable(summary);
            if found.len() < limit && wanted(&summary)? {
                found.push(summary);
            }
            Ok(if found.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(found)
    }

    /// The clock may have been ahead when the conversation was archived, too.
    fn presentable(&self, mut summary: Summary) -> Summary {
        let horizon = horizon(self.now());
        for time in [&mut summary.started, &mut summary.updated] {
            time.take_if(|time| *time > horizon);
        }
        self.with_patterns(summary)
    }

    pub(crate) fn with_patterns<T: Scrub>(&self, mut value: T) -> T {
        self.settings.redactor.apply_patterns(&mut value);
        value
    }
}

impl Scrub for Summary {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        let texts = [&mut self.title].into_iter().chain(&mut self.project).chain(&mut self.branch);
        texts.for_each(|text| scrubber.text(text));
    }
}

impl Scrub for Action {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        [&mut self.subject].into_iter().chain(&mut self.cwd).for_each(|text| scrubber.text(text));
    }
}
