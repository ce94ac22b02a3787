//! What is particular to Claude Code.

use serde_json::{Value, json};
use trajectory_format::{Body, Conversation, Origin, Status, Step};

use crate::sources::Home;
use crate::{CLAUDE, lines, prompts, read, with};

fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}})
}

fn assistant(block: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [block]}})
}

fn call(id: &str, name: &str, input: Value) -> Value {
    assistant(json!({"type": "tool_use", "id": id, "name": name, "input": input}))
}

fn result(id: &str, content: &str, detail: Value) -> Value {
    let block = json!({"type": "tool_result", "tool_use_id": id, "content": content});
    json!({"type": "user", "message": {"content": [block]}, "toolUseResult": detail})
}

fn conversation(rows: &[Value]) -> Conversation {
    read(CLAUDE, "a.jsonl", lines(rows))
}

fn field(step: &Step, name: &str) -> Value {
    json!(step)[name].take()
}

#[test]
fn a_prompt_has_the_origin_that_its_row_tells() {
    for (text, fields, origin) in [
        ("Fix it", json!({"entrypoint": "claude-desktop", "promptSource": "sdk"}), Origin::Typed),
        ("Fix it", json!({"entrypoint": "sdk-ts", "origin": {"kind": "human"}}), Origin::Typed),
        ("<div>Fix it</div>", json!({}), Origin::Typed),
        ("Fix it", json!({"entrypoint": "sdk-cli"}), Origin::Program),
        ("Fix it", json!({"origin": {"kind": "timer"}}), Origin::Program),
        (
            "<build-event>It failed</build-event>",
            json!({"origin": {"kind": "human"}}),
            Origin::Program,
        ),
        ("Implement the following plan:\n# Totals", json!({}), Origin::Plan),
        ("Carry out:\n# Totals", json!({"planContent": "# Totals"}), Origin::Plan),
    ] {
        assert_eq!(conversation(&[with(user(text), fields)]).steps[0].origin, origin, "{text}");
    }
}

