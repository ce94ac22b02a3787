//! What the writers write, the readers give back.

use jiff::Timestamp;
use serde_json::{Value, json};
use trajectory_format::{Conversation, Options, cascade, diff};

fn edit(before: &str, after: &str, change: &str) -> Value {
    let diff = diff::unified("/srv/a b.rs", before, after, &Options::default());
    json!({ "kind": "edit", "path": "/srv/a b.rs", "diff": diff, "change": change })
}

/// A conversation with the steps that both agents record, and then `more`.
fn conversation(more: Value) -> Conversation {
    let file: String = (0..60).map(|line| format!("line {line}\n")).collect();
    let shared = json!([
        { "kind": "prompt", "text": "Why?", "actor": "user" },
        { "kind": "thinking", "text": "Hmm", "id": "m" },
        { "kind": "reply", "text": "Because", "id": "m" },
        { "kind": "command", "command": "make", "cwd": "/srv", "output": "no\n", "exit_code": 2 },
        { "kind": "command", "command": "rm", "status": "canceled" },
        edit(&file, &file.replace("line 20", "new").replace("line 50\n", ""), "modified"),
        edit("a", "b", "modified"),
        edit("", "new\n", "created"),
        { "kind": "read", "path": r"C:\a.rs", "content": "text" },
        { "kind": "search", "query": "fn", "target": "/srv", "output": "a.rs" },
        { "kind": "web", "query": "tides", "output": "Twice a day" },
        { "kind": "web", "target": "https://example.com", "output": "Page" },
        { "kind": "tool", "server": "db", "name": "query", "arguments": { "n": 1 }, "output": "1" },
        { "kind": "reply", "text": "From a sub-agent", "depth": 1 },
        { "kind": "plan", "text": "# Plan" },
        { "kind": "plan", "todos": [{ "text": "One", "state": "in_progress" }] },
        { "kind": "summary", "text": "So far", "actor": "system" },
        { "kind": "other", "name": "fly", "arguments": { "to": "moon" } },
    ]);
    let at = |second: i64| Timestamp::from_second(1_780_000_000 + second).unwrap();
    let steps = [shared, more].into_iter().flat_map(|steps| steps.as_array().unwrap().clone());
    let steps = steps.enumerate().map(|(number, given)| {
        let mut step =
            json!({ "id": number.to_string(), "at": at(1), "actor": "agent", "status": "done" });
        step.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
        step
    });
    let usage = json!({ "input_tokens": 9, "output_tokens": 2, "cache_read_tokens": 5 });
    serde_json::from_value(json!({
        "id": "c1", "title": "Tides", "project": "/srv/my tides", "started": at(0), "updated": at(9),
        "calls": [{ "at": at(1), "model": "swe-1-6", "usage": usage }],
        "steps": steps.collect::<Vec<_>>(),
    }))
    .unwrap()
}

#[test]
fn a_sealed_file() {
    let mut rejected = edit("a\n", "b\n", "proposed");
    rejected["verdict"] = json!("rejected");
    let mut written = conversation(json!([
        rejected,
        edit("old\n", "", "deleted"),
        { "kind": "edit", "path": "f", "diff": "--- f\n+++ f\n@@ -9 +9 @@\n-a\n+b\n", "verdict": "accepted" },
        { "kind": "read", "path": "/f", "lines": [3, 4], "content": "a\nb", "actor": "user" },
        { "kind": "memory", "text": "Tabs" },
        { "kind": "error", "text": "Busy", "status": "failed" },
        { "kind": "other", "name": "run_command", "status": "cleared" },
    ]));
    written.agent = trajectory_format::Agent::CASCADE;
    written.branch = Some("main".into());
    written.aliases = vec!["run".into()];
    written.calls[0].usage.cost_usd = 0.1;
    let options = Options::default();
    assert_eq!(
        cascade::read(&mut cascade::write(&written, &options), "c1", &options).unwrap(),
        written
    );
}

#[cfg(feature = "devin")]
#[test]
fn a_store_whose_sessions_are_replaced() {
    use trajectory_format::{Agent, devin};

    let mut written = conversation(json!([
        { "kind": "prompt", "text": "Taken back", "actor": "user", "side_branch": true },
        { "kind": "command", "command": "serve", "status": "running" },
    ]));
    written.agent = Agent::DEVIN;
    written.incarnation = written.started;
    written.calls[0].id = Some("m".into());
    let other = Conversation { id: "c2".into(), ..written.clone() };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sessions.db");
    devin::write(&path, &[conversation(json!([])), other.clone()]).unwrap();
    let store = devin::Store::open(&path).unwrap();
    let before = store.sessions().unwrap();

    devin::write(&path, std::slice::from_ref(&written)).unwrap();
    assert_eq!(store.read("c1", &Options::default()).unwrap(), written);
    assert_eq!(store.read("c2", &Options::default()).unwrap(), other);
    let after = store.sessions().unwrap();
    assert_eq!((before[0] == after[0], before[1] == after[1]), (false, true));
}
