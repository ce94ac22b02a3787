//! The transcript of events that the extension writes for hooks. It has no output of tools.

use camino::Utf8Path;
use trajectory_format::builder::{Builder, Meta};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Error, Reading, Status};

use super::tools;
use crate::calls::Dialogue;
use crate::logs;
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};

record! { struct Row { r#type, id, timestamp, data } }
record! {
    #[serde(rename_all = "camelCase")]
    struct Data { session_id, content, reasoning_text, tool_requests, tool_call_id, success, context }
}

pub fn read(path: &Utf8Path, dialogue: Dialogue) -> Result<Reading, Error> {
    let mut log = Log { dialogue };
    logs::read(path, &mut log)?;
    log.dialogue.finish()
}

struct Log<'a> {
    dialogue: Dialogue<'a>,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        let (data, dialogue) = (row.data.parse::<Data>(), &mut self.dialogue);
        let meta = Meta { id: row.id.string(), at: row.timestamp.time(), ..Meta::default() };
        dialogue.builder.tally.row(meta.at);
        match &*row.r#type.text() {
            "session.start" => {
                let head = &mut dialogue.builder.head;
                head.project = head.project.take().or(data.context.get("cwd").string());
                if let Some(id) = data.session_id.string() {
                    head.id = id;
                }
            }
            "user.message" => dialogue.say(&meta, steps::prompt(&data.content.text())),
            "assistant.message" => {
                dialogue.say(&meta, steps::thinking(&data.reasoning_text.text()));
                dialogue.say(&meta, steps::reply(&data.content.text()));
                for call in data.tool_requests.items() {
                    let meta = Meta { id: call.get("toolCallId").string(), ..meta.clone() };
                    let arguments = tools::arguments_of(&Json::parse(call));
                    dialogue.call(meta, &call.get("name").text(), arguments);
                }
            }
            "tool.execution_complete" => {
                let status = if data.success.is_true() { Status::Done } else { Status::Failed };
                dialogue.result(&data.tool_call_id.text(), CallResult::new(status, ""));
            }
            "assistant.turn_start" | "assistant.turn_end" | "tool.execution_start" => {}
            kind => dialogue.builder.tally.unknown(kind),
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.dialogue.builder
    }
}