#[test]
fn notices_are_no_prompts_and_hold_none_up_in_the_queue() {
    let queue = |operation, content| json!({"type": "queue-operation", "operation": operation, "content": content});
    let rows = [
        user("Build it"),
        user("Tool loaded."),
        queue("enqueue", json!(r#"{"task_id":"b1","task_type":"local_bash"}"#)),
        queue("enqueue", json!(r#"{"task_id":"b2","task_type":"local_bash"}"#)),
        queue("remove", Value::Null),
        queue("enqueue", json!("And lint it")),
        queue("remove", Value::Null),
        user("<teammate-message teammate_id=\"lead\">\n{\"type\":\"idle\"}\n</teammate-message>"),
        user(
            "<teammate-message teammate_id=\"lead\" color=\"red\">\nTests pass.\n</teammate-message>",
        ),
    ];
    let read = conversation(&rows);
    assert_eq!((prompts(&read), read.steps.len()), (vec!["Build it", "And lint it"], 3));
    assert_eq!(field(&read.steps[2], "output"), "Tests pass.");
}

#[test]
fn a_background_task_gives_its_end_to_its_call() {
    let polled = json!({"task": {"task_id": "b1", "output": "2 failed", "exitCode": 1}});
    let notice = "<task-notification><task-id>a1</task-id><result>It is in tax.rs.</result></task-notification>";
    let rows = [
        call("t1", "Bash", json!({"command": "make test"})),
        result("t1", "Started", json!({"stdout": "", "backgroundTaskId": "b1"})),
        call("t2", "Agent", json!({"prompt": "Find it"})),
        result("t2", "Wait for it.", json!({"isAsync": true, "agentId": "a1"})),
        call("t3", "TaskOutput", json!({"task_id": "b1"})),
        result("t3", "2 failed", polled),
        user(notice),
        user(notice),
    ];
    let [command, agent] = &conversation(&rows).steps[..] else { panic!("two steps") };
    assert_eq!(
        (field(command, "output"), field(command, "exit_code")),
        (json!("2 failed"), json!(1))
    );
    assert_eq!(field(agent, "output"), "It is in tax.rs.");
}

#[test]
fn calls_that_share_an_id_each_get_their_result_and_one_that_never_ran_is_canceled() {
    let mut blocked =
        result("t", "<tool_use_error>Sibling tool call errored</tool_use_error>", Value::Null);
    blocked["message"]["content"][0]["is_error"] = true.into();
    let [first, second] = ["ls", "pwd"].map(|line| call("t", "Bash", json!({"command": line})));
    let steps = conversation(&[first, second, result("t", "a.rs", Value::Null), blocked]).steps;
    assert_eq!((field(&steps[0], "output"), steps[1].status), (json!("a.rs"), Status::Canceled));
}

#[test]
fn a_sub_agents_work_is_read_from_progress_rows_unless_it_has_a_log() {
    let progress = |row| json!({"type": "progress", "data": {"type": "agent_progress", "agentId": "a1", "message": row}});
    let log = lines(&[
        user("Fix it"),
        progress(user("Run the tests")),
        progress(call("t", "Bash", json!({"command": "make test"}))),
        progress(result("t", "ok", Value::Null)),
    ]);
    let parent = (".claude/projects/p/s.jsonl", &*log);
    let alone = Home::with(&[parent]).conversations().remove(0);
    assert_eq!(Vec::from_iter(alone.steps.iter().map(|step| step.depth)), [0, 1, 1]);
    assert_eq!((prompts(&alone), field(&alone.steps[2], "exit_code")), (vec!["Fix it"], json!(0)));
    let home = Home::with(&[parent, (".claude/projects/p/s/subagents/agent-a1.jsonl", "")]);
    assert_eq!(home.conversations()[0].steps.len(), 1);
}

#[test]
fn a_long_output_is_read_only_from_the_sessions_own_folder() {
    let log = lines(
        &["/moved/tool-results/b1.txt", "../../../../../secret.txt"]
            .map(|path| {
                let detail = json!({"stdout": "Start", "persistedOutputPath": path});
                [call("t", "Bash", json!({"command": path})), result("t", "Start", detail)]
            })
            .concat(),
    );
    let home = Home::with(&[
        (".claude/projects/p/s.jsonl", &log),
        (".claude/projects/p/s/tool-results/b1.txt", "Start and end"),
        ("secret.txt", "Other"),
    ]);
    let outputs =
        Vec::from_iter(home.conversations()[0].steps.iter().map(|step| field(step, "output")));
    assert_eq!(outputs, ["Start and end", "Start"]);
}

#[test]
fn commits_and_pull_requests_are_recorded_once() {
    let url = "https://host.test/shop/pull/7";
    let operation = json!({"commit": {"sha": "abc1234", "kind": "committed"}, "pr": {"url": url, "action": "created"}});
    let link = |url| json!({"type": "pr-link", "prUrl": url});
    let other = "https://host.test/shop/pull/8";
    let rows = [
        call("t", "Bash", json!({"command": "ship"})),
        result("t", "", json!({"gitOperation": operation})),
        link(url),
        link(other),
        link(other),
    ];
    let steps = conversation(&rows).steps;
    assert_eq!(Vec::from_iter(steps.iter().filter_map(Step::commit)), ["abc1234"]);
    assert_eq!(Vec::from_iter(steps.iter().filter_map(Step::pull_request)), [url, other]);
}

#[test]
fn each_request_counts_once_whatever_id_it_has() {
    for id in ["relay", "msg_the_same_long_id_every_time"] {
        let answer = |input| json!({"type": "assistant", "message": {"id": id, "content": "Yes", "usage": {"input_tokens": input}}});
        let rows = [user("One"), answer(100), answer(100), user("Two"), answer(100)];
        let read = conversation(&rows);
        assert_eq!(read.usage().input_tokens, 200);
        assert!(read.calls[1].id.is_none());
    }
}

#[test]
fn an_advisor_has_its_advice_and_its_tokens_kept() {
    let content = json!([
        {"type": "server_tool_use", "id": "s", "name": "advisor", "input": {}},
        {"type": "advisor_tool_result", "tool_use_id": "s", "content": {"text": "Round half up."}},
    ]);
    let parts = json!([{"type": "message", "input_tokens": 10}, {"type": "advisor_message", "model": "big", "input_tokens": 900}]);
    let message =
        json!({"id": "m", "content": content, "usage": {"input_tokens": 10, "iterations": parts}});
    let read = conversation(&[json!({"type": "assistant", "message": message})]);
    assert_eq!((read.usage().input_tokens, read.calls[1].model.as_deref()), (910, Some("big")));
    assert_eq!(field(&read.steps[0], "output"), "Round half up.");
}

#[test]
fn a_step_names_its_folder_where_that_is_not_the_projects() {
    let rows = [r"C:\shop", "c:/shop", r"C:\api"].map(|cwd| with(user("Go"), json!({"cwd": cwd})));
    let folders = Vec::from_iter(conversation(&rows).steps.into_iter().map(|step| step.folder));
    assert_eq!(folders, [None, None, Some(r"C:\api".into())]);
}

#[test]
fn a_branch_that_was_left_stands_if_it_went_on_or_its_edits_cannot_have_been_undone() {
    let linked =
        |row, uuid: &str, parent: &str| with(row, json!({"uuid": uuid, "parentUuid": parent}));
    let start = [
        linked(user("Start"), "0", ""),
        linked(user("Left"), "1", "0"),
        linked(call("t", "Write", json!({"file_path": "/a", "content": "x"})), "2", "1"),
        linked(result("t", "Done", Value::Null), "3", "2"),
        linked(user("Right"), "4", "0"),
    ];
    let checkpoint = json!({"type": "file-history-snapshot"});
    let goes_on = linked(assistant(json!("Written.")), "5", "3");
    for (more, stands) in
        [(vec![], true), (vec![checkpoint.clone()], false), (vec![checkpoint, goes_on], true)]
    {
        let steps = conversation(&[&start[..], &more].concat()).steps;
        let prompt = |text: &str| {
            steps.iter().find(|step| step.body == Body::Prompt { text: text.into() }).unwrap()
        };
        assert_eq!((prompt("Left").stands(), prompt("Right").stands()), (stands, true));
    }
}

#[test]
fn a_summary_is_kept_without_the_reminder_in_it() {
    let text = "This session is being continued.\n\n<system-reminder>Tools</system-reminder>\nTotals are rounded.";
    let steps = conversation(&[with(user(text), json!({"isCompactSummary": true}))]).steps;
    assert_eq!(steps[0].body, Body::Summary { text: "Totals are rounded.".into() });
}
