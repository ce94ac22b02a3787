//! The JSON Lines transcript that Cascade writes for a hook: `transcripts/<id>.jsonl`.
//!
//! A row has a `type`, a `status` and a payload. Three more keys are read where a row has them,
//! though Cascade writes none: `id`, `timestamp` and `workspace`.

use std::io::BufRead;

use serde_json::Value;

use crate::builder::{self, Builder, Meta};
use crate::cascade::step_types;
use crate::json::{self, arguments};
use crate::jsonl::{self, RowReader};
use crate::text::{filled, first_filled, join, take, take_any, take_value};
use crate::{
    Actor, Agent, Body, Change, Command, Conversation, Edit, Error, Kind, Lookup, Options, Reading,
    Status, Step, Tool, Verdict, diff, listing, memory, path_from_uri,
};

/// Reads a transcript, one line at a time. `id` is the file's name without `.jsonl`.
///
/// A line that is torn, too long or not a row costs only itself.
///
/// # Errors
///
/// [`Error::Decode`] if there are lines but not one row, [`Error::Io`] if `reader` fails, and
/// [`Error::TooLarge`] past the limits of a [`Builder`].
pub fn read(reader: impl BufRead, id: &str, options: &Options) -> Result<Conversation, Error> {
    reading(reader, id, options).map(Reading::into_conversation)
}

/// [`read`], with what was passed over.
///
/// # Errors
///
/// As [`read`].
pub fn reading(reader: impl BufRead, id: &str, options: &Options) -> Result<Reading, Error> {
    let mut transcript =
        Transcript { builder: Builder::new(Agent::CASCADE), options, any_row: false };
    transcript.builder.head.id = id.into();
    jsonl::read(reader, &mut transcript)?;
    let mut reading = transcript.builder.finish(options)?;
    if !transcript.any_row && !reading.skipped.is_empty() {
        return Err(Error::Decode("no line is a transcript row: none has a \"type\"".into()));
    }
    if let Some(conversation) = &mut reading.conversation {
        credit_users_commands(&mut conversation.steps);
    }
    Ok(reading)
}

struct Transcript<'a> {
    builder: Builder,
    options: &'a Options<'a>,
    any_row: bool,
}

impl RowReader for Transcript<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Value = serde_json::from_str(json)?;
        self.builder.tally.row(json::timestamp(&row["timestamp"]));
        if row["type"].is_string() {
            self.any_row = true;
            add_row(&mut self.builder, row, self.options);
        } else {
            self.builder.tally.incomplete("row", "type");
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

fn add_row(builder: &mut Builder, mut row: Value, options: &Options) {
    let folder = filled(path(&mut row, &["workspace"]));
    if builder.head.project.is_none() {
        builder.head.project.clone_from(&folder);
    }
    let type_name = take(&mut row, "type").trim().to_lowercase();
    let mut status = status(&take(&mut row, "status"));
    let payload = take_payload(&mut row, &type_name, status);
    if payload["user_rejected"] == true && status != Status::Cleared {
        status = Status::Canceled;
    }
    // The agent is shown files inside a tag; those that the user opens are bare.
    let opened_by_user = type_name == "view_file"
        && whole_number(&payload["end_line"]).is_some()
        && payload["content"].as_str().is_some_and(|content| !listing::is_wrapped(content));

    if step_types::number(&type_name).is_none() {
        builder.tally.unknown(&type_name);
    } else if status == Status::Done
        && let Some(field) = missing_field(&type_name, &payload)
    {
        builder.tally.incomplete(&type_name, field);
    }

    let emptied = status == Status::Cleared && payload.as_object().is_none_or(|it| it.is_empty());
    let bodies = match type_name {
        name if step_types::is_context(&name) => return,
        name if emptied => vec![builder::emptied(name)],
        name => bodies(name, payload, status, options),
    };
    let (id, at) = (filled(take(&mut row, "id")), json::timestamp(&row["timestamp"]));
    let steps = bodies.into_iter().map(Step::new).map(|step| Step {
        status,
        actor: if opened_by_user { Actor::User } else { step.actor },
        ..step
    });
    builder.add(Meta { id, at, folder, ..Meta::default() }, steps);
}

/// The field that a payload should have, if it has text only under other names.
fn missing_field(type_name: &str, payload: &Value) -> Option<&'static str> {
    let names: &[_] = match type_name {
        "user_input" => &["user_response", "query"],
        "planner_response" => &["response", "modified_response", "thinking"],
        "run_command" => &["command", "command_line"],
        "code_action" => &["path"],
        _ => return None,
    };
    // The editor leaves out a field that is empty.
    let has_text = payload.as_object()?.values().any(Value::is_string);
    (has_text && names.iter().all(|name| !payload[name].is_string())).then_some(names[0])
}

/// The object that is named after the type, or nearly so, or else any. A cleared row may have none.
fn take_payload(row: &mut Value, type_name: &str, status: Status) -> Value {
    let Value::Object(fields) = row else { return Value::Null };
    let objects = fields.iter_mut().filter(|(_, value)| value.is_object());
    let ranked = objects.map(|(key, value)| match key.to_lowercase() {
        key if key == type_name => (0, value),
        key if type_name.starts_with(&key) => (1, value),
        _ => (2, value),
    });
    let best = ranked
        .filter(|(rank, _)| *rank < 2 || status != Status::Cleared)
        .min_by_key(|(rank, _)| *rank);
    best.map(|(_, payload)| payload.take()).unwrap_or_default()
}

