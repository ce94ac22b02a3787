//! Gemini CLI's hooks.

use serde_json::Value;
use trajectory_format::Status;

use super::project::CHATS;
use super::tools::{self, INJECTED};
use crate::claude;
use crate::hook::common::{self, COMPACTION, Dialect};
use crate::hook::{EventKind, HookCall, HookEvent, Hooks};
use crate::logs::steps::CallResult;
use crate::logs::tags;

pub(super) const HOOKS: Hooks = Hooks::new(is_sender, read, common::answer);

const DIALECT: Dialect = Dialect {
    renamed: &[
        ("BeforeAgent", "UserPromptSubmit"),
        ("BeforeTool", "PreToolUse"),
        ("AfterTool", "PostToolUse"),
        ("AfterAgent", "Stop"),
        ("PreCompress", COMPACTION),
    ],
    shells: &["run_shell_command"],
    result,
    typed: |text| claude::hooks::typed(tags::strip(text, INJECTED)),
};

fn is_sender(call: &HookCall) -> bool {
    let [log, folder] = common::log_names(call);
    folder == CHATS && log.starts_with("session-")
}

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    let mut event = DIALECT.read(call.payload)?;
    match event.kind {
        // Context at the start makes `--resume` drop the prompt that follows it.
        EventKind::Start | EventKind::Resume => event.takes_context = false,
        EventKind::Prompt(_) => event.stands_for_start = true,
        // The automatic one comes before every request, whether or not anything is compressed.
        EventKind::Compaction if call.payload["trigger"] != "manual" => {
            event.kind = EventKind::Activity;
        }
        _ => {}
    }
    Some(event)
}

fn result(payload: &Value) -> CallResult {
    let response = &payload["tool_response"];
    let status = if response["error"].is_null() { Status::Done } else { Status::Failed };
    let report = tools::unwrapped(response["llmContent"].as_str().unwrap_or_default());
    tools::ran(CallResult::new(status, report))
}
