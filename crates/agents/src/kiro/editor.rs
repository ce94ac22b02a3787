//! The log of Kiro's editor, which newer versions of the CLI write too.

use camino::Utf8Path;
use trajectory_format::builder::{Builder, Meta};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Error, ModelCall, Reading, Status, Usage, path_from_uri};

use super::tools;
use crate::calls::Dialogue;
use crate::logs;
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};

#[rustfmt::skip]
const BOOKKEEPING: [&str; 12] = [
    "agent_note", "interaction_resolved", "pending_interaction", "session_event", "session_metadata",
    "session_start", "steering_inclusion", "system", "tombstone", "turn_end", "turn_start",
    "ContextualHookInvoked",
];

record! { struct Row { id, timestamp, payload } }
record! {
    #[serde(rename_all = "camelCase")]
    struct Payload {
        r#type, role, content, operation_type, tool_call_id, tool_name, args, success,
        prompt_turn_summaries, sub_session_id, prompt, response,
    }
}

pub fn read(path: &Utf8Path, facts: Json, mut dialogue: Dialogue) -> Result<Reading, Error> {
    let folders = facts.get("workspacePaths").items().into_iter().filter_map(Json::string);
    let head = &mut dialogue.builder.head;
    head.folders = folders.map(|folder| path_from_uri(&folder)).collect();
    head.project = head.folders.first().cloned();
    head.title = facts.get("title").string().filter(|title| title != "New Session");
    head.started = facts.get("createdAt").time();
    let mut log = Log { dialogue, model: facts.get("modelId").string() };
    logs::read(path, &mut log)?;
    log.dialogue.finish()
}

struct Log<'a> {
    dialogue: Dialogue<'a>,
    model: Option<String>,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        // Early rows have no envelope.
        let payload: Payload =
            if row.payload.is_set() { row.payload.parse() } else { from_str(json)? };
        let meta = Meta { id: row.id.string(), at: row.timestamp.time(), ..Meta::default() };
        self.builder().tally.row(meta.at);
        let (text, dialogue) = (payload.content.joined(), &mut self.dialogue);
        let call_id = payload.tool_call_id.or(payload.sub_session_id);
        let of_call = Meta { id: call_id.string(), ..meta.clone() };
        match &*payload.r#type.or(payload.role).text() {
            "user" => dialogue.say(&meta, steps::prompt(&text)),
            "assistant" => match &*payload.operation_type.text() {
                // Dots stand for reasoning that the model has kept to itself.
                "Reasoning" if text == "..." => {}
                "Reasoning" | "Think" => dialogue.say(&meta, steps::thinking(&text)),
                "Summary" => dialogue.say(&meta, steps::summary(&text)),
                _ => dialogue.say(&meta, steps::reply(&text)),
            },
            "tool_call" => {
                let arguments = tools::reshaped(payload.args.arguments());
                dialogue.call(of_call, &payload.tool_name.text(), arguments);
            }
            "tool_result" => {
                let is_error = payload.success.is_set() && !payload.success.is_true();
                dialogue.result(
                    &call_id.text(),
                    tools::result(is_error, payload.content.shown().into()),
                );
            }
            "sub_agent_start" => {
                let arguments = serde_json::json!({ "prompt": payload.prompt.text() });
                dialogue.call(of_call, "subagent", arguments);
            }
            "sub_agent_complete" => {
                dialogue.result(
                    &call_id.text(),
                    CallResult::new(Status::Done, payload.response.text()),
                );
            }
            "usage_summary" => {
                let charges = payload.prompt_turn_summaries.items().into_iter();
                let usage =
                    charges.map(|it| Usage { credits: it.get("usage").cost(), ..Usage::default() });
                let key =
                    meta.id.clone().unwrap_or_else(|| dialogue.builder.next_slot().to_string());
                let (model, usage) = (self.model.clone(), usage.sum());
                dialogue.builder.count(key, ModelCall { id: meta.id, at: meta.at, model, usage });
            }
            kind if BOOKKEEPING.contains(&kind) => {}
            kind => dialogue.builder.tally.unknown(kind),
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.dialogue.builder
    }
}
