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

#[test]
fn a_fork_counts_its_own_prompts_and_a_sub_agent_goes_with_its_parent() {
    let home = Home::new();
    // Each turn is a prompt and an answer of 100 tokens, whose ids follow from its number.
    let save = |file: &str, session: &str, turns: &[(u32, &str)]| {
        let mut rows = Vec::new();
        for (turn, text) in turns {
            let answer = json!({
                "id": format!("msg_{turn:025}"),
                "role": "assistant",
                "content": [{"type": "text", "text": "Done"}],
                "usage": {"input_tokens": 100, "output_tokens": 7},
            });
            for (role, message) in
                [("user", json!({"role": "user", "content": text})), ("assistant", answer)]
            {
                let uuid = format!("{:08x}-1111-4111-8111-{turn:012}", role.len());
                let parent = rows.last().map(|row: &Value| row["uuid"].clone());
                rows.push(json!({
                    "type": role, "uuid": uuid, "parentUuid": parent, "sessionId": session,
                    "cwd": "/work/app", "timestamp": format!("2026-03-01T09:0{turn}:00Z"),
                    "message": message,
                }));
            }
        }
        let log: Vec<_> = rows.iter().map(|row| format!("{row}\n")).collect();
        home.put(format!(".claude/projects/app/{file}.jsonl"), log.concat());
    };
    save("first", "first", &[(1, "Count the stock"), (2, "Now the orders")]);
    save("second", "second", &[(1, "Count the stock"), (3, "Now the refunds")]);
    save("first/subagents/agent-a1", "first", &[(4, "Look for walruses")]);

    let stats = home.json(&["stats"]);
    let counts = [&stats["conversations"], &stats["prompts"], &stats["usage"]["input_tokens"]];
    assert_eq!(counts, [2, 3, 400]);
    assert_eq!(column(&stats["projects"], "name"), ["/work/app"]);

    let found = home.text(&["search", "walruses"]);
    let id = found.split("in its sub-agent ").nth(1).unwrap().lines().next().unwrap();
    assert!(home.text(&["show", id, "--step", "0"]).contains("walruses"), "{found}");
}
