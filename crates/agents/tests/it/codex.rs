//! What is particular to Codex.

use serde_json::{Value, json};
use trajectory_format::{Conversation, Kind, Origin, Step};

use crate::sources::Home;
use crate::{CODEX, lines, prompts, read, with, write};

const THREAD: &str = "01a05c68-0001-7000-8000-000000000001";
const FORK: &str = "01a05c68-0009-7000-8000-000000000002";

fn row(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

fn header(fields: Value) -> Value {
    row("session_meta", with(json!({"id": THREAD, "cwd": "/srv/shop"}), fields))
}

fn typed(text: &str) -> Value {
    row("event_msg", json!({"type": "user_message", "message": text}))
}

fn reply(text: &str) -> Value {
    row("response_item", json!({"type": "message", "role": "assistant", "content": text}))
}

fn tokens(total: u64, last: u64) -> Value {
    let info = json!({"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}});
    row("event_msg", json!({"type": "token_count", "info": info}))
}

fn call(name: &str, arguments: &str, output: &[&str]) -> [Value; 2] {
    let output = Vec::from_iter(output.iter().map(|text| json!({"text": text})));
    [
        json!({"type": "function_call", "call_id": "c", "name": name, "arguments": arguments}),
        json!({"type": "function_call_output", "call_id": "c", "output": output}),
    ]
    .map(|item| row("response_item", item))
}

fn conversation(rows: &[Value]) -> Conversation {
    read(CODEX, "a.jsonl", lines(rows))
}

fn rollout(name: &str) -> String {
    format!(".codex/sessions/2026/09/01/rollout-2026-09-01T10-00-00-{name}.jsonl")
}

const DONE: &str = "Script completed\nWall time 1 seconds\nOutput:\n";

/// The command line, output, exit code and status of each step.
fn commands(calls: &[[Value; 2]]) -> Value {
    let steps = json!(conversation(&calls.concat()).steps);
    let keys = ["command", "output", "exit_code", "status"];
    steps.as_array().unwrap().iter().map(|step| json!(keys.map(|key| &step[key]))).collect()
}

#[test]
fn a_script_gives_its_command_the_exit_code_however_it_prints_it() {
    let script = r#"text(await tools.exec_command({cmd:"make"}))"#;
    for printed in [
        &[r#"{"chunk_id":"a","exit_code":2,"output":"No rule"}"#][..],
        &[r#"{"chunk_id":"a","exit_code":2}"#, "No rule"],
        &[
            "Warning: truncated output (9)\nTotal output lines: 1\n\n{\"exit_code\":2,\"output\":\"No rule\"}",
        ],
        &["BUILD\n{\"chunk_id\":\"a\",\"exit_code\":2,\"output\":\"No rule\"}"],
        &["No rule", "EXIT=2"],
        &["No rule\nexit_code: 2"],
    ] {
        let output = [&[DONE], printed].concat();
        assert_eq!(
            commands(&[call("exec", script, &output)]),
            json!([["make", "No rule", 2, "done"]])
        );
    }
    for data in [r#"{"output":"dist","exit_code":"none"}"#, r#"[["lint","pending","1m"]]"#] {
        assert_eq!(
            commands(&[call("exec", script, &[DONE, data])]),
            json!([["make", data, null, "done"]])
        );
    }
}

#[test]
fn polls_and_waits_are_joined_to_their_command() {
    let start =
        r#"await Promise.all([tools.exec_command({cmd:"fmt"}), tools.exec_command({cmd:"make"})])"#;
    let calls = [
        call(
            "exec",
            start,
            &[DONE, r#"{"exit_code":0,"output":""}"#, r#"{"session_id":7,"output":"One\n"}"#],
        ),
        call(
            "exec",
            "tools.write_stdin({session_id:7,chars:\"\"})",
            &["Script running with cell ID 3\nOutput:\n"],
        ),
        call("wait", r#"{"cell_id":"3"}"#, &[DONE, r#"{"exit_code":1,"output":"Two"}"#]),
    ];
    assert_eq!(commands(&calls[..2])[1], json!(["make", "One\n", null, "running"]));
    assert_eq!(commands(&calls), json!([["fmt", "", 0, "done"], ["make", "One\nTwo", 1, "done"]]));
}

#[test]
fn a_script_updates_the_plan() {
    let script = r#"tools.update_plan({plan:[{step:"Round","status":"completed"},{status:"in_progress",step:"Test"}]})"#;
    let [plan] = &conversation(&call("exec", script, &[DONE, "{}"])).steps[..] else {
        panic!("one step")
    };
    let todos =
        json!([{"text": "Round", "state": "completed"}, {"text": "Test", "state": "in_progress"}]);
    assert_eq!(json!(plan)["todos"], todos);
}

#[test]
fn a_prompt_is_the_request_alone_with_its_origin() {
    for (source, text, kept, origin) in [
        (
            "cli",
            "# Files mentioned:\n## a.png: /a.png\n## My request:\nFix it",
            "Fix it",
            Origin::Typed,
        ),
        (
            "cli",
            "# Files mentioned:\n## Fix the…: /a.txt\n## My request:\n",
            "Fix the…",
            Origin::Typed,
        ),
        ("cli", "<recommended_plugins>A</recommended_plugins>\nFix it", "Fix it", Origin::Typed),
        ("cli", "<my_task>Fix it</my_task>", "", Origin::Typed),
        ("cli", "PLEASE IMPLEMENT THIS PLAN:\n# Totals", "", Origin::Plan),
        ("cli", "<heartbeat>Look again</heartbeat>", "", Origin::Program),
        ("exec", "Fix it", "", Origin::Program),
    ] {
        let read = conversation(&[header(json!({"source": source})), typed(text)]);
        let kept = if kept.is_empty() { text } else { kept };
        assert_eq!((prompts(&read), read.steps[0].origin), (vec![kept], origin));
    }
}

#[test]
fn a_goal_is_one_prompt() {
    let goal =
        row("event_msg", json!({"type": "thread_goal_updated", "goal": {"objective": "Port it"}}));
    assert_eq!(prompts(&conversation(&[goal.clone(), reply("Done."), goal.clone()])), ["Port it"]);
    assert_eq!(prompts(&conversation(&[goal.clone(), typed("/goal Port it")])), ["/goal Port it"]);
    let [by_agent, output] = call("create_goal", "{}", &["Set"]);
    assert!(prompts(&conversation(&[by_agent, goal, output])).is_empty());
}

#[test]
fn messages_and_questions_to_the_user_are_talk() {
    let question = r#"{"questions":[{"title":"Which rate?","options":["7%","19%"]}]}"#;
    let answer = r#"<send_user_message_question_reply>[{"answer":"19%"}]</send_user_message_question_reply>"#;
    let mut rows = [
        call("send_message_to_user_async", r#"{"message":"Halfway."}"#, &["{}"]),
        call("request_user_input_async", question, &["{}"]),
    ]
    .concat();
    rows.extend([
        typed(answer),
        reply("Done.\n\n::git-push{cwd=\"/a\"}\n::git-create-pr{url=\"https://host.test/pull/7\"}"),
    ]);
    let steps = conversation(&rows).steps;
    let texts = Vec::from_iter(steps[..4].iter().map(|step| json!(step)["text"].take()));
    assert_eq!(texts, ["Halfway.", "Which rate?\n- 7%\n- 19%", "19%", "Done."]);
    assert_eq!(steps[4].pull_request(), Some("https://host.test/pull/7"));
}

#[test]
fn a_compaction_gives_one_summary_and_counts_once() {
    let record = |input| row("token_usage_record", json!({"usage": {"input_tokens": input}}));
    let compacted =
        row("compacted", json!({"message": "Another language model wrote:\nTotals are rounded."}));
    for last in [tokens(10, 0), tokens(910, 900)] {
        let read = conversation(&[
            record(10),
            tokens(10, 10),
            reply("Totals are rounded."),
            record(900),
            compacted.clone(),
            last,
        ]);
        assert_eq!(Vec::from_iter(read.steps.iter().map(Step::kind)), [Kind::Summary]);
        assert_eq!(read.usage().input_tokens, 910);
    }
}

#[test]
fn the_header_names_the_remote_and_further_folders() {
    let git = json!({"repository_url": "https://me:word@host.test/shop.git"});
    let read = conversation(&[
        header(json!({"git": git, "runtime_workspace_roots": ["/srv/shop", "/srv/api"]})),
        typed("Hi"),
    ]);
    assert_eq!(
        (read.remote.unwrap(), read.folders),
        ("https://host.test/shop.git".into(), vec!["/srv/api".into()])
    );
}

#[test]
fn a_name_or_an_import_changes_only_the_thread_that_it_is_about() {
    let log = lines(&[header(json!({})), typed("Hi")]);
    let home =
        Home::with(&[(&rollout(THREAD), &log), (&rollout(FORK), &log.replace(THREAD, FORK))]);
    let import =
        json!({"records": [{"source_path": r"C:\logs\s1.jsonl", "imported_thread_id": THREAD}]});
    for (name, content) in [
        (
            "session_index.jsonl",
            lines(&["Old", "Totals"].map(|name| json!({"id": THREAD, "thread_name": name}))),
        ),
        ("external_agent_session_imports.json", import.to_string()),
    ] {
        let (digest, before) = (home.scan().0, home.stamps());
        write(&home.path.join(".codex").join(name), content);
        let after = home.stamps();
        assert!(home.scan().0 != digest && after[0] != before[0] && after[1] == before[1]);
    }
    let thread = home.conversations().remove(0);
    assert_eq!(
        (thread.heading(), json!(thread.copy_of)),
        ("Totals".into(), json!({"agent": "claude", "id": "s1"}))
    );
}

#[test]
fn a_later_file_of_a_thread_takes_back_the_turns_after_its_base() {
    let numbered = |from: usize, rows: &[Value]| {
        lines(&Vec::from_iter(
            (from..).zip(rows).map(|(n, row)| with(row.clone(), json!({"ordinal": n}))),
        ))
    };
    let home = Home::with(&[(
        &rollout(THREAD),
        &numbered(0, &[header(json!({})), typed("Kept"), typed("Rewound")]),
    )]);
    let before = home.stamps();
    let base = header(json!({"history_base": {"thread_id": THREAD, "end_ordinal_exclusive": 2}}));
    write(
        &home.path.join(rollout(&format!("{THREAD}_{FORK}"))),
        numbered(2, &[base, typed("Instead")]),
    );
    assert_ne!(home.stamps()[0], before[0]);
    let [first, second] = &home.conversations()[..] else { panic!("two files") };
    assert_eq!((&first.steps, prompts(first)), (&second.steps, vec!["Kept", "Rewound", "Instead"]));
    assert_eq!(Vec::from_iter(first.steps.iter().map(Step::stands)), [true, false, true]);
}

#[test]
fn a_fork_has_the_ids_of_the_original_on_what_it_copied() {
    let at = |second: usize, row: &Value| {
        with(row.clone(), json!({"timestamp": format!("2026-09-01T10:00:{second:02}Z")}))
    };
    let rows = [header(json!({})), typed("Copied"), reply("Done."), tokens(10, 10)];
    let original = Vec::from_iter(rows.iter().enumerate().map(|(place, row)| at(place * 2, row)));
    let start = json!({"id": FORK, "forked_from_id": THREAD, "timestamp": "2026-09-01T10:00:30Z"});
    let archived = rollout(THREAD).replace("sessions/2026/09/01", "archived_sessions");
    // A copy has the time of copying, or keeps its old one.
    for copies in [Vec::from_iter(rows.iter().map(|row| at(30, row))), original.clone()] {
        let fork =
            [vec![at(30, &header(start.clone()))], copies, vec![at(40, &typed("Own"))]].concat();
        let home = Home::with(&[(&archived, &lines(&original)), (&rollout(FORK), &lines(&fork))]);
        let [original, fork] = &home.conversations()[..] else { panic!("two threads") };
        assert_eq!((&fork.steps[..2], &fork.calls), (&original.steps[..], &original.calls));
        assert_eq!(prompts(fork), ["Copied", "Own"]);
    }
}