/// Rows do not say who ran a command. One that finished between a turn's last reply and the next
/// prompt, with no other step of the agent's around it, was the user's.
fn credit_users_commands(steps: &mut [Step]) {
    let is_finished_command =
        |step: &Step| step.kind() == Kind::Command && step.status == Status::Done;
    let mut turns: Vec<_> = steps.split_mut(|step| step.kind() == Kind::Prompt).collect();
    turns.pop();
    for turn in turns {
        let last =
            turn.iter().rposition(|step| step.actor == Actor::Agent && !is_finished_command(step));
        if let Some(last) = last.filter(|&last| turn[last].kind() == Kind::Reply) {
            turn[last + 1..].iter_mut().for_each(|step| step.actor = Actor::User);
        }
    }
}

fn status(name: &str) -> Status {
    match name.trim().to_lowercase().as_str() {
        "pending" | "running" | "generating" | "waiting" => Status::Running,
        "error" | "invalid" => Status::Failed,
        "canceled" | "cancelled" | "halted" | "skipping" => Status::Canceled,
        "cleared" => Status::Cleared,
        _ => Status::Done,
    }
}

fn bodies(type_name: String, mut payload: Value, status: Status, options: &Options) -> Vec<Body> {
    let it = &mut payload;
    let body = match type_name.as_str() {
        "user_input" => builder::prompt(take_any(it, &["user_response", "query"])),
        "planner_response" => {
            let reply = builder::reply(take_any(it, &["modified_response", "response"]));
            return builder::thinking(take(it, "thinking")).into_iter().chain(reply).collect();
        }
        "run_command" => Some(Body::Command(Command {
            command: take_any(it, &["command", "command_line"]),
            cwd: filled(path(it, &["cwd"])),
            output: take(it, "output"),
            exit_code: whole_number(&it["exit_code"]).map(|code| code as i32),
            description: String::new(),
        })),
        "code_action" => Some(Body::Edit(edit(it, status, options))),
        "propose_code" => {
            Some(Body::Edit(Edit { change: Change::Proposed, ..edit(it, status, options) }))
        }
        "view_file" | "list_directory" => {
            let line =
                |key: &str| whole_number(&it[key]).and_then(|n| n.try_into().ok()).unwrap_or(0);
            let lines = listing::from_zero(line("start_line"), line("end_line"));
            let (path, content) = (path(it, &["path"]), take(it, "content"));
            Some(Body::Read(listing::read(path, lines, content, false, options)))
        }
        "find" | "grep_search" | "grep_search_v2" => Some(Body::Search(Lookup {
            query: take_any(it, &["query", "pattern"]),
            target: path(it, &["search_path", "search_directory", "path"]),
            output: take(it, "output"),
        })),
        "search_web" | "read_url_content" | "view_content_chunk" => {
            let (query, target) = (take(it, "query"), take_any(it, &["url", "domain"]));
            Some(Body::Web(Lookup { query, target, output: all_text(payload) }))
        }
        "mcp_tool" | "list_resources" => Some(Body::Tool(Tool {
            server: filled(take(it, "server_name")),
            name: first_filled([take(it, "tool_name"), type_name]),
            arguments: arguments(take_value(it, "arguments")),
            output: all_text(take_value(it, "result")),
        })),
        "checkpoint" if it["intent_only"] == true => None,
        "checkpoint" => filled(all_text(payload)).map(|text| Body::Summary { text }),
        "error_message" => Some(Body::Error { text: all_text(payload) }),
        "memory" if it["memory_id"] == memory::GLOBAL_RULES_ID => None,
        "todo_list" => builder::todo_list(it).or_else(|| Some(other(type_name, payload))),
        _ => Some(other(type_name, payload)),
    };
    body.into_iter().collect()
}

fn edit(payload: &mut Value, status: Status, options: &Options) -> Edit {
    let path = path(payload, &["path"]);
    let [before, after] = ["original_content", "new_content"].map(|key| take(payload, key));
    // An edit that did not happen has no new content either, but it emptied no file.
    let happened = status == Status::Done || !after.is_empty();
    let diff =
        if happened { diff::unified(&path, &before, &after, options) } else { String::new() };
    let created = before.is_empty() && !after.is_empty();
    let answer = take(payload, "acknowledgement_type").to_lowercase();
    let verdicts = [("accept", Verdict::Accepted), ("reject", Verdict::Rejected)];
    let verdict = verdicts.into_iter().find(|(word, _)| answer.contains(word)).map(|(_, it)| it);
    Edit { path, diff, change: if created { Change::Created } else { Change::Modified }, verdict }
}

fn other(name: String, mut payload: Value) -> Body {
    if let Value::Object(fields) = &mut payload {
        // Whoever has this link can take over a deployed site.
        fields.remove("claim_url");
    }
    Body::Other(Tool { name, arguments: arguments(payload), ..Tool::default() })
}

fn path(object: &mut Value, keys: &[&str]) -> String {
    path_from_uri(&take_any(object, keys))
}

fn whole_number(value: &Value) -> Option<i64> {
    match value {
        Value::String(digits) => digits.trim().parse().ok(),
        number => number.as_i64().or(number.as_f64().map(|number| number as i64)),
    }
}

/// Every string in a value whose keys are not known.
fn all_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Array(items) => join("\n", items.into_iter().map(all_text)),
        Value::Object(fields) => join("\n", fields.into_iter().map(|(_, value)| all_text(value))),
        _ => String::new(),
    }
}
