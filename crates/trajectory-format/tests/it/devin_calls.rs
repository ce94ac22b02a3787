//! Devin's calls that are slow, stopped or blocked.

use insta::assert_snapshot;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::devin::{Fixture, assistant, said, tool, user};
use crate::support::{assert_sound, damaged, outline, seeded};

const MOVED: &str = "Command running in background with ID: 4f. Run get_output to wait.";
const DIFF: &str = "[Changes since your last read, shown as a unified diff.]\n";

fn exec(answer: &str) -> [Value; 2] {
    tool("exec", json!({ "command": "make" }), answer, json!({}))
}

/// Calls that name the shell of [`MOVED`], with their answers.
fn follow_ups(calls: &[(&str, &str)]) -> Vec<Value> {
    let call = |(number, &(name, answer))| {
        tool(name, json!({ "shell_id": "4f", "timeout": number }), answer, json!({}))
    };
    calls.iter().enumerate().flat_map(call).collect()
}

fn read(messages: &[Value]) -> String {
    let store = Fixture::new();
    store.chain(None, messages);
    outline(&store.read())
}

fn polled(first: &str, answers: &[&str]) -> String {
    let polls: Vec<_> = answers.iter().map(|&answer| ("get_output", answer)).collect();
    read(&[exec(first).to_vec(), follow_ups(&polls)].concat())
}

#[test]
fn polls_of_any_form_join_their_command() {
    let partial = format!("a\nb\n\n===\nStopped waiting for output after 10 seconds. {MOVED}");
    let diff = format!("{DIFF}@@ -2,1 +2,2 @@\n b\n+c\n\nExit code: 2");
    let redrawn =
        [format!("{DIFF}@@ -2 +2,2 @@\n b\n+50%"), format!("{DIFF}@@ -3 +3 @@\n-50%\n+c")];
    let ended = "No more output to read. Shell 4f exited with code 2.";
    let saved = "c\n\nExit code: 2\n\nCut.\n<truncation_notice>\nIn: /tmp/f\n</truncation_notice>";
    for answers in [
        &["c\n\n\nExit code: 2"][..],
        &["a\nb\nc\n\nExit code: 2"],
        &["b\nc\n\nExit code: 2"],
        &["No output yet (still running)", "c", ended, ended],
        &["c", "Exited with code 2 and no output\n\nExit code: 2"],
        &["Output from command in shell 4f:\nc\nExit code: 2"],
        &[&diff],
        &["@@ -2,0 +3 @@\n+c\n", ended],
        &[&redrawn[0], &redrawn[1], ended],
        &[saved],
    ] {
        let expected = r#"command command="make" exit_code=2 output="a\nb\nc""#;
        assert_eq!(polled(&partial, answers), expected, "{answers:?}");
    }
}

