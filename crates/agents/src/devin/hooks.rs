//! Devin Local's hooks.

use serde_json::Value;
use trajectory_format::Status;

use crate::calls::number_after;
use crate::cascade::hooks::{self as cascade, DEVIN_VARIABLE};
use crate::claude;
use crate::hook::common::{self, Dialect};
use crate::hook::{EventKind, HookCall, HookEvent, Hooks, word};
use crate::logs::steps::CallResult;

pub(super) const HOOKS: Hooks =
    Hooks { is_default: true, ..Hooks::new(is_sender, read, common::answer) };

const DIALECT: Dialect =
    Dialect { renamed: &[], shells: &["exec"], result, typed: claude::hooks::typed };

/// Devin keeps no log, but an agent that is started from Devin may inherit its variable.
fn is_sender(call: &HookCall) -> bool {
    let has_log = word(&call.payload["transcript_path"]).is_some_and(|log| log.ends_with(".jsonl"));
    call.names_agent || ((call.var)(DEVIN_VARIABLE).is_some() && !has_log)
}

/// The other agents with this layout name their log, and most set Claude Code's variable.
fn may_be_anothers(call: &HookCall) -> bool {
    call.payload.get("transcript_path").is_some() || (call.var)("CLAUDE_PROJECT_DIR").is_some()
}

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    let project = (call.var)(DEVIN_VARIABLE);
    let Some(event) = DIALECT.read(call.payload) else {
        // Devin's own event for the same moment says all that there is to keep.
        let imported = cascade::parse(call.payload).filter(|_| project.is_some())?;
        return Some(HookEvent { kind: EventKind::Activity, project, ..imported });
    };
    if !is_sender(call) && may_be_anothers(call) {
        return None;
    }
    Some(HookEvent { project: project.or(event.project), ..event })
}

fn result(payload: &Value) -> CallResult {
    let response = &payload["tool_response"];
    let text = common::joined(response, &["error", "output"]);
    let (output, last_line) = text.trim_end().rsplit_once('\n').unwrap_or(("", &text));
    match number_after(last_line, "Exit code: ") {
        code @ Some(_) => CallResult::exited(code, output),
        None if response["success"] == false => CallResult::new(Status::Failed, &*text),
        None => CallResult::exited(None, &*text),
    }
}
