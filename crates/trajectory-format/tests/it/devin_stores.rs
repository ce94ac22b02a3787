//! Forks, the file store, and what the editor caches: cloud sessions and Cascade's last chat.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use insta::assert_snapshot;
use proptest::prelude::*;
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;
use trajectory_format::cascade::Cache;
use trajectory_format::devin::{cloud, read_folder};
use trajectory_format::{Error, FileError, Options, Reading};

use crate::devin::{Fixture, assistant, tools, user};
use crate::support::{assert_sound, damaged, hide_block, outline, seeded};
use crate::wire::{m, step, trajectory};

#[test]
fn a_fork_names_the_earliest_session_that_has_its_last_inherited_message() {
    let store = Fixture::new();
    store.chain(None, &[user("a prompt that was typed once")]);
    for (id, created) in
        [("later", 1_780_000_600), ("fork", 1_780_000_300), ("other", 1_779_000_000)]
    {
        let copy =
            "INSERT INTO sessions (id, created_at, last_activity_at) VALUES (?, ?, 1780000900)";
        store.db.execute(copy, (id, created)).unwrap();
    }
    let copy = "INSERT INTO message_nodes SELECT NULL, id, 0, NULL, chat_message, NULL
                FROM message_nodes, sessions WHERE id IN ('later', 'fork')";
    store.db.execute(copy, []).unwrap();
    let read = |id| store.store().read(id, &Options::default()).unwrap();
    assert_eq!(read("s").forked_from, None);
    for id in ["fork", "later"] {
        assert_eq!(read(id).forked_from.unwrap().id, read("s").unique_id());
        assert_eq!(read(id).opening, read("s").opening);
    }
}

fn node(id: usize, parent: Option<usize>, message: &Value) -> String {
    let node = json!({ "id": id, "parent_id": parent, "metadata": null, "message": message });
    format!("{}\n", json!({ "kind": "node", "at": 1_780_000_000, "node": node }))
}

fn chain(messages: &[Value]) -> String {
    messages.iter().enumerate().map(|(id, it)| node(id, id.checked_sub(1), it)).collect()
}

fn read_files(meta: &str, log: &[u8]) -> Result<Reading, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("meta.json"), meta).unwrap();
    fs::write(folder.path().join("log.jsonl"), log).unwrap();
    read_folder(folder.path(), &Options::default().filter(&hide_block))
        .map_err(|error| error.source)
}

#[test]
fn the_file_store_reads_like_the_database() {
    let store = Fixture::new();
    store.chain(None, &tools());
    store.db.execute_batch("ALTER TABLE sessions ADD workspace_dirs DEFAULT '[\"/lib\"]'").unwrap();
    let meta = json!({
        "v": 1, "id": "s", "working_directory": "/srv", "workspace_dirs": ["/lib"], "title": "Title",
        "created_at": 1_780_000_000, "last_activity_at": 1_780_000_009, "hidden": false,
    });
    let from_files = read_files(&meta.to_string(), chain(&tools()).as_bytes()).unwrap();
    assert_eq!(store.read().folders, ["/lib"]);
    assert_eq!(from_files.into_conversation(), store.read());
}

