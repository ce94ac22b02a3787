//! What there is to show of a conversation, whatever the format.

use std::collections::BTreeSet;

use eddy_quote::one_line;
use jiff::tz::TimeZone;
use trajectory_format::{Agent, Conversation, Kind, Origin};

use crate::entry::Entry;
use crate::words::date_and_time;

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

/// A conversation without control characters, in turns.
pub(crate) struct Outline<'a> {
    pub title: String,
    /// Each after its label.
    pub facts: Vec<(&'static str, String)>,
    pub turns: Vec<Turn<'a>>,
}

/// A prompt, or all that happened between two.
pub(crate) struct Turn<'a> {
    pub is_prompt: bool,
    pub speaker: String,
    pub time: Option<String>,
    pub entries: Vec<Entry<'a>>,
}

impl<'a> Outline<'a> {
    pub fn of(conversation: &'a Conversation, options: &Options) -> Self {
        let agent = one_line((options.agent_name)(&conversation.agent));
        let mut turns: Vec<Turn<'_>> = Vec::new();
        for (number, step) in conversation.steps.iter().enumerate() {
            let (is_prompt, entry) = (step.kind() == Kind::Prompt, Entry::of(number, step));
            let speaker = match step.origin {
                _ if !is_prompt => &agent,
                Origin::Typed => "You",
                _ => "Prompt",
            };
            match turns.last_mut() {
                Some(turn) if !turn.is_prompt && !is_prompt => turn.entries.push(entry),
                _ => turns.push(Turn {
                    is_prompt,
                    speaker: speaker.to_owned(),
                    time: step.at.filter(|_| is_prompt).map(|at| date_and_time(at, &options.zone)),
                    entries: vec![entry],
                }),
            }
        }
        Self { title: title(conversation), facts: facts(conversation, agent, &options.zone), turns }
    }
}

fn facts(
    conversation: &Conversation,
    agent: String,
    zone: &TimeZone,
) -> Vec<(&'static str, String)> {
    let models: BTreeSet<_> =
        conversation.calls.iter().filter_map(|call| call.model.as_deref()).collect();
    let usage = conversation.usage();
    let tokens = (usage.input_tokens > 0 || usage.output_tokens > 0)
        .then(|| format!("{} in, {} out", usage.input_tokens, usage.output_tokens));
    let facts = [
        ("Agent", Some(agent)),
        ("Project", conversation.project.clone()),
        ("Branch", conversation.branch.clone()),
        ("Started", conversation.started.map(|time| date_and_time(time, zone))),
        ("Models", Some(Vec::from_iter(models).join(", "))),
        ("Tokens", tokens),
        ("Started by", conversation.parent.as_ref().map(|link| link.id.clone())),
        ("Forked from", conversation.forked_from.as_ref().map(|link| link.id.clone())),
        ("Id", Some(conversation.id.clone())),
    ];
    let facts = facts.into_iter().filter_map(|(label, value)| Some((label, one_line(&value?))));
    facts.filter(|(_, value)| !value.is_empty()).collect()
}

pub(crate) fn title(conversation: &Conversation) -> String {
    Some(eddy_quote::line(&conversation.heading(), 200))
        .filter(|title| !title.is_empty())
        .unwrap_or_else(|| "Untitled".to_owned())
}
