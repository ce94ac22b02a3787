//! Messages as steps, with each tool call joined to its result.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::acp;
use super::calls::Calls;
use super::forest::{Message, Position, is_hand_off, is_typed};
use super::tools::{self, Call, Outcome};
use crate::builder::{self, Builder, Meta, Tally};
use crate::text::{filled, join, take, take_items, take_value};
use crate::{Actor, Body, ModelCall, Options, Status, Step, Usage, json};

/// What Devin notes when the user stops a turn.
const INTERRUPTED: &str = "[Response interrupted by user]";

/// Adds the steps and model calls of `messages` to `builder`. `states` are the session's calls as
/// the editor saw them.
pub(super) fn fill(
    builder: &mut Builder,
    mut messages: Vec<Message>,
    states: Vec<Value>,
    options: &Options,
) {
    for message in &messages {
        count(&message.json, &mut builder.tally);
    }
    let mut results = take_results(&mut messages);
    let (states, mut strays) = sort_states(states, &messages);
    let last_prompt = messages.iter().rposition(|it| is_typed(&it.json) && it.place.depth == 0);
    let last_stop = messages.iter().rposition(|it| it.json["content"] == INTERRUPTED);
    let standing_summaries: HashSet<_> = (messages.iter())
        .filter(|it| it.place.depth == 0 && !it.place.side_branch)
        .filter_map(|it| it.summary_of)
        .collect();
    let (mut summaries, mut calls) = (HashSet::new(), Calls::default());

    for (index, Message { mut json, mut place, summary_of }) in messages.into_iter().enumerate() {
        if summary_of.is_some_and(|history| standing_summaries.contains(&history)) {
            place = Position::default();
        }
        let meta = Meta {
            id: filled(take(&mut json, "message_id")),
            at: json::timestamp(&json["metadata"]["created_at"]),
            folder: None,
            depth: place.depth,
            side_branch: place.side_branch,
        };
        let role = take(&mut json, "role");
        if is_typed(&json) && builder.head.opening.is_none() {
            builder.head.opening = builder::opening(meta.id.as_deref(), meta.at);
        }
        if role == "assistant" {
            builder.head.calls.extend(model_call(&json["metadata"], &meta.id));
        }
        let mut steps = Vec::new();
        if let Some(history) = summary_of {
            // A summary is stored as the summariser wrote it, and again as the agent is given it.
            if let Some(text) = filled(content(&mut json))
                && summaries.insert(history)
            {
                steps.push(Step { actor: Actor::System, ..Step::new(Body::Summary { text }) });
            }
        } else if role == "user" && is_hand_off(&json) {
            steps.push(Step::new(tools::task(content(&mut json), String::new())));
        } else if role == "user"
            && (is_typed(&json) || (last_prompt.is_none() && !is_injected(&json)))
        {
            steps.extend(builder::prompt(typed_text(&mut json)).map(Step::new));
        } else if role == "assistant" {
            let thinking = match take_value(&mut json, "thinking") {
                Value::String(text) => text,
                mut object => take(&mut object, "thinking"),
            };
            steps.extend(builder::thinking(thinking).map(Step::new));
            steps.extend(builder::reply(content(&mut json)).map(Step::new));
        } else if role == "tool" {
            let Outcome { status, text: output, .. } = outcome(json.take());
            let tool = crate::Tool { name: "tool_result".into(), output, ..Default::default() };
            steps.push(Step { status, ..Step::new(Body::Other(tool)) });
        }
        builder.add(meta.clone(), steps);

        let is_abandoned = place.side_branch || Some(index) < last_prompt.max(last_stop);
        let unanswered = if is_abandoned { Status::Canceled } else { Status::Running };
        let mut requests = take_items(&mut json, "tool_calls");
        requests.retain(|_| role == "assistant" && summary_of.is_none());
        for (position, mut call) in requests.into_iter().enumerate() {
            let id = take(&mut call, "id");
            let shown = &json["metadata"]["extensions"]["chisel/tool_call_content"][&id];
            let result = results.remove(&(index, position)).map(|result| outcome(result.json));
            let outcome = match (result, states.get(&id)) {
                (Some(result), Some(state)) => acp::refine(result, state),
                (Some(result), None) => result,
                (None, Some(state)) => acp::unreported(state, unanswered),
                (None, None) => Outcome::none(unanswered),
            };
            let meta = Meta { id: filled(id), ..meta.clone() };
            calls.add(builder, meta, Call::new(call, shown), outcome, options);
        }
        for state in strays.remove(&index).unwrap_or_default() {
            let meta = Meta {
                id: filled(acp::id(&state).to_owned()),
                at: acp::time(&state).or(meta.at),
                ..meta.clone()
            };
            let outcome = acp::unreported(&state, unanswered);
            calls.add(builder, meta, acp::call(&state), outcome, options);
        }
    }
}

