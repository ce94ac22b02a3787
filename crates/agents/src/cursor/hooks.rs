//! Cursor's hooks, as its documentation gives them. They have not been tried against the program.

use serde_json::{Value, json};
use trajectory_format::Status;
use trajectory_format::json::{arguments, list};

use crate::claude;
use crate::hook::common::{self, COMPACTION, Dialect};
use crate::hook::{HookCall, HookEvent, Hooks, first_folder, word};
use crate::logs::steps::CallResult;

pub(super) const HOOKS: Hooks = Hooks::new(
    |call| call.payload.get("cursor_version").is_some(),
    read,
    |_, text| json!({"additional_context": text}).to_string(),
);

const DIALECT: Dialect = Dialect {
    renamed: &[
        ("sessionStart", "SessionStart"),
        ("beforeSubmitPrompt", "UserPromptSubmit"),
        ("preToolUse", "PreToolUse"),
        ("postToolUse", "PostToolUse"),
        ("postToolUseFailure", "PostToolUseFailure"),
        ("preCompact", COMPACTION),
        ("stop", "Stop"),
        ("sessionEnd", "SessionEnd"),
    ],
    shells: &["Shell"],
    result,
    typed: claude::hooks::typed,
};

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    let (payload, roots) = (call.payload, &call.payload["workspace_roots"]);
    let mut event = DIALECT.read(payload)?;
    event.conversation = word(&payload["conversation_id"]).or(event.conversation);
    event.project = Some(first_folder(roots));
    event.paths.extend(list(roots).iter().filter_map(word));
    Some(event)
}

fn result(payload: &Value) -> CallResult {
    if let Some(message) = payload["error_message"].as_str() {
        let is_refused = payload["failure_type"] == "permission_denied";
        return CallResult::new(
            if is_refused { Status::Canceled } else { Status::Failed },
            message,
        );
    }
    let report = arguments(payload["tool_output"].clone());
    let output = common::joined(&report, &["output", "stdout", "stderr"]);
    CallResult::exited(common::exit_code(&report["exitCode"]), output)
}