#[test]
fn the_last_line_of_a_node_wins_and_progress_is_left_out() {
    let log = [
        chain(&[user("Go"), assistant("A draft that was longer")]),
        "{\"kind\":\"live_row\",\"at\":1}\n{\"kind\":\"novel\"}\n".to_owned(),
        node(1, Some(0), &assistant("Final")),
        node(2, Some(0), &assistant("Dropped")),
        "{\"kind\":\"node\",\"no".to_owned(),
    ];
    let log = log.concat().into_bytes();
    let reading = read_files(r#"{"id": "s", "main_chain_id": 1}"#, &log).unwrap();
    assert_eq!((reading.skipped.torn, reading.skipped.unknown.len()), (0, 1));
    assert_snapshot!(outline(&reading.into_conversation()), @r#"
    prompt text="Go"
    reply text="Final"
    reply (side) text="Dropped"
    "#);
    assert_eq!(read_files(r#"{"hidden": true}"#, &log).unwrap().conversation, None);
    assert!(matches!(read_files(r#"{"id": "#, &log), Err(Error::Decode(_))));
}

/// A folder with the editor's `state.vscdb`.
fn editor(items: &[(String, Value)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let db = Connection::open(folder.path().join("state.vscdb")).unwrap();
    db.execute_batch(
        "PRAGMA synchronous = off; CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB)",
    )
    .unwrap();
    for (key, value) in items {
        db.execute("INSERT INTO ItemTable VALUES (?, ?)", (key, value.to_string().into_bytes()))
            .unwrap();
    }
    folder
}

fn cloud_rows() -> String {
    let said = |kind: &str, texts: &[&str]| {
        let marks = json!({ "cognition.ai/createdAtMs": 1_780_000_000_000_u64, "cognition.ai/eventId": kind });
        let chunk = |text| json!({ "content": { "type": "text", "text": text }, "_meta": marks });
        json!({ "kind": kind, "content": Vec::from_iter(texts.iter().map(chunk)) })
    };
    let call = |id: &str, mut content: Value| {
        content["toolCallId"] = id.into();
        json!({ "kind": "tool_call", "content": content })
    };
    let printed = json!([{ "type": "content", "content": { "type": "text", "text": "boom" } }]);
    let diff = json!([{ "type": "diff", "path": "/r/a", "oldText": "a\n", "newText": "b\n" }]);
    let rows = [
        said("user_message", &["Fix ", "it"]),
        said("agent_thought", &["Hmm"]),
        json!({ "kind": "plan", "content": { "entries": [{ "content": "One", "status": "pending" }] } }),
        call(
            "1",
            json!({ "kind": "execute", "status": "pending", "rawInput": { "command": "make" },
            "_meta": { "cognition.ai/inferenceToolName": "shell", "cognition.ai/cwd": "/r" } }),
        ),
        call(
            "1",
            json!({ "status": "failed", "content": printed,
            "_meta": { "cognition.ai/terminal_exit": { "exit_code": 2 } } }),
        ),
        call("2", json!({ "kind": "edit", "status": "completed", "content": diff })),
        call(
            "3",
            json!({ "kind": "edit", "status": "failed", "content": diff,
            "_meta": { "cognition.ai/inferenceToolName": "edit", "cognition.ai/rejected": true } }),
        ),
        call("4", json!({ "title": "Hook", "_meta": { "cognition.ai/hookId": "h" } })),
        json!({ "kind": "subagent", "agentId": "a", "task": "Look", "summary": "Saw", "status": "completed",
            "childMessages": [said("agent_message", &["Looking"])] }),
        said("agent_message", &["Fi", "xed"]),
    ];
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn read_cloud(key: &str, rows: &[u8]) -> Reading {
    let folder = editor(&[
        (format!("windsurf.acp.messageStore.session.{key}"), json!({ "uuid": "u" })),
        (
            format!("windsurf.acp.sessioninfo.session.{key}"),
            json!({ "info": { "title": "Listed" } }),
        ),
    ]);
    let db = Connection::open(folder.path().join("u.db")).unwrap();
    db.execute_batch(
        r#"PRAGMA synchronous = off; PRAGMA journal_mode = wal;
           CREATE TABLE messages (position, kind, payload); CREATE TABLE meta (key, value);
           INSERT INTO meta VALUES ('info', '{"_meta": {"cognition.ai/sessionPRs": [{"url": "https://h.test/a/b/pull/7"}]}}');"#,
    )
    .unwrap();
    let rows: Vec<_> = (-3_i64..).zip(rows.trim_ascii().split(|&byte| byte == b'\n')).collect();
    for (position, row) in rows.into_iter().rev() {
        let kind = serde_json::from_slice::<Value>(row).unwrap_or_default()["kind"].take();
        db.execute("INSERT INTO messages VALUES (?, ?, ?)", (position, kind.as_str(), row))
            .unwrap();
    }
    let index = cloud::index(folder.path().join("state.vscdb")).unwrap();
    cloud::read(folder.path().join("u.db"), &index, &Options::default()).unwrap()
}

#[test]
fn a_cloud_session_is_read_and_a_repeat_is_not() {
    let reading = read_cloud("cache/1/me/devin-cloud/devin-12ab", cloud_rows().as_bytes());
    assert!(reading.skipped.is_empty());
    let conversation = reading.into_conversation();
    assert_eq!((&*conversation.id, &*conversation.heading()), ("devin-12ab", "Listed"));
    assert_eq!(conversation.started.unwrap().as_second(), 1_780_000_000);
    assert_snapshot!(outline(&conversation), @r#"
    prompt text="Fix it"
    thinking text="Hmm"
    plan todos=[{"state":"pending","text":"One"}]
    command command="make" cwd="/r" exit_code=2 output="boom"
    edit change="modified" diff="--- /r/a\n+++ /r/a\n@@ -1 +1 @@\n-a\n+b\n" path="/r/a"
    edit (Canceled) change="modified" diff="--- /r/a\n+++ /r/a\n@@ -1 +1 @@\n-a\n+b\n" path="/r/a" verdict="rejected"
    tool arguments={"prompt":"Look"} name="subagent" output="Saw"
    reply (depth 1) text="Looking"
    reply text="Fixed"
    tool arguments={"number":7} name="pull_request" output="https://h.test/a/b/pull/7"
    "#);
    for key in ["acp/devin-cli/calm-otter", "acp/claude-acp/1", "acp/codex-acp/1"] {
        assert_eq!(read_cloud(key, cloud_rows().as_bytes()).conversation, None);
    }
}

fn cached_chat() -> Vec<u8> {
    let steps = [step(14, 19, m! {2: "Hello"}), step(15, 20, m! {8: "Hi"})];
    m! {1: "chat", 2: trajectory(steps).with(1, "inner")}.0
}

fn read_cached(bytes: &[u8]) -> Vec<Result<Reading, FileError>> {
    let state = json!({
        "windsurf.state.cachedActiveTrajectory:w": STANDARD.encode(bytes),
        "windsurf.state.cachedTrajectorySummaries:w": "AAAA",
        "apiKey": "never read",
    });
    let folder = editor(&[("codeium.windsurf".into(), state), ("other".into(), json!({}))]);
    let cache = Cache::open(folder.path().join("state.vscdb")).unwrap();
    let sessions = cache.sessions().unwrap();
    sessions.iter().map(|it| cache.reading(&it.id, &Options::default())).collect()
}

#[test]
fn cascades_cached_chat_is_read() {
    let [reading] = read_cached(&cached_chat()).try_into().unwrap();
    let conversation = reading.unwrap().into_conversation();
    assert_eq!((&*conversation.id, &*conversation.aliases[0]), ("chat", "inner"));
    assert_eq!(outline(&conversation), "prompt text=\"Hello\"\nreply text=\"Hi\"");
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn any_log_is_read_soundly(log in damaged(chain(&tools()).into())) {
        assert_sound(&read_files("{}", &log).unwrap().into_conversation());
    }

    #[test]
    fn any_cloud_rows_are_read_soundly(rows in damaged(cloud_rows().into())) {
        assert_sound(&read_cloud("devin-cloud/a", &rows).into_conversation());
    }

    #[test]
    fn any_cached_chat_is_read_soundly_or_refused(bytes in damaged(cached_chat())) {
        for reading in read_cached(&bytes).into_iter().flatten() {
            assert_sound(&reading.into_conversation());
        }
    }
}
