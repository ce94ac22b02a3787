//! A session's requests, with their prompts and tokens.

use std::collections::HashSet;

use serde_json::Value;
use trajectory_format::builder::Meta;
use trajectory_format::json::{field, list, timestamp};
use trajectory_format::{Error, ModelCall, Origin, Reading, Usage};

use super::replay::State;
use super::request;
use crate::calls::Dialogue;
use crate::logs::steps;

pub fn read(State { session, dropped }: &State, mut dialogue: Dialogue) -> Result<Reading, Error> {
    let head = &mut dialogue.builder.head;
    if let Some(id) = session["sessionId"].as_str().filter(|id| !id.is_empty()) {
        head.id = id.to_owned();
    }
    let title = field(session, &["customTitle", "computedTitle"]);
    head.title = Some(title.to_owned()).filter(|title| !title.is_empty());
    head.started = timestamp(&session["creationDate"]);
    if !session["requests"].is_array() && !session.is_null() {
        dialogue.builder.tally.incomplete("session", "requests");
    }

    let standing = list(&session["requests"]);
    let mut known = HashSet::<_>::from_iter(standing.iter().map(id_of));
    let mut undone = Vec::from_iter(dropped.iter().rev().filter(|it| known.insert(id_of(it))));
    undone.sort_by_key(|request| timestamp(&request["timestamp"]));
    let mut undone = undone.into_iter().peekable();
    for request in standing {
        let at = timestamp(&request["timestamp"]);
        while let Some(earlier) = undone.next_if(|other| timestamp(&other["timestamp"]) < at) {
            add(&mut dialogue, earlier, true);
        }
        // With `afterUndoStop`, only its later edits were undone.
        let mark = &request["shouldBeRemovedOnSend"];
        let is_undone = mark.is_object() && mark["afterUndoStop"].is_null();
        add(&mut dialogue, request, is_undone || request["isHidden"] == true);
        dialogue.builder.check_limits()?;
    }
    undone.for_each(|request| add(&mut dialogue, request, true));
    dialogue.finish()
}

fn id_of(request: &Value) -> &str {
    field(request, &["requestId"])
}

fn add(dialogue: &mut Dialogue, request: &Value, side_branch: bool) {
    let id = request["requestId"].as_str().map(str::to_owned);
    let meta = Meta { id, at: timestamp(&request["timestamp"]), side_branch, ..Meta::default() };
    dialogue.builder.tally.row(meta.at);
    let message = &request["message"];
    match message.as_str().or(message["text"].as_str()) {
        Some(text) => {
            // A button such as "Try Again" sends a prompt, and so does a command that has ended.
            let is_typed =
                request["confirmation"].is_null() && request["isSystemInitiated"] != true;
            let origin = if is_typed { Origin::Typed } else { Origin::Program };
            dialogue.say(&meta, steps::prompt_from(origin, text));
        }
        None => dialogue.builder.tally.incomplete("request", "message"),
    }
    request::add_response(dialogue, request, &meta);

    let (result, metadata) = (&request["result"], &request["result"]["metadata"]);
    dialogue.say(&meta, steps::error(field(&result["errorDetails"], &["message"])));
    let summaries = list(&metadata["summaries"]).last().unwrap_or(&metadata["summary"]);
    dialogue.say(&meta, steps::summary(field(summaries, &["text"])));
    let head = &mut dialogue.builder.head;
    head.updated = head.updated.max(timestamp(&request["modelState"]["completedAt"]));

    let tokens = |names: &[&str]| {
        let places = [request, &result["usage"], metadata].into_iter();
        places.flat_map(|place| names.iter().filter_map(|name| place[name].as_u64())).next()
    };
    let usage = Usage {
        input_tokens: tokens(&["promptTokens"]).unwrap_or(0),
        output_tokens: tokens(&["completionTokens", "outputTokens"]).unwrap_or(0),
        ..Usage::default()
    };
    let model = metadata["resolvedModel"].as_str().or(request["modelId"].as_str());
    let model = model.map(|model| model.trim_start_matches("copilot/").to_owned());
    if model.is_some() || usage != Usage::default() {
        let key = meta.id.clone().unwrap_or_else(|| dialogue.builder.next_slot().to_string());
        dialogue.builder.count(key, ModelCall { id: meta.id, at: meta.at, model, usage });
    }
}