/// The states of the messages' calls by id, and those of the blocked or stopped calls that no
/// message has, by the message that they follow.
fn sort_states(
    states: Vec<Value>,
    messages: &[Message],
) -> (HashMap<String, Value>, HashMap<usize, Vec<Value>>) {
    // Where a model uses an id again, its one state cannot be told to belong to either call.
    let mut uses = HashMap::<_, usize>::new();
    for call in messages.iter().flat_map(|message| json::list(&message.json["tool_calls"])) {
        *uses.entry(json::field(call, &["id"])).or_default() += 1;
    }
    let talk = messages.iter().enumerate().filter(|(_, it)| it.place.depth == 0);
    let mut times: Vec<_> = (talk.clone())
        .filter_map(|(index, it)| {
            Some((json::timestamp(&it.json["metadata"]["created_at"])?, index))
        })
        .collect();
    times.sort();
    let last = talk.rev().find(|(_, it)| !it.place.side_branch).map_or(0, |(index, _)| index);

    let (mut known, mut strays) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for state in states {
        match uses.get(acp::id(&state)) {
            Some(1) => drop(known.insert(acp::id(&state).to_owned(), state)),
            None if acp::was_cut_short(&state) => {
                let before = |at| times[..times.partition_point(|it| it.0 <= at)].last();
                let index = acp::time(&state).and_then(before).map_or(last, |it| it.1);
                strays.entry(index).or_default().push(state);
            }
            _ => {}
        }
    }
    (known, strays)
}

fn count(message: &Value, tally: &mut Tally) {
    tally.row(json::timestamp(&message["metadata"]["created_at"]));
    let has_content = ["content", "tool_calls"].iter().any(|key| message.get(key).is_some());
    match message["role"].as_str() {
        None => tally.incomplete("message", "role"),
        Some(role @ ("user" | "assistant" | "tool")) if !has_content => {
            tally.incomplete(role, "content");
        }
        Some("user" | "assistant" | "tool" | "system") => {}
        Some(role) => tally.unknown(role),
    }
}

/// The results of tool calls, by the message and the position of their call.
fn take_results(messages: &mut [Message]) -> HashMap<(usize, usize), Message> {
    let mut results = HashMap::<_, Message>::new();
    // Ids repeat with some models, so a result goes to the latest call before it at its depth.
    let mut calls = HashMap::new();
    for (index, message) in messages.iter_mut().enumerate() {
        let key = |id: &Value| Some((id.as_str()?.to_owned(), message.place.depth));
        for (position, call) in
            message.json["tool_calls"].as_array().into_iter().flatten().enumerate()
        {
            calls.extend(key(&call["id"]).map(|key| (key, (index, position))));
        }
        let Some(call) = key(&message.json["tool_call_id"]).and_then(|key| calls.get(&key)) else {
            continue;
        };
        // A second result stays where it is, unless it is the one that the conversation followed.
        if results
            .get(call)
            .is_none_or(|first| first.place.side_branch && !message.place.side_branch)
        {
            let result = Message { json: message.json.take(), ..*message };
            if let Some(displaced) = results.insert(*call, result) {
                *message = displaced;
            }
        }
    }
    results
}

fn outcome(mut result: Value) -> Outcome {
    let text = content(&mut result);
    let extensions = take_value(&mut take_value(&mut result, "metadata"), "extensions");
    let summary = &extensions["chisel/tool_result_meta"];
    let reasons = [&extensions["chisel/tool_failure"]["reason"], &summary["failure_reason"]];
    // A reason is a name, or an object under that name.
    let is = |name: &str| reasons.iter().any(|it| **it == *name || it.get(name).is_some());
    let rejected = is("Rejected");
    let failed = summary["success"] == false || !reasons[0].is_null();
    let stopped = ["Canceled", "Cancelled", "Interrupted", "Blocked", "Denied"].into_iter().any(is);
    let status = if rejected || stopped || (failed && tools::is_refusal(&text)) {
        Status::Canceled
    } else if failed {
        Status::Failed
    } else {
        Status::Done
    };
    Outcome { status, rejected, text, extensions }
}

fn model_call(metadata: &Value, id: &Option<String>) -> Option<ModelCall> {
    let metrics = &metadata["metrics"];
    let model = metadata["generation_model"].as_str().and_then(|name| filled(name.into()));
    let count = |key: &str| metrics[key].as_u64().unwrap_or(0);
    let usage = Usage {
        input_tokens: count("input_tokens"),
        output_tokens: count("output_tokens"),
        cache_read_tokens: count("cache_read_tokens"),
        cache_write_tokens: count("cache_creation_tokens"),
        ..Usage::default()
    };
    let at = json::timestamp(&metadata["created_at"]);
    (model.is_some() || metrics.is_object()).then(|| ModelCall { id: id.clone(), at, model, usage })
}

/// For sessions in which no message is marked as typed: whether this one is marked as not typed.
fn is_injected(message: &Value) -> bool {
    message["metadata"].get("is_user_input").is_some()
}

/// What the user typed. The content of a `/skill` prompt is the skill's text instead.
fn typed_text(message: &mut Value) -> String {
    let blocks = message.pointer_mut("/metadata/extensions/chisel~1acp-content-blocks");
    let typed = blocks.map(|blocks| blocks_text(blocks.take())).unwrap_or_default();
    if typed.starts_with('/') { typed } else { filled(content(message)).unwrap_or(typed) }
}

fn content(message: &mut Value) -> String {
    blocks_text(take_value(message, "content"))
}

/// The text of a string or of a list of blocks.
fn blocks_text(content: Value) -> String {
    match content {
        Value::String(text) => text,
        Value::Array(blocks) => join("\n", blocks.into_iter().map(blocks_text)),
        mut block => take(&mut block, "text"),
    }
}
