//! The log of Kiro CLI. Only its prompts have a time, and it counts credits for each turn.

use std::collections::HashMap;

use camino::Utf8Path;
use serde_json::Value;
use trajectory_format::builder::{self, Builder, Meta, Slot};
use trajectory_format::json::{field, from_str, list};
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Body, Error, ModelCall, Reading, Status, Step, Todo, TodoState, Usage};

use super::tools;
use crate::calls::Dialogue;
use crate::logs;
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};

record! { struct Tagged { kind, data } }
record! { struct Message { message_id, content, meta, summary } }
record! {
    #[serde(rename_all = "camelCase")]
    struct ToolData { tool_use_id, name, input, content, status }
}
record! {
    struct Facts {
        session_id, cwd, title, created_at, updated_at, session_state,
        parent_session_id, session_created_reason,
    }
}
record! {
    struct Turn {
        message_ids, end_timestamp, input_token_count, output_token_count, metering_usage,
    }
}

pub fn read(path: &Utf8Path, facts: Json, mut dialogue: Dialogue) -> Result<Reading, Error> {
    let facts: Facts = facts.parse();
    let origin = dialogue.link(facts.parent_session_id.string());
    let head = &mut dialogue.builder.head;
    if let Some(id) = facts.session_id.string() {
        head.id = id;
    }
    (head.project, head.started) = (facts.cwd.string(), facts.created_at.time());
    head.updated = facts.updated_at.time();
    // A rewind starts a new session with a copy of the turns that stay.
    match facts.session_created_reason.text() == "subagent" && origin.is_some() {
        true => head.parent = origin,
        false => (head.forked_from, head.title) = (origin, facts.title.string()),
    }
    count(facts.session_state, &mut dialogue.builder);

    let mut log =
        Log { dialogue, ends: HashMap::new(), repeated_until: None, lists: HashMap::new() };
    logs::read(path, &mut log)?;
    log.dialogue.finish()
}

fn count(state: Json, builder: &mut Builder) {
    let model = state.get("rts_model_state").get("model_info").get("model_id").string();
    let turns = state.get("conversation_metadata").get("user_turn_metadatas").items();
    for (number, turn) in turns.into_iter().map(Json::parse::<Turn>).enumerate() {
        let mut usage = Usage {
            input_tokens: turn.input_token_count.count(),
            output_tokens: turn.output_token_count.count(),
            ..Usage::default()
        };
        for charge in turn.metering_usage.items() {
            usage += Usage { credits: charge.get("value").cost(), ..Usage::default() };
        }
        let id = turn.message_ids.items().into_iter().find_map(Json::string);
        let key = id.clone().unwrap_or_else(|| number.to_string());
        builder.count(
            key,
            ModelCall { id, at: turn.end_timestamp.time(), model: model.clone(), usage },
        );
    }
}

struct Log<'a> {
    dialogue: Dialogue<'a>,
    /// The slot after the steps of each message.
    ends: HashMap<String, Slot>,
    /// Set while the log repeats earlier messages. What followed them was taken back.
    repeated_until: Option<Slot>,
    /// The slot of each call of the to-do tool, by its id.
    lists: HashMap<String, Slot>,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Tagged = from_str(json)?;
        let (kind, message) = (row.kind.text(), row.data.parse::<Message>());
        let (id, at) = (message.message_id.string(), message.meta.get("timestamp").time());
        self.builder().tally.row(at);
        let end = self.ends.get(&*message.message_id.text()).copied();
        if end.is_some() && (kind == "Prompt" || self.repeated_until.is_some()) {
            self.repeated_until = end;
            return Ok(());
        }
        if let Some(slot) = self.repeated_until.take() {
            self.builder().rewind(slot);
        }

        let meta = Meta { id, at, ..Meta::default() };
        match &*kind {
            "Prompt" | "AssistantMessage" | "ToolResults" if !message.content.is_set() => {
                self.builder().tally.incomplete(&kind, "content");
            }
            "Prompt" | "AssistantMessage" | "ToolResults" => {
                self.message(message.content, kind == "Prompt", &meta);
            }
            "Compaction" => self.dialogue.say(&meta, steps::summary(&message.summary.text())),
            "Clear" => {}
            kind => self.builder().tally.unknown(kind),
        }
        if let Some(id) = meta.id {
            self.ends.insert(id, self.dialogue.builder.next_slot());
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.dialogue.builder
    }
}

impl Log<'_> {
    fn message(&mut self, content: Json, is_prompt: bool, meta: &Meta) {
        let mut typed = Vec::new();
        for Tagged { kind, data } in content.items().into_iter().map(Json::parse) {
            match &*kind.text() {
                "text" if is_prompt => typed.push(data.text()),
                "text" => self.reply(&data.text(), meta),
                "thinking" => self.dialogue.say(meta, steps::thinking(&data.joined())),
                "toolUse" => self.call(data.parse()),
                "toolResult" => self.result(data.parse()),
                "image" => {}
                kind => self.builder().tally.unknown(kind),
            }
        }
        self.dialogue.say(meta, steps::prompt(&typed.join("\n")));
    }

    /// Rows with one id are pieces of one reply, so the space between them is kept.
    fn reply(&mut self, piece: &str, meta: &Meta) {
        let builder = self.builder();
        if let Some(last) = builder.next_slot().checked_sub(1)
            && meta.id.is_some()
            && builder.meta(last).id == meta.id
            && let [step] = builder.steps(last)
            && let Body::Reply { text } = &mut step.body
        {
            return text.push_str(piece);
        }
        let reply = builder::reply(piece.to_owned());
        self.dialogue.say(meta, reply.map(Step::new));
    }

    fn call(&mut self, call: ToolData) {
        if call.name.text() == "todo_list" {
            self.lists.insert(call.tool_use_id.text().into(), self.dialogue.builder.next_slot());
        }
        let meta = Meta { id: call.tool_use_id.string(), ..Meta::default() };
        self.dialogue.call(meta, &call.name.text(), tools::reshaped(call.input.arguments()));
    }

    fn result(&mut self, result: ToolData) {
        let parts = result.content.items().into_iter().map(Json::parse::<Tagged>);
        let parts = parts.filter(|part| part.kind.text() != "image").map(|part| part.data.shown());
        let (id, output) = (result.tool_use_id.text(), Vec::from_iter(parts).join("\n"));
        let list = self.lists.remove(&*id).map(|slot| (slot, todos(&Json::new(&output).parse())));
        self.dialogue.result(&id, tools::result(result.status.text() == "error", output));
        if let Some((slot, todos)) = list.filter(|(_, todos)| !todos.is_empty()) {
            self.builder().set(slot, vec![CallResult::new(Status::Done, "").plan("", todos)]);
        }
    }
}

/// Only the result of the to-do tool has the whole list.
fn todos(result: &Value) -> Vec<Todo> {
    let todo = |task: &Value| Todo {
        text: field(task, &["task_description"]).to_owned(),
        state: if task["completed"] == true { TodoState::Completed } else { TodoState::Pending },
    };
    list(&result["tasks"]).iter().map(todo).collect()
}
