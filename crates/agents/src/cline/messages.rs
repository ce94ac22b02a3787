//! The messages that the model was sent, in the shape of Anthropic's API, with each call joined to
//! its result.

use std::collections::HashMap;

use serde_json::Value;
use trajectory_format::builder::Tally;

use super::xml;
use crate::logs::json::{Json, record};
use crate::logs::tags;

pub const ENVIRONMENT: &str = "environment_details";
/// How the notice starts that a task was taken up again.
pub const RESUMPTION: &str = "[TASK RESUMPTION]";

record! {
    #[serde(rename_all = "camelCase")]
    pub struct Row { id, role, content, ts, metadata, model_info, metrics }
}
record! { struct Block { r#type, text, thinking, id, name, input, tool_use_id, content, is_error } }

/// One message. The results that it brought have moved to their calls.
pub struct Message<'a> {
    pub row: Row<'a>,
    pub is_answer: bool,
    pub thinking: String,
    pub texts: Vec<String>,
    pub uses: Vec<ToolUse<'a>>,
}

pub struct ToolUse<'a> {
    pub id: Option<String>,
    pub name: String,
    pub arguments: Value,
    pub result: Option<ToolResult<'a>>,
}

#[derive(Default)]
pub struct ToolResult<'a> {
    pub is_error: bool,
    pub text: String,
    /// As it is stored. Cline's current tools report in JSON.
    pub content: Json<'a>,
}

/// Reads a list of messages, of which the first `legacy` may have calls in XML.
pub fn read<'a>(rows: &[Json<'a>], legacy: usize, tally: &mut Tally) -> Vec<Message<'a>> {
    let mut messages: Vec<Message> = Vec::new();
    // The place of each call that waits for its result, by its id.
    let mut waiting = HashMap::new();
    for (number, row) in rows.iter().enumerate() {
        let row: Row = row.parse();
        tally.row(row.ts.time());
        let (role, blocks) = (row.role.text(), row.content.items());
        match &*role {
            "user" | "assistant" if row.content.is_set() => {}
            // Roo Code keeps encrypted reasoning as an item without a role.
            "" if !row.content.is_set() && number < legacy => continue,
            "" | "user" | "assistant" => {
                tally.incomplete("message", "role or content");
                continue;
            }
            _ => {
                tally.unknown(&role);
                continue;
            }
        }
        let (thinking, texts, uses) = Default::default();
        let mut message = Message { row, is_answer: role == "assistant", thinking, texts, uses };
        for item in blocks {
            let block: Block = item.parse();
            match &*block.r#type.text() {
                "" if item.is_text() => message.texts.extend(item.string()),
                "text" => {
                    message.texts.extend(block.text.string().filter(|text| !is_reminder(text)))
                }
                "thinking" | "reasoning" => {
                    message.thinking += &block.thinking.or(block.text).text()
                }
                "tool_use" if message.is_answer => {
                    waiting.insert(block.id.text(), (messages.len(), message.uses.len()));
                    let (name, arguments) =
                        (block.name.text().into_owned(), block.input.arguments());
                    message.uses.push(ToolUse {
                        id: block.id.string(),
                        name,
                        arguments,
                        result: None,
                    });
                }
                "tool_result" if !message.is_answer => {
                    if let Some((owner, place)) = waiting.remove(&block.tool_use_id.text()) {
                        let (content, text) = (block.content, block.content.joined());
                        let text = after_heading(&text).unwrap_or(&text).to_owned();
                        let result =
                            ToolResult { is_error: block.is_error.is_true(), text, content };
                        messages[owner].uses[place].result = Some(result);
                    }
                }
                "image" | "file" | "document" | "redacted_thinking" | "thoughtSignature" => {}
                other => tally.unknown(&format!("{other} block")),
            }
        }
        if number < legacy && message.is_answer && message.uses.is_empty() {
            message.take_xml_calls();
        } else if number < legacy
            && let Some(before) = messages.last_mut().filter(|_| !message.is_answer)
        {
            message.give_text_results(&mut before.uses);
        }
        messages.push(message);
    }
    messages
}

impl Message<'_> {
    fn take_xml_calls(&mut self) {
        let reply = self.texts.join("\n");
        let (said, calls) = xml::calls(&reply);
        let tool_use = |(name, arguments): (&str, _)| ToolUse {
            id: None,
            name: name.to_owned(),
            arguments,
            result: None,
        };
        (self.texts, self.uses) =
            (vec![said.to_owned()], calls.into_iter().map(tool_use).collect());
    }

    /// A result as text is a heading such as `[read_file for 'a.txt'] Result:`, and all that
    /// follows up to the next heading or the environment.
    fn give_text_results(&mut self, uses: &mut [ToolUse]) {
        let mut unanswered = uses.iter_mut().filter(|tool_use| tool_use.result.is_none());
        let mut open = None;
        self.texts.retain(|text| {
            let first = after_heading(text);
            if first.is_some() {
                let own = unanswered.find(|tool_use| tool_use.name.ends_with(tool_name(text)));
                open = own.map(|tool_use| tool_use.result.insert(ToolResult::default()));
            } else if tags::opening(text) == Some(ENVIRONMENT) || text.starts_with(RESUMPTION) {
                open = None;
            }
            let Some(result) = &mut open else { return first.is_none() };
            if !result.text.is_empty() {
                result.text.push('\n');
            }
            result.text += first.unwrap_or(text);
            false
        });
    }
}

/// Cline adds reminders of its to-do list to the user's messages.
fn is_reminder(text: &str) -> bool {
    text.starts_with('\n')
        && ["# task_progress", "# TODO LIST"]
            .iter()
            .any(|start| text.trim_start().starts_with(start))
}

/// The name in a heading, which may be only the end of the tool's.
fn tool_name(text: &str) -> &str {
    text.strip_prefix('[').and_then(|rest| rest.split([' ', ']']).next()).unwrap_or_default()
}

fn after_heading(text: &str) -> Option<&str> {
    let name = tool_name(text);
    let is_tool = !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    let (_, rest) = text.split_once("] Result:").filter(|_| is_tool)?;
    Some(rest.strip_prefix('\n').unwrap_or(rest))
}