#[test]
fn a_command_runs_until_a_poll_gives_its_code() {
    let silent = format!("No output produced after 10.0 seconds. {MOVED}");
    assert_eq!(polled(&silent, &[]), r#"command (Running) command="make""#);
    assert_eq!(
        polled(&silent, &["Exit code: 1\nretrying"]),
        r#"command (Running) command="make" output="Exit code: 1\nretrying""#
    );
    let printed = "--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y";
    assert!(polled(&silent, &[printed]).contains("-x"));
    let quoted = format!("Output from command in shell 9:\n{MOVED}\n\nExit code: 0");
    assert!(
        polled(&quoted, &[]).starts_with(r#"command command="make" exit_code=0 output="Command"#)
    );
}

#[test]
fn a_command_that_was_stopped_is_canceled() {
    let canceled = r#"command (Canceled) command="make" output="a""#;
    assert_eq!(polled("a\nExit code: -1", &[]), canceled);
    assert_eq!(polled(MOVED, &["a\nExit code: -1"]), canceled);
    let calls = [("get_output", "a"), ("kill_shell", "Shell 4f terminated successfully")];
    assert_eq!(read(&[exec(MOVED).to_vec(), follow_ups(&calls)].concat()), canceled);
    let late = [("get_output", "a\nExit code: 0"), calls[1]];
    assert!(read(&[exec(MOVED).to_vec(), follow_ups(&late)].concat()).contains("exit_code=0"));
}

#[test]
fn input_and_polls_of_an_unknown_shell_are_steps_of_their_own() {
    let calls = [("write_to_process", "Written 2 bytes"), ("get_output", "ok\nExit code: 0")];
    assert_snapshot!(read(&[exec(MOVED).to_vec(), follow_ups(&calls)].concat()), @r#"
    command command="make" exit_code=0 output="ok"
    tool arguments={"shell_id":"4f","timeout":0} name="write_to_process" output="Written 2 bytes"
    "#);
    assert!(read(&follow_ups(&calls[1..])).contains(r#"name="get_output""#));
}

#[test]
fn a_blocked_or_interrupted_call_is_canceled() {
    let failed = json!({ "chisel/tool_result_meta": { "success": false } });
    let blocked = json!({ "chisel/tool_failure": { "reason": { "Blocked": {} } } });
    let run =
        |command: &str, answer, marks| tool("exec", json!({ "command": command }), answer, marks);
    let calls = [
        run("a", "No", blocked),
        run("b", "Tool call was blocked by a hook", failed.clone()),
        run("c", "Permission denied (os error 13)", failed),
    ];
    let [unanswered, _] = exec("");
    let stop = said("system", "[Response interrupted by user]", json!({}));
    assert_snapshot!(read(&[calls.concat(), vec![unanswered, stop]].concat()), @r#"
    command (Canceled) command="a" output="No"
    command (Canceled) command="b" output="Tool call was blocked by a hook"
    command (Failed) command="c" output="Permission denied (os error 13)"
    command (Canceled) command="make"
    "#);
}

#[test]
fn the_editors_record_supplies_calls_that_have_no_result_or_no_message() {
    let store = Fixture::new();
    let [unanswered, _] = exec("");
    store.chain(None, &[user("Go"), unanswered]);
    let table = "CREATE TABLE tool_call_state (session_id, tool_call_id, tool_call_json, tool_call_update_json)";
    store.db.execute(table, []).unwrap();
    let revision = || store.store().sessions().unwrap().remove(0).revision;
    let before = revision();
    for (id, status, marks) in [
        ("call", "failed", json!({ "cognition.ai/canceled": true })),
        ("blocked", "failed", json!({})),
        ("streamed", "completed", json!({})),
        ("hook", "failed", json!({ "cognition.ai/hookId": "h" })),
    ] {
        let call = json!({ "kind": "execute", "rawInput": { "command": id } }).to_string();
        let update = json!({ "status": status, "_meta": marks }).to_string();
        store
            .db
            .execute("INSERT INTO tool_call_state VALUES ('s', ?, ?, ?)", (id, call, update))
            .unwrap();
    }
    assert_ne!(revision(), before);
    assert_snapshot!(outline(&store.read()), @r#"
    prompt text="Go"
    command (Canceled) command="make"
    command (Canceled) command="blocked"
    "#);
}

#[test]
fn a_hand_off_is_a_sub_agents_task() {
    let store = Fixture::new();
    let asked = store.chain(None, &[user("Go")]);
    let mut task = user("Do the work");
    task["metadata"]["extensions"] = json!({ "subagent/handoff": true });
    store.chain(None, &[task, assistant("Did it")]);
    store.chain(asked, &[assistant("Done")]);
    assert_snapshot!(outline(&store.read()), @r#"
    prompt text="Go"
    tool (depth 1) arguments={"prompt":"Do the work"} name="subagent"
    reply (depth 1) text="Did it"
    reply text="Done"
    "#);
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_answers_are_joined_soundly(
        answers in damaged(format!(
            "é\n\n===\n{MOVED}|{DIFF}@@ -1 +1,2 @@\n é\n+ü|ü\nö|@@ -9,1 +9 @@\n-ö\n+|No more output, code 3."
        ).into()),
    ) {
        let answers = String::from_utf8_lossy(&answers);
        let mut answers = answers.split('|');
        let first = exec(answers.next().unwrap());
        let polls: Vec<_> = answers.map(|answer| ("get_output", answer)).collect();
        let store = Fixture::new();
        store.chain(None, &[first.to_vec(), follow_ups(&polls)].concat());
        assert_sound(&store.read());
    }
}
