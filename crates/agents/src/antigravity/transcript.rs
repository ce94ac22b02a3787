//! The readable copy of a conversation. Its calls have no ids.

use std::collections::VecDeque;

use camino::Utf8Path;
use serde_json::Value;
use trajectory_format::builder::{Meta, Slot};
use trajectory_format::json::{self, field};
use trajectory_format::{Error, Reading, Status, Usage};

use super::project;
use super::rows::{Row, Rows};
use super::tools::{self, Tasks};
use crate::calls::Dialogue;
use crate::logs::json::Json;
use crate::logs::steps::{self, CallResult};
use crate::logs::{self, tags};

/// How far among the calls of one reply a result looks for its own.
const MAX_PASSED_CALLS: usize = 64;
const CONTEXT: [&str; 5] = [
    "CONVERSATION_HISTORY",
    "EPHEMERAL_MESSAGE",
    "KI_INSERTION",
    "KNOWLEDGE_ARTIFACTS",
    "KNOWLEDGE_GENERATION",
];

pub fn read(
    path: &Utf8Path,
    root: Option<&Utf8Path>,
    mut dialogue: Dialogue,
) -> Result<Reading, Error> {
    let mut rows = Rows::new(&mut dialogue.builder);
    logs::read(path, &mut rows)?;
    let rows = rows.in_order()?;
    let mut log = Log { dialogue, waiting: VecDeque::new(), tasks: Tasks::default(), model: None };
    for (index, row, side_branch) in rows {
        log.add(index, Json::new(&row).parse(), side_branch);
        log.dialogue.builder.check_limits()?;
    }
    log.dialogue.count_total(log.model, Usage::default());
    project::fill_in(&mut log.dialogue.builder, root);
    log.dialogue.finish()
}

struct Log<'a> {
    dialogue: Dialogue<'a>,
    /// The name, id and slot of the latest reply's calls that have no result yet.
    waiting: VecDeque<(String, String, Slot)>,
    tasks: Tasks,
    model: Option<String>,
}

impl Log<'_> {
    fn add(&mut self, index: u64, row: Row, side_branch: bool) {
        let at = row.created_at.time();
        // A rewind uses the numbers again.
        let id = format!("{index}.{}", at.unwrap_or_default().as_second());
        let meta = Meta { id: Some(id.clone()), at, side_branch, ..Meta::default() };
        let text = row.content.text();
        match &*row.r#type.text() {
            "USER_INPUT" => {
                self.give_up(Status::Canceled);
                self.model = chosen_model(&text).or(self.model.take());
                let typed = tags::inside(&text, "USER_REQUEST");
                let typed = typed.unwrap_or(tags::strip(
                    &text,
                    &["ADDITIONAL_METADATA", "USER_SETTINGS_CHANGE"],
                ));
                self.dialogue.say(&meta, steps::prompt(typed));
            }
            "PLANNER_RESPONSE" => {
                self.give_up(Status::Failed);
                self.dialogue.say(&meta, steps::thinking(&row.thinking.text()));
                self.dialogue.say(&meta, steps::reply(&text));
                for (number, call) in row.tool_calls.items().into_iter().enumerate() {
                    self.call(call, format!("{id}.{number}"), &meta);
                }
            }
            "CHECKPOINT" => self.checkpoint(&text, &meta),
            "ERROR_MESSAGE" => self.dialogue.say(&meta, steps::error(tools::without_times(&text))),
            "SYSTEM_MESSAGE" => self.tasks.message(&text, meta, &mut self.dialogue),
            "" => self.dialogue.builder.tally.incomplete("row", "type"),
            kind if row.source.text() == "MODEL" => self.result(kind, &row.status.text(), &text),
            // The editor tells the model what the user has opened or changed.
            kind if CONTEXT.contains(&kind) || row.source.text().starts_with("USER") => {}
            kind => self.dialogue.builder.tally.unknown(kind),
        }
    }

    fn call(&mut self, call: Json, id: String, meta: &Meta) {
        let (name, arguments) = (call.get("name").text(), decoded(call.get("args").arguments()));
        if name == "notify_user" {
            return self.dialogue.say(meta, steps::reply(field(&arguments, &["Message"])));
        }
        self.waiting.push_back((name.to_string(), id.clone(), self.dialogue.builder.next_slot()));
        self.dialogue.call(Meta { id: Some(id), ..meta.clone() }, &name, arguments);
    }

    /// A call that failed may have no row, so a result goes to the first call that it fits.
    fn result(&mut self, kind: &str, status: &str, text: &str) {
        let opening = tools::without_times(text).trim_start();
        let tool = match kind {
            "NOTIFY_USER" => return,
            "RUN_COMMAND" => "run_command",
            "VIEW_FILE" => "view_file",
            _ if opening.starts_with("The command ") => "run_command",
            _ if opening.starts_with("File Path: ") => "view_file",
            _ => "",
        };
        let fits = |name: &str| match tool {
            "" => name != "view_file" || status != "DONE",
            tool => name == tool,
        };
        let place = self
            .waiting
            .iter()
            .take(MAX_PASSED_CALLS)
            .position(|(name, ..)| fits(name))
            .unwrap_or(0);
        let Some((_, id, slot)) = self.waiting.remove(place) else { return };
        let status = match status {
            "DONE" => Status::Done,
            "ERROR" | "INVALID" => Status::Failed,
            "CANCELED" | "INTERRUPTED" => Status::Canceled,
            _ => Status::Running,
        };
        self.tasks.watch(text, slot);
        self.dialogue.result(&id, CallResult::new(status, text));
    }

    fn give_up(&mut self, status: Status) {
        for (_, id, _) in self.waiting.drain(..) {
            self.dialogue.result(&id, CallResult::new(status, ""));
        }
    }

    /// The first checkpoint only names the conversation.
    fn checkpoint(&mut self, text: &str, meta: &Meta) {
        let objective =
            text.split_once("# USER Objective:\n").and_then(|(_, it)| it.lines().next());
        let title = &mut self.dialogue.builder.head.title;
        *title = title.take().or(objective.filter(|it| !it.is_empty()).map(str::to_owned));
        if let Some((_, rest)) = text.split_once("# Previous Session Summary:") {
            let summary = rest.split_once("\n# Conversation Logs").map_or(rest, |(it, _)| it);
            self.dialogue.say(meta, steps::summary(summary));
        }
    }
}

fn chosen_model(prompt: &str) -> Option<String> {
    let change = tags::inside(prompt, "USER_SETTINGS_CHANGE")?.split_once("`Model Selection`")?.1;
    Some(change.split_once(" to ")?.1.split_once(". ")?.0.to_owned())
}

/// The shorter transcript encodes each argument as JSON once more, and cuts long ones.
fn decoded(mut arguments: Value) -> Value {
    let decode = |value: &Value| {
        let text = value.as_str()?;
        let cut = || json::parse(format!("{text}\"").as_bytes()).ok().or(Some(text.into()));
        let whole = json::parse(text.as_bytes()).ok().map(|it: Value| match it {
            Value::String(_) => it,
            _ => json::arguments(it),
        });
        whole.or_else(|| if text.starts_with(['"', '[']) { cut() } else { None })
    };
    if let Value::Object(fields) = &mut arguments
        && let Some(values) = fields.values().map(decode).collect::<Option<Vec<_>>>()
    {
        fields.values_mut().zip(values).for_each(|(old, new)| *old = new);
    }
    arguments
}
