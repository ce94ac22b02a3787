//! The messages of a cached session as steps.

use std::collections::HashMap;

use serde_json::Value;

use crate::builder::{self, Builder, Meta};
use crate::devin::calls::Calls;
use crate::devin::{acp, tools};
use crate::json::{field, list, timestamp};
use crate::text::{filled, take, take_any, take_items};
use crate::{Body, Options, Status, Step};

/// Events that the cloud reports as tool calls, and that are no part of the conversation.
const BOOKKEEPING: [&str; 5] = [
    "acu_consumption_at_last_user_interaction",
    "attachment_live_update",
    "context_growth_update",
    "first_session_message",
    "session_analysis",
];

/// Adds the messages of the session, or those of a sub-agent at this depth.
pub(super) fn fill(builder: &mut Builder, messages: Vec<Value>, depth: u8, options: &Options) {
    let messages = with_calls_joined(messages);
    let last_prompt = messages.iter().rposition(|message| message["kind"] == "user_message");
    let mut calls = Calls::default();
    for (index, mut message) in messages.into_iter().enumerate() {
        let content = &message["content"];
        let first = content.get(0).unwrap_or(content);
        let at = acp::time(first).or(timestamp(&message["sourceEventTimestampMs"]));
        let ids = [&content["toolCallId"], acp::meta(first, "eventId"), &message["id"]];
        let id = ids.iter().find_map(|id| filled(id.as_str()?.to_owned()));
        let meta = Meta { id, at, depth, ..Meta::default() };
        builder.tally.row(at);
        let body = match field(&message, &["kind"]) {
            "user_message" => builder::prompt(chunks_text(content)),
            "agent_message" => builder::reply(chunks_text(content)),
            "agent_thought" => builder::thinking(chunks_text(content)),
            "plan" => {
                let todos = builder::todos(&content["entries"], "content");
                (!todos.is_empty()).then(|| Body::Plan { text: String::new(), todos })
            }
            "tool_call" if !content.is_object() => {
                builder.tally.incomplete("tool_call", "content");
                None
            }
            "tool_call" => {
                let event = acp::meta(content, "eventType").as_str().unwrap_or_default();
                if !acp::is_hook(content)
                    && !acp::is_hook(&message)
                    && !BOOKKEEPING.contains(&event)
                {
                    let is_over = Some(index) < last_prompt;
                    let pending = match content["status"].is_string() {
                        true if is_over => Status::Canceled,
                        true => Status::Running,
                        false => Status::Done,
                    };
                    let outcome = acp::outcome(content, pending);
                    calls.add(builder, meta, acp::call(content), outcome, options);
                }
                continue;
            }
            "subagent" => {
                add_sub_agent(builder, meta, &mut message, options);
                continue;
            }
            "progress_marker" => None,
            other => {
                builder.tally.unknown(other);
                None
            }
        };
        builder.add(meta, body.map(Step::new));
    }
}

/// A call may have a row for each stage. The later ones are laid over the first.
fn with_calls_joined(messages: Vec<Value>) -> Vec<Value> {
    let (mut joined, mut places) = (Vec::<Value>::new(), HashMap::<_, usize>::new());
    for mut message in messages {
        if let Some(id) = filled(acp::id(&message["content"]).to_owned()) {
            let has_ended = |place: &usize| {
                matches!(field(&joined[*place]["content"], &["status"]), "completed" | "failed")
            };
            if let Some(&place) = places.get(&id).filter(|place| !has_ended(place)) {
                acp::update(&mut joined[place]["content"], message["content"].take());
                continue;
            }
            places.insert(id, joined.len());
        }
        joined.push(message);
    }
    joined
}

/// JSON nests at most 128 levels, which bounds the recursion.
fn add_sub_agent(builder: &mut Builder, mut meta: Meta, message: &mut Value, options: &Options) {
    let status = match field(message, &["status"]) {
        "running" => Status::Running,
        "failed" => Status::Failed,
        "canceled" | "cancelled" => Status::Canceled,
        _ => Status::Done,
    };
    meta.id = filled(take(message, "agentId")).or(meta.id);
    let task = tools::task(take_any(message, &["task", "title"]), take(message, "summary"));
    let depth = meta.depth.saturating_add(1);
    builder.add(meta, [Step { status, ..Step::new(task) }]);
    fill(builder, take_items(message, "childMessages"), depth, options);
}

/// The text of a message that was streamed in chunks. Images and attached files are left out.
fn chunks_text(chunks: &Value) -> String {
    list(chunks).iter().map(|chunk| field(&chunk["content"], &["text"])).collect()
}
