//! The text of messages, without what Codex wraps it in.

use serde_json::Value;
use trajectory_format::json::{field, list};
use trajectory_format::{Origin, Status, Step};

use crate::logs::json::Json;
use crate::logs::steps::{self, CallResult};
use crate::logs::tags;

/// Elements that an app puts around or beside what the user typed.
const CONTEXT: &[&str] = &[
    "codex_internal_context",
    "environment_context",
    "in-app-browser-context",
    "recommended_plugins",
    "subagent_notification",
    "turn_aborted",
    "user_instructions",
];
const QUESTION_REPLY: &str = "send_user_message_question_reply";
const SUMMARY_OPENING: &str = "Another language model";

/// A message that was sent in the user's name. `sender` is who runs the thread.
pub fn prompt(text: &str, sender: Origin) -> Option<Step> {
    let text = request(tags::strip(text, CONTEXT)).trim();
    if tags::opening(text) == Some(QUESTION_REPLY) {
        let replies: Value = Json::new(tags::inside(text, QUESTION_REPLY)?).parse();
        let answers = list(&replies).iter().map(|reply| field(reply, &["answer"]));
        return steps::prompt_from(sender, &Vec::from_iter(answers).join("\n"));
    }
    let is_automatic = tags::opening(text)
        .is_some_and(|tag| tag == "heartbeat" || tag.starts_with("codex_"))
        || (text.starts_with("Automation: ") && text.contains("\nAutomation ID: "));
    let is_plan = text.starts_with("PLEASE IMPLEMENT THIS PLAN:")
        || text.starts_with("A previous agent produced the plan below");
    let origin = match sender {
        _ if is_automatic => Origin::Program,
        Origin::Typed if is_plan => Origin::Plan,
        sender => sender,
    };
    steps::prompt_from(origin, text)
}

/// An editor or app puts open tabs and attached files above the request.
fn request(text: &str) -> &str {
    let headings = ["## My request for Codex:", "## My request:"];
    let parts = headings.iter().find_map(|heading| text.split_once(heading));
    let Some((context, typed)) = parts.filter(|_| text.trim_start().starts_with('#')) else {
        return text;
    };
    // A long request is pasted into a file, which is listed by its first words.
    let pasted = || context.lines().find_map(|line| line.strip_prefix("## ")?.rsplit_once(": "));
    match typed.trim().is_empty() && context.trim_start().starts_with("# Files") {
        true => pasted().map_or("", |(start, _path)| start),
        false => typed,
    }
}

/// Whether Codex wrote this part of the model's input: it wraps what it adds in a tag like `<a_b>`.
pub fn is_injected(text: &str) -> bool {
    let text = tags::strip(text, CONTEXT);
    let is_wrapper = |tag: &str| {
        (tag.contains('_') || matches!(tag, "skill" | "permissions" | "INSTRUCTIONS"))
            && tag != QUESTION_REPLY
            && text.contains(&format!("</{tag}"))
    };
    text.is_empty()
        || text.starts_with("# AGENTS.md instructions")
        || tags::opening(text)
            .is_some_and(|tag| matches!(tag, "image" | "/image") || is_wrapper(tag))
}

pub fn working_folder(environment: &str) -> &str {
    let oldest = || environment.split_once("Current working directory:")?.1.lines().next();
    tags::inside(environment, "cwd")
        .filter(|cwd| !cwd.contains('\n'))
        .or_else(oldest)
        .unwrap_or_default()
}

/// A reply, the plan that it proposes, and the address of the pull request that it announces.
///
/// Its last lines may tell the app what was done, as `::git-create-pr{url="…"}` does.
pub fn reply(text: &str) -> (Vec<Step>, Option<&str>) {
    let mut text = tags::strip(text, &["oai-mem-citation"]).trim_end();
    let mut pull_request = None;
    loop {
        let (rest, last) = text.rsplit_once('\n').unwrap_or(("", text));
        if !(last.starts_with("::git-") && last.ends_with('}')) {
            break;
        }
        if last.starts_with("::git-create-pr{") {
            pull_request = last.split_once("url=\"").and_then(|(_, url)| url.split('"').next());
        }
        text = rest.trim_end();
    }
    let plan = tags::inside(text, "proposed_plan");
    let plan = plan.map(|plan| CallResult::new(Status::Done, "").plan(plan, Vec::new()));
    let reply = steps::reply(tags::strip(text, &["proposed_plan"]));
    (reply.into_iter().chain(plan).collect(), pull_request)
}

/// A summary without the paragraph that introduces it to the model.
pub fn summary(text: &str) -> &str {
    match text.starts_with(SUMMARY_OPENING) {
        true => text.split_once('\n').map_or("", |(_, summary)| summary),
        false => text,
    }
}
