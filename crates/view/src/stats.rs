//! Conversations, prompts, tokens and cost, added up.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use trajectory_format::{Agent, ModelCall, Usage};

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
    /// By project, the most prompts first.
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
    /// Dialogues, not sub-agents, memories or plans.
    pub conversations: u32,
    /// Those that were not reverted. One that a fork shares with its origin counts once.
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

/// What one conversation adds to the [`Stats`].
#[derive(Clone, Debug, Default)]
pub struct Activity {
    /// Who held it.
    pub agent: Agent,
    /// The root of its project.
    pub project: Option<String>,
    /// When it last changed, which stands in for the time of a call that has none.
    pub updated: Option<Timestamp>,
    /// The time of each of its own prompts that stands.
    pub prompts: Vec<Option<Timestamp>>,
    /// Its requests to a model, and its sub-agents'.
    pub calls: Vec<ModelCall>,
    /// Whether no agent's file or store holds it any more.
    pub is_only_in_eddy: bool,
}

/// Adds up conversations into [`Stats`].
#[derive(Debug)]
pub struct Counter {
    zone: TimeZone,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
    total: Totals,
    only_in_eddy: u32,
    seen_calls: HashSet<String>,
    months: Tally,
    projects: Tally,
    agents: Tally,
    models: Tally,
}

impl Counter {
    /// Counts the prompts and calls from `since` to `until`, with months as in `zone`.
    pub fn new(zone: TimeZone, since: Option<Timestamp>, until: Option<Timestamp>) -> Self {
        let (total, only_in_eddy, seen_calls, months, projects, agents, models) =
            Default::default();
        Self {
            zone,
            since,
            until,
            total,
            only_in_eddy,
            seen_calls,
            months,
            projects,
            agents,
            models,
        }
    }

    /// Whether all times from `first` to `last` count, and in the same month.
    pub fn counts_alike(&self, first: Option<Timestamp>, last: Option<Timestamp>) -> bool {
        self.month(first) == self.month(last) && self.counts(first) && self.counts(last)
    }

    /// Adds a conversation. A call that several share goes to the first, so add the oldest first.
    pub fn add(&mut self, activity: Activity) {
        self.total.conversations += 1;
        self.only_in_eddy += u32::from(activity.is_only_in_eddy);
        let number = self.total.conversations;
        let mut own = Totals::default();
        for time in activity.prompts {
            if self.counts(time) {
                own.prompts += 1;
                self.months.entry(self.month(time), number).prompts += 1;
            }
        }
        for call in activity.calls {
            let time = call.at.or(activity.updated);
            if !self.counts(time) {
                continue;
            }
            let is_new = call.id.is_none_or(|id| self.seen_calls.insert(id));
            if is_new {
                let month = self.months.entry(self.month(time), number);
                for totals in [&mut own, month, self.models.entry(call.model, number)] {
                    totals.calls += 1;
                    totals.usage += call.usage;
                }
            }
        }
        if own.prompts == 0 && own.calls == 0 {
            self.months.entry(self.month(activity.updated), number);
        }
        for totals in [
            &mut self.total,
            self.projects.entry(activity.project, number),
            self.agents.entry(Some(activity.agent.to_string()), number),
        ] {
            totals.prompts += own.prompts;
            totals.calls += own.calls;
            totals.usage += own.usage;
        }
    }

    /// The sums.
    pub fn finish(self) -> Stats {
        Stats {
            total: self.total,
            only_in_eddy: self.only_in_eddy,
            months: self.months.groups(|_| 0),
            projects: self.projects.groups(|totals| totals.prompts),
            agents: self.agents.groups(|totals| totals.prompts),
            models: self.models.groups(|totals| totals.calls),
        }
    }

    fn counts(&self, time: Option<Timestamp>) -> bool {
        self.since.is_none_or(|since| time >= Some(since))
            && self.until.is_none_or(|until| time <= Some(until))
    }

    fn month(&self, time: Option<Timestamp>) -> Option<String> {
        time.map(|time| self.zone.to_datetime(time).strftime("%Y-%m").to_string())
    }
}

/// Sums by name, each with the number of the last conversation that added to it.
#[derive(Debug, Default)]
struct Tally(BTreeMap<Option<String>, (Totals, Option<u32>)>);

impl Tally {
    /// The sums under `name`, which now count this conversation.
    fn entry(&mut self, name: Option<String>, conversation: u32) -> &mut Totals {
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
