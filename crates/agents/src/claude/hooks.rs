//! Claude Code's hooks.

use serde_json::Value;
use trajectory_format::{Origin, Status};

use super::calls;
use super::input::Input;
use crate::hook::common::{self, AROUND_COMPACTION, Dialect};
use crate::hook::{HookCall, HookEvent, Hooks};
use crate::logs::steps::CallResult;

pub(super) const HOOKS: Hooks = Hooks::new(is_sender, read, common::answer);

const DIALECT: Dialect =
    Dialect { renamed: AROUND_COMPACTION, shells: &["Bash", "PowerShell"], result, typed };

fn is_sender(call: &HookCall) -> bool {
    let [_log, _project, folder] = common::log_names(call);
    folder == "projects"
}

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    let event = DIALECT.read(call.payload)?;
    // The payload's folder follows each `cd`.
    Some(HookEvent { project: (call.var)("CLAUDE_PROJECT_DIR").or(event.project), ..event })
}

fn result(payload: &Value) -> CallResult {
    if let Some(error) = payload["error"].as_str() {
        return calls::failure(error);
    }
    let response = &payload["tool_response"];
    let output = common::joined(response, &["stdout", "stderr"]);
    if response["interrupted"] == true {
        CallResult::new(Status::Canceled, output)
    } else {
        CallResult::exited(Some(0), output)
    }
}

/// Agents that follow Claude Code's hooks word their notices as it does, and use this too.
pub(crate) fn typed(text: &str) -> Option<String> {
    match Input::of(&[text.into()]) {
        Input::Prompt(text, origin) if origin != Origin::Program => Some(text),
        _ => None,
    }
}
