//! Messages as steps, with each tool call joined to its result.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::forest::{Message, Position, is_typed};
use super::tools::{self, Call, Outcome};
use crate::builder::{self, Builder, Meta, Tally};
use crate::text::{filled, join, take, take_items, take_value};
use crate::{Actor, Body, ModelCall, Options, Status, Step, Usage, json};

/// Adds the steps and model calls of `messages` to `builder`.
pub(super) fn fill(builder: &mut Builder, mut messages: Vec<Message>, options: &Options) {
    for message in &messages {
        count(&message.json, &mut builder.tally);
    }
    let mut results = take_results(&mut messages);
    let last_prompt = messages.iter().rposition(|it| is_typed(&it.json) && it.place.depth == 0);
    let standing_summaries: HashSet<_> = (messages.iter())
        .filter(|it| it.place.depth == 0 && !it.place.side_branch)
        .filter_map(|it| it.summary_of)
        .collect();
    let mut summaries = HashSet::new();

    for (index, Message { mut json, mut place, summary_of }) in messages.into_iter().enumerate() {
        let id = filled(take(&mut json, "message_id"));
        let at = json::timestamp(&json["metadata"]["created_at"]);
        let role = take(&mut json, "role");
        if is_typed(&json) && builder.head.opening.is_none() {
            builder.head.opening = builder::opening(id.as_deref(), at);
        }
        let said = |body| Step { id: id.clone(), ..Step::new(body) };
        let mut steps = Vec::new();
        if role == "assistant" {
            builder.head.calls.extend(model_call(&json["metadata"], &id));
        }
        if let Some(history) = summary_of {
            // A summary is stored as the summariser wrote it, and again as the agent is given it.
            let text = filled(content(&mut json)).filter(|_| summaries.insert(history));
            steps.extend(
                text.map(|text| Step { actor: Actor::System, ..said(Body::Summary { text }) }),
            );
            if standing_summaries.contains(&history) {
                place = Default::default();
            }
        } else if role == "user"
            && (is_typed(&json) || (last_prompt.is_none() && !is_injected(&json)))
        {
            steps.extend(builder::prompt(typed_text(&mut json)).map(said));
        } else if role == "assistant" {
            let thinking = match take_value(&mut json, "thinking") {
                Value::String(text) => text,
                mut object => take(&mut object, "thinking"),
            };
            steps.extend(builder::thinking(thinking).map(said));
            steps.extend(builder::reply(content(&mut json)).map(said));
            let abandoned = place.side_branch || last_prompt.is_some_and(|last| index < last);
            let unanswered = if abandoned { Status::Canceled } else { Status::Running };
            for (position, mut call) in take_items(&mut json, "tool_calls").into_iter().enumerate()
            {
                let id = filled(take(&mut call, "id"));
                let details = &json["metadata"]["extensions"]["chisel/tool_call_content"];
                let call = Call::new(call, &details[id.as_deref().unwrap_or_default()]);
                let outcome = results.remove(&(index, position)).map(|result| outcome(result.json));
                let status = outcome.as_ref().map_or(unanswered, |outcome| outcome.status);
                let bodies = tools::bodies(call, outcome.unwrap_or(Outcome::none(status)), options);
                steps.extend(bodies.into_iter().map(|body| Step {
                    id: id.clone(),
                    status,
                    ..Step::new(body)
                }));
            }
        } else if role == "tool" {
            let Outcome { status, text: output, .. } = outcome(json);
            let tool = crate::Tool { name: "tool_result".into(), output, ..Default::default() };
            steps.push(Step { status, ..said(Body::Other(tool)) });
        }
        let Position { depth, side_branch } = place;
        for mut step in steps {
            builder.add(Meta { id: step.id.take(), at, folder: None, depth, side_branch }, [step]);
        }
    }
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
    let status = if rejected || is("Canceled") {
        Status::Canceled
    } else if summary["success"] == false || !reasons[0].is_null() {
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
