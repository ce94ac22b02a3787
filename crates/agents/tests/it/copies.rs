//! Resumed, forked and delegated conversations.

use eddy_agent_logs::resume;
use serde_json::{Value, json};
use trajectory_format::{Conversation, Kind};

use crate::{CLAUDE, CODEX, GEMINI, fixture, lines, prompts, read, try_read};

const SESSION: &str = "c1a0de00-0000-4000-8000-000000000001";
const FORK: &str = "c1a0de00-0000-4000-8000-000000000002";

fn are_linked(a: &Conversation, b: &Conversation) -> bool {
    a.id != b.id && a.aliases.is_empty() && a.opening.is_some() && a.opening == b.opening
}

#[test]
fn repeated_rows_count_once() {
    for (agent, name) in [(CLAUDE, "claude.jsonl"), (GEMINI, "gemini.jsonl")] {
        let log = fixture(name);
        let rows = log.lines().filter(|row| !row.contains("queue-operation"));
        let once: String = rows.map(|row| format!("{row}\n")).collect();
        assert_eq!(read(agent, name, once.repeat(2)), read(agent, name, once));
    }
}

#[test]
fn a_claude_fork_is_linked_to_its_original() {
    let log = fixture("claude.jsonl");
    let original = read(CLAUDE, &format!("{SESSION}.jsonl"), &log);
    let copied = log.replace(SESSION, FORK);
    let fork = read(CLAUDE, &format!("{FORK}.jsonl"), &copied);
    assert_eq!((&*original.id, &*fork.id), (SESSION, FORK));
    assert!(are_linked(&original, &fork));
    assert_eq!((&fork.steps, &fork.calls), (&original.steps, &original.calls));

    assert_eq!((&original.forked_from, &fork.forked_from), (&None, &None));

    let named = copied.replace(
        r#""sessionId""#,
        &format!(r#""forkedFrom":{{"sessionId":"{SESSION}"}},"sessionId""#),
    );
    // A resumed copy keeps the old session's id on the rows that it copied.
    for log in [log, named] {
        assert_eq!(read(CLAUDE, &format!("{FORK}.jsonl"), log).forked_from.unwrap().id, SESSION);
    }
}

#[test]
fn an_imported_gemini_session_is_linked_to_its_original() {
    let log = fixture("gemini.jsonl");
    let imported = read(GEMINI, "b.jsonl", log.replace("9e000000", "9e111111"));
    assert!(are_linked(&read(GEMINI, "a.jsonl", log), &imported));
}

#[test]
fn short_ids_link_nothing() {
    let message = json!({"id": "msg_1", "content": "Hello", "usage": {"output_tokens": 5}});
    let log = lines(&[
        json!({"type": "user", "uuid": "u1", "timestamp": "2026-01-01T00:00:00Z", "message": {"content": "Hi"}}),
        json!({"type": "assistant", "uuid": "u2", "message": message}),
    ]);
    let conversation = read(CLAUDE, "a.jsonl", log);
    assert!(conversation.opening.is_none());
    assert_eq!((&conversation.calls[0].id, conversation.usage().output_tokens), (&None, 5));
}

fn codex_row(second: u8, kind: &str, payload: Value) -> Value {
    json!({"timestamp": format!("2026-09-01T10:00:{second:02}Z"), "type": kind, "payload": payload})
}

fn codex_turn(second: u8, turn: Value, text: &str, total: u64) -> [Value; 3] {
    let info = json!({"total_token_usage": {"output_tokens": total}});
    [
        json!({"type": "task_started", "turn_id": turn}),
        json!({"type": "user_message", "message": text}),
        json!({"type": "token_count", "info": info}),
    ]
    .map(|event| codex_row(second, "event_msg", event))
}

#[test]
fn a_codex_fork_keeps_the_turns_that_it_copied_and_a_sub_agent_does_not() {
    let id = |time: u8| json!(format!("01a05c68-00{time:02}-7000-8000-000000000000"));
    // Turns are told apart by the time in their ids or, in older logs, by the pause between them.
    for (copied, own, second) in [(id(2), id(4), 0), (Value::Null, Value::Null, 5)] {
        let mut rows = vec![
            codex_row(0, "session_meta", json!({"id": id(3), "forked_from_id": id(1)})),
            codex_row(0, "session_meta", json!({"id": id(1)})),
        ];
        rows.extend(codex_turn(0, copied, "Copied", 100));
        rows.extend(codex_turn(second, own, "Own", 107));
        let fork = read(CODEX, "a.jsonl", lines(&rows));
        assert_eq!((json!(fork.id), prompts(&fork)), (id(3), vec!["Copied", "Own"]));
        assert_eq!((fork.usage().output_tokens, json!(fork.forked_from.unwrap().id)), (107, id(1)));

        rows[0]["payload"]["source"] = json!({"subagent": {"thread_spawn": {}}});
        let helper = read(CODEX, "a.jsonl", lines(&rows));
        assert_eq!((helper.heading(), helper.usage().output_tokens), ("Sub-agent: Own".into(), 7));
        assert_eq!((json!(helper.parent.unwrap().id), helper.forked_from), (id(1), None));
    }
}

#[test]
fn a_sub_agent_has_its_own_id_and_no_prompts() {
    let spawned = r#""source":{"subagent":{"thread_spawn":{"parent_thread_id":"parent"}}}"#;
    for (agent, name, log, resumed) in [
        (CLAUDE, "agent-a1b2c3d.jsonl", fixture("claude.jsonl"), SESSION),
        (GEMINI, "chats/parent/a.jsonl", fixture("gemini.jsonl"), "parent"),
        (CODEX, "a.jsonl", fixture("codex.jsonl").replace(r#""source":"cli""#, spawned), "parent"),
    ] {
        let helper = read(agent, name, log);
        assert!(helper.steps.iter().all(|step| step.depth == 1 && step.kind() != Kind::Prompt));
        assert!(helper.id != SESSION && !helper.aliases.iter().any(|alias| alias == resumed));
        assert_eq!(resume(&helper).unwrap().last().unwrap(), resumed);
    }
}

#[test]
fn a_sub_agent_is_named_after_its_task() {
    let log =
        lines(&[json!({"type": "user", "message": {"content": "Find the parser.\nBe quick."}})]);
    assert_eq!(read(CLAUDE, "agent-a1.jsonl", log).heading(), "Sub-agent: Find the parser.");
}

#[test]
fn what_an_agent_runs_for_itself_is_left_out() {
    let warm_up = lines(&[json!({"type": "user", "message": {"content": "Warmup"}})]);
    assert_eq!(try_read(CLAUDE, "agent-a1.jsonl", warm_up).unwrap(), None);
    let guardian = r#""source":{"subagent":{"other":"guardian"}}"#;
    let log = fixture("codex.jsonl").replace(r#""source":"cli""#, guardian);
    assert_eq!(try_read(CODEX, "a.jsonl", log).unwrap(), None);
}
