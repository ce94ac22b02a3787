//! Messages as the model saw them, which is how transcripts and the CLI's stores have them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use trajectory_format::builder::Meta;
use trajectory_format::{Status, Step};

use crate::calls::Dialogue;
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};
use crate::logs::tags;

const SUMMARY: &str = "[Previous conversation summary]:";

record! {
    #[serde(rename_all = "camelCase")]
    struct Part { r#type, text, thinking, name, input, tool_name, tool_call_id, args, result, is_error }
}

pub fn add(dialogue: &mut Dialogue, role: &str, content: Json, meta: &Meta) {
    match role {
        "user" | "assistant" | "tool" if !content.is_set() => {
            dialogue.builder.tally.incomplete(role, "content");
        }
        "user" => add_input(dialogue, &content.joined(), meta),
        "assistant" | "tool" => {
            content.items().into_iter().for_each(|it| add_part(dialogue, it, meta))
        }
        "system" => {}
        role => dialogue.builder.tally.unknown(role),
    }
}

/// What the user typed stands in `<user_query>`. Other elements are context that Cursor adds.
pub fn add_input(dialogue: &mut Dialogue, text: &str, meta: &Meta) {
    let step = match (text.trim_start().strip_prefix(SUMMARY), typed(text)) {
        (Some(summary), _) => steps::summary(summary),
        (None, Some(typed)) => steps::prompt(typed),
        (None, None) if tags::opening(text).is_some() => None,
        (None, None) => steps::prompt(text),
    };
    let context = text.split_once("<user_query>").map_or(text, |(context, _)| context);
    let at = meta.at.or_else(|| time(tags::inside(context, "timestamp")?));
    dialogue.say(&Meta { at, ..meta.clone() }, step);
    let head = &mut dialogue.builder.head;
    if head.project.is_none() {
        let info = tags::inside(context, "user_info").unwrap_or_default();
        let folder = info.lines().find_map(|line| line.strip_prefix("Workspace Path: "));
        head.project = folder.map(|folder| folder.trim().to_owned());
    }
}

/// Cursor puts a placeholder where it withholds the model's reasoning.
pub fn reply(text: &str) -> Option<Step> {
    steps::reply(text.trim().trim_start_matches("[REDACTED]").trim_end_matches("[REDACTED]"))
}

/// The context before it may mention the tag, but not on a line of its own.
fn typed(text: &str) -> Option<&str> {
    let start = text.find("<user_query>\n").or_else(|| text.find("<user_query>"))?;
    tags::inside(&text[start..], "user_query")
}

fn add_part(dialogue: &mut Dialogue, item: Json, meta: &Meta) {
    let part: Part = item.parse();
    match &*part.r#type.text() {
        "text" | "" => dialogue.say(meta, reply(&part.text.or(item).text())),
        "reasoning" | "thinking" => {
            dialogue.say(meta, steps::thinking(&part.text.or(part.thinking).text()));
        }
        // A transcript has neither ids nor results.
        "tool_use" => {
            let result = CallResult::new(Status::Done, "");
            let steps = dialogue.steps(&part.name.text(), part.input.arguments(), result);
            dialogue.builder.add(meta.clone(), steps);
        }
        "tool-call" => {
            let meta = Meta { id: part.tool_call_id.string(), ..meta.clone() };
            dialogue.call(meta, &part.tool_name.text(), part.args.arguments());
        }
        "tool-result" => {
            let status = if part.is_error.is_true() { Status::Failed } else { Status::Done };
            dialogue
                .result(&part.tool_call_id.text(), CallResult::new(status, part.result.shown()));
        }
        "redacted-reasoning" | "image" | "file" => {}
        kind => dialogue.builder.tally.unknown(kind),
    }
}

/// Reads a time such as `Monday, Mar 2, 2026, 3:01 PM (UTC+5:30)`.
fn time(text: &str) -> Option<Timestamp> {
    let (local, zone) = text.split_once(", ")?.1.strip_suffix(')')?.split_once(" (UTC")?;
    let local = DateTime::strptime("%b %d, %Y, %I:%M %p", local).ok()?;
    let (hours, minutes) = zone.split_once(':').unwrap_or((zone, "0"));
    let hours: i8 = if hours.is_empty() { 0 } else { hours.parse().ok()? };
    let minutes =
        i32::from(minutes.parse::<u8>().ok()?) * if zone.starts_with('-') { -1 } else { 1 };
    Offset::from_seconds(i32::from(hours) * 3600 + minutes * 60).ok()?.to_timestamp(local).ok()
}
