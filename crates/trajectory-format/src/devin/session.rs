//! A session of either store as a conversation.

use serde_json::Value;

use super::forest::Message;
use super::messages;
use crate::builder::{Builder, cost};
use crate::json::{arguments, field, list, timestamp};
use crate::text::filled;
use crate::{Agent, Body, Conversation, Error, ModelCall, Options, Reading, Usage, path_from_uri};

/// `facts` has the columns of the table `sessions`. `states` are the calls as the editor saw them.
pub(super) fn read(
    mut builder: Builder,
    facts: &Value,
    messages: Vec<Message>,
    states: Vec<Value>,
    options: &Options,
) -> Result<Reading, Error> {
    let folders = arguments(facts["workspace_dirs"].clone());
    let folders =
        list(&folders).iter().map(|it| it.as_str().unwrap_or(field(it, &["path", "uri"])));
    builder.head = Conversation {
        id: field(facts, &["id"]).to_owned(),
        agent: Agent::DEVIN,
        project: filled(path_from_uri(field(facts, &["working_directory"]))),
        folders: folders.map(path_from_uri).collect(),
        // A slug can be drawn again after its session was deleted.
        incarnation: timestamp(&facts["created_at"]),
        started: timestamp(&facts["created_at"]),
        updated: timestamp(&facts["last_activity_at"]),
        ..builder.head
    };
    messages::fill(&mut builder, messages, states, options);
    builder.head.calls.extend(charge(facts));
    finish(builder, field(facts, &["title"]), options)
}

/// Finishes a conversation that Devin has given this title.
pub(super) fn finish(builder: Builder, title: &str, options: &Options) -> Result<Reading, Error> {
    let mut reading = builder.finish(options)?;
    if let Some(conversation) = &mut reading.conversation {
        conversation.title =
            filled(title.trim().into()).filter(|title| !is_risky_cut(title, conversation, options));
    }
    Ok(reading)
}

/// What a session cost. Devin records only the total, so it is an entry of its own.
fn charge(facts: &Value) -> Option<ModelCall> {
    let totals = arguments(facts["metadata"].clone());
    let [credits, acu] =
        ["total_credit_cost", "total_acu_cost"].map(|key| totals[key].as_f64().map_or(0.0, cost));
    (credits > 0.0 || acu > 0.0).then(|| ModelCall {
        id: None,
        at: timestamp(&facts["created_at"]),
        model: filled(field(facts, &["model"]).to_owned()),
        usage: Usage { credits, acu, ..Usage::default() },
    })
}

/// Whether Devin cut the title from a prompt that the filter changes. The stump of a secret that
/// is left in it could no longer be recognised.
fn is_risky_cut(title: &str, conversation: &Conversation, options: &Options) -> bool {
    let stem = title.trim_end_matches(['.', '…']);
    let letters = |text| str::chars(text).filter(|c| !c.is_whitespace());
    let prompts = conversation.steps.iter().filter_map(|step| match &step.body {
        Body::Prompt { text } => Some(text),
        _ => None,
    });
    prompts.enumerate().any(|(number, prompt)| {
        let marked_as_cut = number == 0 && (title.ends_with("...") || title.ends_with('…'));
        let is_cut = marked_as_cut || letters(stem).zip(letters(prompt)).all(|(a, b)| a == b);
        is_cut && options.apply(prompt) != *prompt
    })
}
