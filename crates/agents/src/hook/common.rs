//! The layout of payloads and answers that Claude Code introduced, and most agents follow.

use serde_json::{Value, json};
use trajectory_format::ForeignPath;

use super::event::{EventKind, HookCall, HookEvent, UNKNOWN_EVENT, word};
use crate::logs::steps::CallResult;

/// What differs between the agents that use the layout.
pub struct Dialect {
    /// Pairs of an event's own name and its usual one.
    pub renamed: &'static [(&'static str, &'static str)],
    /// The names of the tools that run a command line.
    pub shells: &'static [&'static str],
    /// What a command printed and how it ended, from the whole payload.
    pub result: fn(&Value) -> CallResult,
    /// The words of a prompt that are the user's. `None` for a program's notice.
    pub typed: fn(&str) -> Option<String>,
}

/// The usual name, in a [`Dialect`], of a compaction's event that takes no context.
pub const COMPACTION: &str = "PostCompaction";

/// For an agent that also reports a compaction with `SessionStart`, which takes the context. The
/// events around it only have the conversation captured, as its end does.
pub const AROUND_COMPACTION: &[(&str, &str)] =
    &[("PreCompact", "SessionEnd"), ("PostCompact", "SessionEnd")];

impl Dialect {
    pub fn read<'a>(&self, payload: &'a Value) -> Option<HookEvent<'a>> {
        let name = word(&payload["hook_event_name"])?;
        let usual = self.renamed.iter().find(|(own, _)| *own == name).map_or(name, |pair| pair.1);
        let (cwd, sub_agent) = (word(&payload["cwd"]), word(&payload["agent_id"]));
        let kind = match usual {
            "SessionStart" => EventKind::of_start(&payload["source"]),
            "UserPromptSubmit" if sub_agent.is_some() => EventKind::Activity,
            "UserPromptSubmit" => {
                EventKind::prompt(payload["prompt"].as_str().and_then(self.typed))
            }
            "PostToolUse" | "PostToolUseFailure" => self.tool_use(payload, cwd),
            "Stop" => EventKind::reply(),
            COMPACTION => EventKind::Compaction,
            "SessionEnd" => EventKind::End,
            "PreToolUse" | "PermissionRequest" | "Notification" | "SubagentStart"
            | "SubagentStop" => EventKind::Activity,
            _ => UNKNOWN_EVENT,
        };
        let mut event = HookEvent {
            name,
            conversation: word(&payload["session_id"]),
            sub_agent,
            project: cwd.map(str::to_owned),
            kind,
            takes_context: usual != COMPACTION,
            paths: Vec::from_iter(cwd),
            ..HookEvent::default()
        };
        event.note_arguments(&payload["tool_input"]);
        Some(event)
    }

    fn tool_use(&self, payload: &Value, cwd: Option<&str>) -> EventKind<'static> {
        let is_shell = word(&payload["tool_name"]).is_some_and(|tool| self.shells.contains(&tool));
        match payload["tool_input"]["command"].as_str() {
            Some(line) if is_shell && payload["is_interrupt"] != true => {
                let step = (self.result)(payload).command(line, cwd.map(str::to_owned));
                EventKind::Commands(vec![step])
            }
            _ => EventKind::Activity,
        }
    }
}

pub fn answer(event: &HookEvent, text: &str) -> String {
    json!({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}})
        .to_string()
}

/// The names in the path of the log that a payload names, from the file's own upwards. Where the
/// log lies tells these agents apart; their variables do not, since one may be started from another.
pub fn log_names<const N: usize>(call: &HookCall) -> [String; N] {
    let mut path = word(&call.payload["transcript_path"]).map(ForeignPath::new);
    std::array::from_fn(|_| {
        let name = path.as_ref().map(|path| path.name().to_owned());
        path = path.take().and_then(|path| path.parent());
        name.unwrap_or_default()
    })
}

/// The texts under these keys, a line apart.
pub fn joined(object: &Value, keys: &[&str]) -> String {
    let texts = keys.iter().filter_map(|key| object[key].as_str());
    Vec::from_iter(texts.filter(|text| !text.is_empty())).join("\n")
}

pub fn exit_code(value: &Value) -> Option<i32> {
    value.as_i64()?.try_into().ok()
}
