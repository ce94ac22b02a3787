//! The editor's messages as steps.

use std::collections::HashMap;

use jiff::Timestamp;
use trajectory_format::builder::Meta;
use trajectory_format::{Body, Change, Edit, Error, ModelCall, Origin, Step, Usage, Verdict, diff};

use super::editor_tools::{self, Files, ToolData};
use crate::calls::Dialogue;
use crate::logs::json::{Json, record};
use crate::logs::steps;
use crate::workspaces::path_of;

/// Some versions count a bubble's start from the opening of the window.
const EARLIEST_SECOND: i64 = 1_600_000_000;

record! {
    #[serde(rename_all = "camelCase")]
    pub struct Bubble {
        bubble_id, id, r#type, text, raw_text, thinking, all_thinking_blocks, error_details,
        created_at, timestamp, timing_info, model_info, model_type, token_count, usage_uuid,
        tool_former_data, code_blocks, workspace_uris, is_simulated_msg,
    }
}
record! {
    /// Code that was offered for a file, and what became of it.
    #[serde(rename_all = "camelCase")]
    struct CodeBlock { uri, version, content, status, codeblock_id }
}

impl Bubble<'_> {
    pub fn time(&self) -> Option<Timestamp> {
        let timing =
            ["clientRpcSendTime", "clientStartTime"].into_iter().map(|it| self.timing_info.get(it));
        let times = [self.created_at, self.timestamp].into_iter().chain(timing);
        times.filter_map(Json::time).find(|time| time.as_second() > EARLIEST_SECOND)
    }
}

pub struct Bubbles<'a> {
    pub model: Option<String>,
    /// By their id, or by their file and version before they had one.
    code_blocks: HashMap<String, CodeBlock<'a>>,
    inline_tools: HashMap<String, Json<'a>>,
    files: Files<'a>,
}

impl<'a> Bubbles<'a> {
    pub fn new(code_blocks: Json<'a>, inline_tools: &'a str, files: Files<'a>) -> Self {
        let by_file = code_blocks.parse::<HashMap<String, Json>>().into_values();
        let blocks = by_file.flat_map(|blocks| match blocks.parse::<HashMap<String, Json>>() {
            by_id if by_id.is_empty() => blocks.items(),
            by_id => by_id.into_values().collect(),
        });
        let code_blocks = blocks.map(Json::parse).map(|block| (key(&block), block)).collect();
        Self { model: None, code_blocks, inline_tools: Json::new(inline_tools).parse(), files }
    }

    /// `default` stands for Cursor's own choice, which it does not record.
    pub fn model(&self) -> Option<String> {
        self.model.clone().filter(|model| model != "default")
    }

    pub fn add(
        &mut self,
        bubble: &Bubble,
        side_branch: bool,
        dialogue: &mut Dialogue,
    ) -> Result<(), Error> {
        let id = bubble.bubble_id.or(bubble.id).string();
        let meta = Meta { id, at: bubble.time(), side_branch, ..Meta::default() };
        dialogue.builder.tally.row(meta.at);
        self.model =
            bubble.model_info.get("modelName").or(bubble.model_type).string().or(self.model.take());
        let text = bubble.text.string().or(bubble.raw_text.string()).unwrap_or_default();
        match &*bubble.r#type.shown() {
            "1" | "user" => {
                let origin =
                    if bubble.is_simulated_msg.is_true() { Origin::Program } else { Origin::Typed };
                dialogue.say(&meta, steps::prompt_from(origin, &text));
            }
            "2" | "ai" => {
                let thinking = bubble.thinking.texts().chain(bubble.all_thinking_blocks.texts());
                let mut thoughts = Vec::from_iter(thinking);
                thoughts.dedup();
                dialogue.say(&meta, steps::thinking(&thoughts.join("\n")));
                dialogue.say(&meta, steps::reply(&text));
                self.add_work(bubble, &meta, dialogue);
                dialogue.say(&meta, steps::error(&bubble.error_details.get("message").text()));
            }
            "" => dialogue.builder.tally.incomplete("bubble", "type"),
            kind => dialogue.builder.tally.unknown(kind),
        }
        let [input_tokens, output_tokens] =
            ["inputTokens", "outputTokens"].map(|key| bubble.token_count.get(key).count());
        if input_tokens > 0 || output_tokens > 0 {
            let usage = Usage { input_tokens, output_tokens, ..Usage::default() };
            let id = bubble.usage_uuid.string().or(meta.id);
            let key = id.clone().unwrap_or_else(|| dialogue.builder.next_slot().to_string());
            dialogue.builder.count(key, ModelCall { id, at: meta.at, model: self.model(), usage });
        }
        dialogue.builder.check_limits()
    }

    fn add_work(&self, bubble: &Bubble, meta: &Meta, dialogue: &mut Dialogue) {
        let inline = self.inline_tools.get(&*bubble.bubble_id.text()).copied().unwrap_or_default();
        let tool: ToolData = bubble.tool_former_data.or(inline).parse();
        let steps = if tool.name.string().is_some() {
            let review = self.code_blocks.get(&*tool.additional_data.get("codeblockId").text());
            let verdict = review.and_then(|it| verdict(it.status)).or(verdict(tool.user_decision));
            editor_tools::steps(&tool, verdict, self.files, dialogue)
        } else {
            let blocks = bubble.code_blocks.items().into_iter().map(Json::parse);
            blocks.filter_map(|block| self.offered(&block, dialogue)).collect()
        };
        if !steps.is_empty() {
            dialogue.builder.add(meta.clone(), steps);
        }
    }

    /// Before there were tools, an edit was a block of new code for a file.
    fn offered(&self, block: &CodeBlock, dialogue: &Dialogue) -> Option<Step> {
        let path = Some(path_of(&block.uri.arguments())).filter(|path| !path.is_empty())?;
        let known = self.code_blocks.get(&key(block)).unwrap_or(block);
        let diff =
            diff::unified(&path, "", &block.content.or(known.content).string()?, dialogue.options);
        let verdict = verdict(known.status);
        let change =
            if verdict == Some(Verdict::Accepted) { Change::Modified } else { Change::Proposed };
        Some(Step::new(Body::Edit(Edit { path, diff, change, verdict })))
    }
}

fn key(block: &CodeBlock) -> String {
    let numbered = || format!("{} {}", block.uri.get("path").text(), block.version.shown());
    block.codeblock_id.string().unwrap_or_else(numbered)
}

fn verdict(status: Json) -> Option<Verdict> {
    match &*status.text() {
        "accepted" => Some(Verdict::Accepted),
        "rejected" => Some(Verdict::Rejected),
        _ => None,
    }
}
