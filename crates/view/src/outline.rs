//! What there is to show of a conversation, whatever the format.

use std::collections::BTreeSet;

use eddy_quote::one_line;
use jiff::tz::TimeZone;
use trajectory_format::{Agent, Conversation, Kind, Origin, Step};

use crate::words::{date_and_time, tokens};

/// What a view needs to know beyond the conversation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The zone in which times are shown.
    pub zone: TimeZone,
    /// What an agent is called, such as "Claude Code".
    pub agent_name: fn(&Agent) -> &str,
}

impl Options {
    /// Options with this zone and these names.
    pub fn new(zone: TimeZone, agent_name: fn(&Agent) -> &str) -> Self {
        Self { zone, agent_name }
    }
}

/// What stands above a conversation's steps, without control characters.
pub(crate) struct Outline<'a> {
    pub title: String,
    /// Each after its label.
    pub facts: Vec<(&'static str, String)>,
    agent: String,
    zone: &'a TimeZone,
    /// Whether the last step was one of the agent's turn.
    is_agents_turn: bool,
}

/// The heading of a prompt, or of all that happened between two.
pub(crate) struct Heading {
    pub is_prompt: bool,
    pub speaker: String,
    pub time: Option<String>,
}

impl<'a> Outline<'a> {
    pub fn of(conversation: &Conversation, options: &'a Options) -> Self {
        let (agent, zone) = (one_line((options.agent_name)(&conversation.agent)), &options.zone);
        let (title, facts) = (title(conversation), facts(conversation, agent.clone(), zone));
        Self { title, facts, agent, zone, is_agents_turn: false }
    }

    /// Takes each step in order, and gives the heading that goes above it.
    pub fn turn_at(&mut self, step: &Step) -> Option<Heading> {
        let is_prompt = step.kind() == Kind::Prompt;
        let goes_on = self.is_agents_turn && !is_prompt;
        self.is_agents_turn = !is_prompt;
        let speaker = match step.origin {
            _ if goes_on => return None,
            _ if !is_prompt => &self.agent,
            Origin::Typed => "You",
            _ => "Prompt",
        };
        let time = step.at.filter(|_| is_prompt).map(|at| date_and_time(at, self.zone));
        Some(Heading { is_prompt, speaker: speaker.to_owned(), time })
    }
}

fn facts(
    conversation: &Conversation,
    agent: String,
    zone: &TimeZone,
) -> Vec<(&'static str, String)> {
    let models: BTreeSet<_> =
        conversation.calls.iter().filter_map(|call| call.model.as_deref()).collect();
    let facts = [
        ("Agent", Some(agent)),
        ("Project", conversation.project.clone()),
        ("Branch", conversation.branch.clone()),
        ("Started", conversation.started.map(|time| date_and_time(time, zone))),
        ("Models", Some(Vec::from_iter(models).join(", "))),
        ("Tokens", Some(tokens(conversation.usage()))),
        ("Started by", conversation.parent.as_ref().map(|link| link.id.clone())),
        ("Forked from", conversation.forked_from.as_ref().map(|link| link.id.clone())),
        ("Id", Some(conversation.id.clone())),
    ];
    let facts = facts.into_iter().filter_map(|(label, value)| Some((label, one_line(&value?))));
    facts.filter(|(_, value)| !value.is_empty()).collect()
}

fn title(conversation: &Conversation) -> String {
    Some(eddy_quote::line(&conversation.heading(), 200))
        .filter(|title| !title.is_empty())
        .unwrap_or_else(|| "Untitled".to_owned())
}
