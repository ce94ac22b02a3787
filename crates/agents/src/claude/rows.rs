//! The fields of Claude Code's rows, and the kinds of row that are left out.

use crate::logs::json::{Json, record};

/// Rows about the state of the program. Of `attachment`, `progress` and `system` rows, which have
/// ever more subtypes, the few that hold history are read and the others are left out too.
pub const LEFT_OUT: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "fork-context-ref",
    "frame-link",
    "last-prompt",
    "mode",
    "permission-mode",
    "tag",
    "tools-used",
    "worktree-state",
];

/// Blocks of a message that hold no text.
pub const LEFT_OUT_BLOCKS: &[&str] = &["document", "fallback", "image", "redacted_thinking"];

record! {
    #[serde(rename_all = "camelCase")]
    pub struct Row {
        r#type, subtype, uuid, parent_uuid, timestamp, session_id, forked_from, cwd, git_branch,
        message: Option<Message<'a>>, request_id, tool_use_result, attachment,
        data: Option<Progress<'a>>,
        origin, entrypoint, plan_content,
        is_sidechain, is_meta, is_compact_summary, is_api_error_message,
        custom_title, ai_title, summary, leaf_uuid, operation, content, pr_url,
        #[serde(rename = "costUSD")] cost_usd,
    }
}
record! { pub struct Message { id, model, content, usage } }
record! {
    pub struct Block { r#type, text, thinking, id, name, input, tool_use_id, content, is_error }
}
record! { #[serde(rename_all = "camelCase")] pub struct Progress { r#type, agent_id, message } }
record! {
    #[serde(rename_all = "camelCase")]
    pub struct Attachment { r#type, prompt, origin, is_meta }
}
record! { pub struct Sender { kind } }

impl<'a> Message<'a> {
    /// The blocks of its content. Bare text counts as a block without a type.
    pub fn blocks(&self) -> Vec<Block<'a>> {
        // Most are a list of objects, which takes one pass over the text and not two.
        let blocks: Vec<_> = self.content.parse();
        if !blocks.is_empty() {
            return blocks;
        }
        let block = |item: Json<'a>| match item.is_text() {
            true => Block { text: item, ..Block::default() },
            false => item.parse(),
        };
        self.content.items().into_iter().map(block).collect()
    }
}
