//! Cascade's hook payloads. It takes no answer.

use camino::Utf8Path;
use serde_json::Value;
use trajectory_format::ForeignPath;
use windsurf_config::HookFormat;

use super::folders::transcript_folders;
use super::install::{TRANSCRIPT_EVENT, only_ours_asks};
use crate::hook::{
    EventKind, HookCall, HookEvent, Hooks, Message, Transcripts, UNKNOWN_EVENT, word,
};

/// Devin Local runs hooks in Cascade's format too, and sets this variable for them.
pub(crate) const DEVIN_VARIABLE: &str = "DEVIN_PROJECT_DIR";

pub(super) const HOOKS: Hooks = Hooks {
    is_default: true,
    shares_hooks_of: None,
    is_sender: |call| read(call).is_some(),
    read,
    answer: None,
    transcripts: Some(Transcripts {
        event: TRANSCRIPT_EVENT,
        folders: transcript_folders,
        only_ours_asks,
    }),
};

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    if (call.var)(DEVIN_VARIABLE).is_some() { None } else { parse(call.payload) }
}

/// Reads a payload in Cascade's format, whoever sent it.
pub(crate) fn parse(payload: &Value) -> Option<HookEvent<'_>> {
    let (name, info) = (word(&payload["agent_action_name"])?, &payload["tool_info"]);
    let message = |key: &str| {
        let text = info[key].as_str()?;
        Some(Message {
            text: text.into(),
            // A picture alone, or a turn that was stopped, is only in the editor's own copy.
            needs_spool: !text.trim().is_empty(),
            turn: word(&payload["execution_id"]),
            at: word(&payload["timestamp"]).and_then(|stamp| stamp.parse().ok()),
        })
    };
    let transcript = info["transcript_path"].as_str();
    let kind = match name {
        "pre_user_prompt" => message("user_prompt")
            .map_or(EventKind::Unusable("it holds no prompt"), EventKind::Prompt),
        "post_cascade_response" => message("response")
            .map_or(EventKind::Unusable("it holds no response"), EventKind::Reply),
        TRANSCRIPT_EVENT => {
            transcript.map_or(EventKind::Unusable("it names no transcript"), EventKind::Transcript)
        }
        _ if HookFormat::Cascade.events().contains(&name) => EventKind::Activity,
        _ => UNKNOWN_EVENT,
    };
    let conversation =
        word(&payload["trajectory_id"]).or_else(|| Utf8Path::new(transcript?).file_stem());
    let mut event = HookEvent { name, conversation, kind, ..HookEvent::default() };
    event.note_arguments(info);
    if let (EventKind::Reply(_), Some(response)) = (&event.kind, info["response"].as_str()) {
        note_actions(&mut event, response);
    }
    Some(event)
}

/// A response tells each of the turn's actions on a line in italics, such as
/// ``*Created file `/app/a.py`*``. eddy's hooks hear of them in no other way.
fn note_actions<'a>(event: &mut HookEvent<'a>, response: &'a str) {
    let actions =
        response.lines().filter_map(|line| line.trim().strip_prefix('*')?.strip_suffix('*'));
    for action in actions.filter(|action| action.starts_with(char::is_alphabetic)) {
        for quoted in action.split('`').skip(1).step_by(2) {
            event.commands.push(quoted);
            if ForeignPath::new(quoted).is_absolute() {
                event.paths.push(quoted);
            }
        }
    }
}
