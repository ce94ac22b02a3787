//! Qwen Code's hooks.

use serde_json::Value;
use trajectory_format::Status;

use super::tools::as_geminis_report;
use crate::hook::common::{self, AROUND_COMPACTION, Dialect};
use crate::hook::{EventKind, HookCall, HookEvent, Hooks};
use crate::logs::steps::CallResult;
use crate::{claude, gemini};

pub(super) const HOOKS: Hooks = Hooks::new(is_sender, read, common::answer);

const DIALECT: Dialect = Dialect {
    renamed: AROUND_COMPACTION,
    shells: &["run_shell_command"],
    result,
    typed: claude::hooks::typed,
};

fn is_sender(call: &HookCall) -> bool {
    let [_log, folder, _project, above] = common::log_names(call);
    folder == "chats" && above == "projects"
}

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    let mut event = DIALECT.read(call.payload)?;
    // What a hook has added is not stored with the conversation.
    event.stands_for_start = event.kind == EventKind::Resume;
    // `prompt` also holds the files that the user attached.
    if let (EventKind::Prompt(_), Some(typed)) =
        (&event.kind, call.payload["submitted_prompt"].as_str())
    {
        event.kind = EventKind::prompt(claude::hooks::typed(typed));
    }
    Some(event)
}

fn result(payload: &Value) -> CallResult {
    let (status, report) = match payload["error"].as_str() {
        Some(error) => (Status::Failed, error),
        None => (Status::Done, payload["tool_response"]["llmContent"].as_str().unwrap_or_default()),
    };
    gemini::ran(CallResult::new(status, as_geminis_report(report)))
}
