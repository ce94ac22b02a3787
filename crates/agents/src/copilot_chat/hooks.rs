//! The hooks of VS Code's chat, as its source gives them. They have not been tried against the
//! program.

use serde_json::Value;

use super::tools::reported_exit_code;
use crate::claude;
use crate::hook::common::{self, COMPACTION, Dialect};
use crate::hook::{HookCall, Hooks};
use crate::logs::steps::CallResult;

pub(super) const HOOKS: Hooks = Hooks {
    shares_hooks_of: Some("copilot"),
    ..Hooks::new(is_sender, |call| DIALECT.read(call.payload), common::answer)
};

const DIALECT: Dialect = Dialect {
    renamed: &[("PreCompact", COMPACTION)],
    shells: &["run_in_terminal"],
    result,
    typed: claude::hooks::typed,
};

fn is_sender(call: &HookCall) -> bool {
    let [_log, _transcripts, extension] = common::log_names(call);
    extension.eq_ignore_ascii_case("GitHub.copilot-chat")
}

fn result(payload: &Value) -> CallResult {
    let output = payload["tool_response"].as_str().unwrap_or_default();
    CallResult::exited(reported_exit_code(output), output)
}
