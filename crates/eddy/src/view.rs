//! Exports and statistics of the archived conversations.

use std::collections::HashMap;
use std::slice;

use camino::Utf8Path;
use eddy_agent_logs::display_name;
use eddy_archive::{Filter, Key, StepSet, Summary};
use eddy_recall::Memory;
use eddy_view::{Activity, Counter, Export, Exported, Format, LaterSteps, Options, Stats};
use jiff::Timestamp;
use trajectory_format::{Conversation, Kind};

use crate::error::Result;
use crate::handle::Eddy;

impl Eddy {
    /// The user's time zone and the agents' names, for showing conversations.
    pub fn view_options(&self) -> Options {
        Options::new(self.zone(), display_name)
    }

    /// Writes a file for each of the conversations into `folder`, and removes the unedited files
    /// that it has of forgotten ones. With nothing to do, it makes no folder.
    ///
    /// # Errors
    ///
    /// [`Error::Export`](crate::Error::Export) if a file cannot be written, or an error of the
    /// archive. The files before that one stay.
    pub fn export(
        &self,
        memory: &Memory,
        conversations: &[Summary],
        format: Format,
        folder: &Utf8Path,
    ) -> Result<Exported> {
        let forgotten = memory.archive().forgotten_aliases()?;
        if conversations.is_empty() && !Export::holds_any(folder, format, &forgotten) {
            return Ok(Exported::default());
        }
        let options = self.view_options();
        let mut export = Export::start(folder, format, &options)?;
        let projects = memory.archive().projects(&[])?;
        for summary in conversations {
            let project = projects.root_of(summary, None);
            stream(memory, summary, |beginning, later| export.add(beginning, later, project))??;
        }
        Ok(export.finish(&forgotten)?)
    }

    /// Adds up the dialogues that pass `filter`. Of one that reaches beyond the filter's times,
    /// only the prompts and calls within them count. A sub-agent's calls count as its parent's.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn stats(&self, memory: &Memory, filter: &Filter) -> Result<Stats> {
        let archive = memory.archive();
        let all = Filter { dialogues_only: true, top_level_only: false, ..filter.clone() };
        let top_level =
            archive.list(&Filter { top_level_only: true, ..all.clone() }, usize::MAX)?;
        let dialogues = archive.list(&all, usize::MAX)?;
        let mut families = families(&top_level, &dialogues);
        let (originals, projects) = (archive.originals()?, archive.projects(&[])?);
        let mut scope = archive.scope(&all);
        let mut counter = Counter::new(self.zone(), filter.since, filter.until);
        for summary in top_level.iter().rev() {
            let steps = scope.steps(summary)?;
            // Loading a conversation is slow, and mostly all of its prompts count alike.
            let is_whole = steps.ranges() == slice::from_ref(&(0..summary.steps));
            let prompts = if is_whole && counter.counts_alike(summary.started, summary.updated) {
                vec![summary.started; summary.prompts as usize]
            } else {
                prompt_times(memory, summary, &steps)?
            };
            let mut calls = Vec::new();
            for member in families.remove(&summary.key).unwrap_or_default() {
                calls.extend(archive.calls(member)?);
            }
            // One that moved between projects counts for the project that was asked about.
            let step = filter.project.as_ref().and(steps.ranges().first()).map(|range| range.start);
            counter.add(Activity {
                agent: summary.agent.clone(),
                project: projects.root_of(summary, step).map(str::to_owned),
                updated: summary.updated,
                prompts,
                calls,
                is_only_in_eddy: !originals.contains_key(&summary.key),
            });
        }
        Ok(counter.finish())
    }
}

/// Lends a conversation to `write` with few of its steps in memory, and holds up no writer meanwhile.
///
/// # Errors
///
/// If the archive cannot be read. `write` may then have seen only the first steps.
pub fn stream<T>(
    memory: &Memory,
    summary: &Summary,
    write: impl FnOnce(&Conversation, LaterSteps<'_>) -> T,
) -> Result<T> {
    let (archive, mut failure) = (memory.archive(), None);
    let beginning = archive.beginning(summary)?;
    let later = archive.steps_from(summary, beginning.steps.len() as u32);
    let mut later = later.map_while(|step| step.map_err(|error| failure = Some(error)).ok());
    let written = write(&beginning, &mut later);
    failure.map_or(Ok(written), |error| Err(error.into()))
}

/// Groups `all` conversations under the `top_level` one that each is, or goes with.
fn families<'a>(top_level: &[Summary], all: &'a [Summary]) -> HashMap<Key, Vec<&'a Summary>> {
    let by_key: HashMap<_, _> = all.iter().map(|summary| (summary.key, summary)).collect();
    let mut families: HashMap<_, _> = top_level.iter().map(|top| (top.key, Vec::new())).collect();
    for summary in all {
        let lineage = std::iter::successors(Some(summary), |member| {
            by_key.get(&member.parent.as_ref().or(member.original())?.key).copied()
        });
        // Logs can name each other as parents, so the walk is bounded.
        let top = lineage.take(all.len()).find(|member| families.contains_key(&member.key));
        if let Some(family) = top.and_then(|top| families.get_mut(&top.key)) {
            family.push(summary);
        }
    }
    families
}

fn prompt_times(
    memory: &Memory,
    summary: &Summary,
    steps: &StepSet,
) -> Result<Vec<Option<Timestamp>>> {
    let mut times = Vec::new();
    for range in steps.ranges() {
        for step in memory.archive().steps_from(summary, range.start).take(range.len()) {
            let step = step?;
            if step.stands() && step.kind() == Kind::Prompt {
                times.push(step.at.or(summary.started));
            }
        }
    }
    Ok(times)
}
