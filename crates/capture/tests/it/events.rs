use eddy_capture::Event;
use eddy_capture::event::{CascadeAction, DevinAction, ParseError, Replacement};
use proptest::prelude::*;
use serde_json::{Value, json};
use trajectory_format::Agent;

use crate::rig::{cascade, prompt};
use crate::schedule::seeded;

const CASCADE_EVENTS: [&str; 12] = [
    "pre_read_code",
    "post_read_code",
    "pre_write_code",
    "post_write_code",
    "pre_run_command",
    "post_run_command",
    "pre_mcp_tool_use",
    "post_mcp_tool_use",
    "pre_user_prompt",
    "post_cascade_response",
    "post_cascade_response_with_transcript",
    "post_setup_worktree",
];
const DEVIN_EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "Stop",
    "PostCompaction",
    "SessionEnd",
];

fn parse(payload: &Value) -> Event {
    Event::parse(payload.to_string().as_bytes()).unwrap()
}

fn raw_prompt(json_text: &str) -> String {
    format!(
        r#"{{"agent_action_name": "pre_user_prompt",
        "tool_info": {{"user_prompt": "{json_text}"}}}}"#
    )
}

#[test]
fn every_event_reads_as_its_own_variant_whatever_its_fields_hold() {
    let cascade = CASCADE_EVENTS.map(|name| ("agent_action_name", name, Agent::CASCADE));
    let devin = DEVIN_EVENTS.map(|name| ("hook_event_name", name, Agent::DEVIN));
    for (key, name, agent) in cascade.into_iter().chain(devin) {
        let bare = parse(&json!({key: name}));
        assert_eq!((bare.name(), bare.agent(), bare.session_id()), (name, agent, None));
        let action = match &bare {
            Event::Cascade(event) => format!("{:?}", event.action),
            Event::Devin(event) => format!("{:?}", event.action),
        };
        let variant = action.split([' ', '(']).next().unwrap();
        assert!(variant.eq_ignore_ascii_case(&name.replace('_', "")), "{name} is {variant}");

        for junk in [Value::Null, json!(7), json!([])] {
            let filled = json!({
                key: name, "trajectory_id": junk, "session_id": junk, "timestamp": junk,
                "model_name": junk, "tool_info": junk, "prompt": junk, "tool_response": junk,
            });
            assert_eq!(parse(&filled), bare);
        }
    }
}

#[test]
fn cascade_fields_are_read() {
    let edits = json!([{"old_string": "", "new_string": "fn main() {}"}]);
    let mut payload =
        cascade("post_write_code", "c1", json!({"file_path": "/a.rs", "edits": edits}));
    payload["timestamp"] = json!("2026-06-29T10:15:30.123456-07:00");
    payload["execution_id"] = json!("e1");
    let Event::Cascade(event) = parse(&payload) else { panic!("not Cascade's") };
    assert_eq!(event.timestamp.unwrap().to_string(), "2026-06-29T17:15:30.123456Z");
    assert_eq!(event.execution_id.as_deref(), Some("e1"));
    let CascadeAction::PostWriteCode(write) = event.action else { panic!("not a write") };
    assert_eq!(write.file_path.as_deref(), Some("/a.rs"));
    let new_string = Some("fn main() {}".to_owned());
    assert_eq!(write.edits, [Replacement { old_string: Some(String::new()), new_string }]);
}

#[test]
fn devin_fields_are_read() {
    let event = parse(
        &json!({"hook_event_name": "UserPromptSubmit", "session_id": "calm-otter", "prompt": "Hi"}),
    );
    assert_eq!((event.session_id(), event.prompt()), (Some("calm-otter"), Some("Hi")));

    let Event::Devin(event) = parse(&json!({
        "hook_event_name": "PostToolUse", "tool_name": "exec", "tool_input": {"command": "ls"},
        "tool_response": {"success": true, "output": "src", "error": null},
    })) else {
        panic!("not Devin's")
    };
    let DevinAction::PostToolUse { call, tool_response } = event.action else { panic!("no tool") };
    assert_eq!(call.tool_input, Some(json!({"command": "ls"})));
    assert_eq!((tool_response.success, tool_response.output.as_deref()), (Some(true), Some("src")));
}

#[test]
fn raw_control_characters_and_half_surrogates_are_read() {
    let payload = raw_prompt("a\tb\r\n\x1b[0m \\\"q\\\" \\\\ \\ud83d \\ud83d\\ude00 \\u00e9");
    let event = Event::parse(payload.as_bytes()).unwrap();
    assert_eq!(event.prompt(), Some("a\tb\r\n\x1b[0m \"q\" \\ \u{fffd} 😀 é"));
}

#[test]
fn byte_order_marks_are_understood() {
    let payload = prompt("c1", "déjà vu");
    let text = format!("\u{feff}{payload:#}\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(Event::parse(bytes).unwrap(), parse(&payload));
    }
}

#[test]
fn what_is_no_event_says_why() {
    assert!(matches!(Event::parse(b"{\"agent_"), Err(ParseError::Json(_))));
    assert!(matches!(Event::parse("[".repeat(100_000).as_bytes()), Err(ParseError::Json(_))));
    assert!(matches!(Event::parse(b"[1]"), Err(ParseError::Unnamed)));
    let unknown = Event::parse(br#"{"hook_event_name": "PreCompact"}"#).unwrap_err();
    assert_eq!(unknown.event_name(), Some("PreCompact"));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_text_survives_with_its_control_characters_raw(text in r#"[\x00-\x1f"\\ué😀d8 ]{0,20}"#) {
        let payload = raw_prompt(&text.replace('\\', "\\\\").replace('"', "\\\""));
        let event = Event::parse(payload.as_bytes()).unwrap();
        prop_assert_eq!(event.prompt(), Some(text.as_str()));
    }

    #[test]
    fn a_string_that_never_ends_is_an_error(text in r"[\x00\\ué😀d80+]{0,20}") {
        let parsed = Event::parse(format!("\"{text}").as_bytes());
        prop_assert!(matches!(parsed, Err(ParseError::Json(_))));
    }
}
