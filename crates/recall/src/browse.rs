//! Lists, finds and loads conversations.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use camino::Utf8Path;
use eddy_redact::Redactor;
use trajectory_format::{Conversation, Form, Kind, ModelCall, Step};

use crate::error::{Error, Result};
use crate::filter::Sieve;
use crate::{Action, Filter, Key, Memory, Summary, project};

/// How many of the ids that share a prefix an error names.
const NAMED_IDS: usize = 5;

impl Memory {
    /// Up to `limit` conversations, newest first.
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
        let mut sieve = Sieve::new(filter, &self.settings.exclusions);
        let mut found = Vec::new();
        self.archive.each_summary(|summary| {
            if found.len() < limit && sieve.passes(&summary) && wanted(&summary)? {
                found.push(summary);
            }
            Ok(if found.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(found)
    }

    /// How many dialogues are archived, hidden ones included.
    pub fn dialogues(&self) -> Result<u32> {
        self.archive.count_of(Form::Dialogue)
    }

    /// The archived conversations that `exclude` hides.
    pub fn hidden(&self) -> Result<Vec<Summary>> {
        let all = Filter::default();
        let mut sieve = Sieve::new(&all, &self.settings.exclusions);
        let mut hidden = Vec::new();
        if self.settings.exclusions.is_empty() {
            return Ok(hidden);
        }
        self.archive.each_summary(|summary| {
            hidden.extend((!sieve.passes(&summary)).then_some(summary));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(hidden)
    }

    /// The conversation with this id, or the only one with an id that starts so.
    pub fn resolve(&self, id: &str) -> Result<Summary> {
        let all = Filter::default();
        let mut sieve = Sieve::new(&all, &self.settings.exclusions);
        self.resolve_among(id, |summary| sieve.passes(summary))
    }

    pub(crate) fn resolve_among(
        &self,
        id: &str,
        mut eligible: impl FnMut(&Summary) -> bool,
    ) -> Result<Summary> {
        let id = id.trim();
        let mut ids = self.archive.ids_starting(id)?;
        if ids.is_empty() {
            ids = self.archive.ids_starting(&id.to_lowercase())?;
        }
        // A whole id beats a prefix, and the id that is shown beats one that is not.
        let mut by_closeness: BTreeMap<u8, Vec<Summary>> = BTreeMap::new();
        for (found, key) in ids {
            if let Some(summary) = self.archive.summary(key)?.filter(&mut eligible) {
                let closeness =
                    2 * u8::from(found.len() != id.len()) + u8::from(found != summary.id);
                let rivals = by_closeness.entry(closeness).or_default();
                if rivals.len() < NAMED_IDS && !rivals.contains(&summary) {
                    rivals.push(summary);
                }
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
        self.archive.summary(key)
    }

    /// The id as it is shown: the shortest start, of 8 characters or more, that names only this one.
    pub fn short_id(&self, summary: &Summary) -> Result<String> {
        self.archive.short_id(summary)
    }

    /// A whole conversation. A step's number is its place in `steps`, counted from 0.
    pub fn load(&self, summary: &Summary) -> Result<Conversation> {
        let stored =
            self.archive.load(summary.key)?.ok_or_else(|| Error::UnknownId(summary.id.clone()))?;
        Ok(Conversation { project: summary.project.clone(), ..stored })
    }

    /// The steps with these numbers, where they exist, without loading the rest.
    pub fn steps(
        &self,
        summary: &Summary,
        numbers: impl IntoIterator<Item = u32>,
    ) -> Result<Vec<(u32, Step)>> {
        self.archive
            .steps(summary.key, numbers.into_iter().filter(|&number| number < summary.steps))
    }

    /// A conversation's requests to models, without loading its steps.
    pub fn calls(&self, summary: &Summary) -> Result<Vec<ModelCall>> {
        Ok(self.archive.head(summary.key)?.unwrap_or_default().calls)
    }

    /// A conversation's commands or edits, in order, without loading its steps.
    pub fn actions(&self, summary: &Summary, kind: Kind) -> Result<Vec<Action>> {
        self.archive.actions_of(summary.key, kind)
    }
}

/// Reads one file, redacted, without archiving it.
pub fn read_file(path: &Utf8Path, redactor: &Redactor) -> Result<Conversation> {
    let unreadable =
        |reason: &str| Error::Unreadable { path: path.to_owned(), reason: reason.to_owned() };
    let filter: &(dyn Fn(&str) -> std::borrow::Cow<'_, str> + Sync) = &|text| redactor.redact(text);
    let read = eddy_agent_logs::Reader::new(trajectory_format::Options::default().filter(filter))
        .read_any(path);
    let record =
        crate::admit::admit(read.map_err(|failure| unreadable(failure.reason()))?, redactor);
    let conversation = record.into_inner().0;
    Ok(Conversation {
        project: project::recorded_or_inferred(&conversation).map(str::to_owned),
        ..conversation
    })
}
