//! `eddy stats`.

use std::fs;

use serde_json::{Value, json};
use trajectory_format::Agent;

use crate::support::{Home, chat, column, prompt};

#[test]
fn stats_follow_each_prompts_month_and_know_what_only_eddy_has() {
    let home = Home::new();
    let mut long = chat(Agent::CASCADE, "long", "/work/app", 31, [prompt("One"), prompt("Two")]);
    long.updated = Some("2026-04-02T00:00:00Z".parse().unwrap());
    long.steps[1].at = long.updated;
    home.save(&long);
    for id in ["calm-fox", "wild-owl"] {
        home.save(&chat(Agent::DEVIN, id, "/work/site", 2, [prompt("Three")]));
    }
    let stats = home.json(&["stats"]);
    assert_eq!([&stats["conversations"], &stats["prompts"], &stats["only_in_eddy"]], [3, 4, 0]);
    assert_eq!(column(&stats["months"], "name"), ["2026-03", "2026-04"]);
    assert_eq!([&stats["months"][0]["prompts"], &stats["months"][1]["prompts"]], [3, 1]);
    assert_eq!(home.json(&["stats", "--since", "2026-04"])["prompts"], 1);

    fs::remove_file(home.sealed_file("long")).unwrap();
    let store = rusqlite::Connection::open(home.devin_store()).unwrap();
    store
        .execute_batch("PRAGMA foreign_keys = OFF; DELETE FROM sessions WHERE id = 'wild-owl'")
        .unwrap();
    drop(store);
    assert_eq!(home.json(&["stats"])["only_in_eddy"], 2);
}

#[test]
fn stats_line_up_wide_names() {
    let home = Home::new();
    for (id, project) in [("wide", "/work/書店"), ("narrow", "/work/shop")] {
        home.save(&chat(Agent::DEVIN, id, project, 2, [prompt("Hello")]));
    }
    let page = home.text(&["stats"]);
    let rest = |name| page.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    assert_eq!(rest("書店"), rest("shop"));
}

#[test]
fn stats_count_a_shared_call_once() {
    let home = Home::new();
    for session in ["first", "fork"] {
        let row = |role: &str, message: Value| {
            let (uuid, time) = (format!("{session}-{role}"), "2026-03-01T09:00:00Z");
            json!({"type": role, "uuid": uuid, "sessionId": session, "timestamp": time, "message": message})
        };
        let answer = json!({
            "id": "msg_0123456789012345678901234",
            "role": "assistant",
            "model": "some-model",
            "content": [{"type": "text", "text": "Hi"}],
            "usage": {"input_tokens": 100, "output_tokens": 7},
        });
        let rows =
            [row("user", json!({"role": "user", "content": session})), row("assistant", answer)];
        home.put(
            format!(".claude/projects/app/{session}.jsonl"),
            format!("{}\n{}\n", rows[0], rows[1]),
        );
    }
    let stats = home.json(&["stats"]);
    assert_eq!(
        [&stats["conversations"], &stats["calls"], &stats["usage"]["input_tokens"]],
        [2, 1, 100]
    );
    assert_eq!(column(&stats["models"], "name"), ["some-model"]);
}
