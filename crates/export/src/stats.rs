//! Conversations, prompts, tokens and cost, added up.

use std::collections::{BTreeMap, HashSet};

use eddy_recall::{Filter, Key, Kind, Memory, Result, Summary};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use trajectory_format::Usage;

/// The sums of some conversations.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Of them all.
    #[serde(flatten)]
    pub total: Totals,
    /// How many the agents no longer have in any file or store.
    pub only_in_eddy: u32,
    /// By the month of each prompt and call, in order. A conversation counts in each of its months.
    pub months: Vec<Group>,
    /// By folder, the most prompts first.
    pub projects: Vec<Group>,
    /// By agent, the most prompts first.
    pub agents: Vec<Group>,
    /// By the model of each call, the most calls first. No prompt belongs to a model.
    pub models: Vec<Group>,
}

/// What is added up.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// Dialogues, not memories or plans.
    pub conversations: u32,
    /// Those that were not reverted.
    pub prompts: u32,
    /// Requests to a model. One that several conversations share counts once.
    pub calls: u32,
    /// Tokens, and the cost that the sources record.
    pub usage: Usage,
}

/// The sums of one month, project, agent or model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// `None` where the sources do not say.
    pub name: Option<String>,
    /// Its sums.
    #[serde(flatten)]
    pub totals: Totals,
}

impl Stats {
    /// Adds up what passes `filter`, with months as in `zone`. Of a conversation that reaches
    /// beyond the filter's times, only the prompts and calls within them count.
    pub fn of(memory: &Memory, filter: &Filter, zone: &TimeZone) -> Result<Self> {
        let conversations =
            memory.list(&Filter { dialogues_only: true, ..filter.clone() }, usize::MAX)?;
        let originals = memory.originals()?;
        let month = |time: Option<Timestamp>| {
            time.map(|time| zone.to_datetime(time).strftime("%Y-%m").to_string())
        };
        let in_time = |time: Option<Timestamp>| {
            filter.since.is_none_or(|since| time >= Some(since))
                && filter.until.is_none_or(|until| time <= Some(until))
        };

        let [mut all, mut months, mut projects, mut agents, mut models] = <[Tally; 5]>::default();
        let mut seen_calls = HashSet::new();
        // Oldest first, so that a shared call goes to the conversation that made it.
        for summary in conversations.iter().rev() {
            let Summary { key, started, updated, .. } = *summary;
            let mut own = Totals::default();
            let is_whole = month(started) == month(updated) && in_time(started) && in_time(updated);
            let prompt_times = match is_whole {
                true => vec![started; summary.prompts as usize],
                false => prompt_times(memory, summary)?,
            };
            for time in prompt_times.into_iter().filter(|&time| in_time(time)) {
                own.prompts += 1;
                months.entry(month(time), key).prompts += 1;
            }
            for call in memory.calls(summary)? {
                let time = call.at.or(updated);
                if in_time(time) && call.id.is_none_or(|id| seen_calls.insert(id)) {
                    for totals in
                        [&mut own, months.entry(month(time), key), models.entry(call.model, key)]
                    {
                        totals.calls += 1;
                        totals.usage += call.usage;
                    }
                }
            }
            if own.prompts == 0 && own.calls == 0 {
                months.entry(month(updated), key);
            }
            for totals in [
                all.entry(None, key),
                projects.entry(summary.project.clone(), key),
                agents.entry(Some(summary.agent.to_string()), key),
            ] {
                totals.prompts += own.prompts;
                totals.calls += own.calls;
                totals.usage += own.usage;
            }
        }
        let orphans = conversations.iter().filter(|summary| !originals.contains_key(&summary.key));
        Ok(Self {
            total: all.groups(|_| 0).pop().map(|group| group.totals).unwrap_or_default(),
            only_in_eddy: orphans.count() as u32,
            months: months.groups(|_| 0),
            projects: projects.groups(|totals| totals.prompts),
            agents: agents.groups(|totals| totals.prompts),
            models: models.groups(|totals| totals.calls),
        })
    }
}

fn prompt_times(memory: &Memory, summary: &Summary) -> Result<Vec<Option<Timestamp>>> {
    let steps = memory.load(summary)?.steps;
    let prompts = steps.iter().filter(|step| step.stands() && step.kind() == Kind::Prompt);
    Ok(prompts.map(|step| step.at.or(summary.started)).collect())
}

/// Sums by name, each with the last conversation that added to it.
#[derive(Default)]
struct Tally(BTreeMap<Option<String>, (Totals, Option<Key>)>);

impl Tally {
    /// The sums under `name`, which now count this conversation.
    fn entry(&mut self, name: Option<String>, conversation: Key) -> &mut Totals {
        let (totals, last) = self.0.entry(name).or_default();
        totals.conversations += u32::from(last.replace(conversation) != Some(conversation));
        totals
    }

    /// The heaviest first, and then by name.
    fn groups(self, weight: impl Fn(&Totals) -> u32) -> Vec<Group> {
        let mut groups: Vec<_> =
            self.0.into_iter().map(|(name, (totals, _))| Group { name, totals }).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(weight(&group.totals)));
        groups
    }
}
