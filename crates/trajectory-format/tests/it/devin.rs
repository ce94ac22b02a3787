use insta::assert_snapshot;
use proptest::prelude::*;
use rusqlite::{Connection, params};
use serde_json::{Value, json};
use tempfile::TempDir;
use trajectory_format::devin::Store;
use trajectory_format::{Conversation, Error, Options};

use crate::support::{assert_sound, damaged, hide_block, outline, seeded};

/// A store with one session, `s`, and Devin's connection to it.
pub struct Fixture {
    pub db: Connection,
    pub folder: TempDir,
}

impl Fixture {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("a %20#").tempdir().unwrap();
        let db = Connection::open(folder.path().join("sessions.db")).unwrap();
        db.execute_batch(
            "PRAGMA synchronous = off; PRAGMA journal_mode = wal;
             CREATE TABLE sessions (id TEXT PRIMARY KEY, working_directory, model, created_at,
                last_activity_at, title, main_chain_id, hidden, metadata);
             CREATE TABLE message_nodes (row_id INTEGER PRIMARY KEY AUTOINCREMENT, session_id,
                node_id, parent_node_id, chat_message, metadata, UNIQUE (session_id, node_id));
             INSERT INTO sessions VALUES ('s', '/srv', 'm', 1780000000, 1780000009000, 'Title', NULL, 0, NULL);",
        )
        .unwrap();
        Self { db, folder }
    }

    /// Adds messages in a row under `parent`, and makes the last one the head.
    pub fn chain(&self, mut parent: Option<i64>, messages: &[Value]) -> Option<i64> {
        for message in messages {
            let mut message = message.clone();
            let metadata = message.as_object_mut().unwrap().remove("node").map(|it| it.to_string());
            // Devin writes the id first. Of the others here, it comes last.
            let mut text = message.to_string();
            if message["role"] != "user" {
                text = format!("{{\"message_id\":{},{}", message["message_id"], &text[1..]);
            }
            let insert = "INSERT INTO message_nodes SELECT NULL, 's', count(*), ?, ?, ?
                          FROM message_nodes RETURNING node_id";
            parent = self
                .db
                .query_row(insert, params![parent, text, metadata], |row| row.get(0))
                .unwrap();
        }
        self.set("main_chain_id", parent);
        parent
    }

    pub fn set(&self, column: &str, value: impl rusqlite::ToSql) {
        self.db.execute(&format!("UPDATE sessions SET {column} = ?"), [value]).unwrap();
    }

    pub fn store(&self) -> Store {
        Store::open(self.folder.path().join("sessions.db")).unwrap()
    }

    pub fn read(&self) -> Conversation {
        self.store().read("s", &Options::default().filter(&hide_block)).unwrap()
    }
}

pub fn said(role: &str, text: &str, metadata: Value) -> Value {
    json!({ "message_id": format!("{role} {text}"), "role": role, "content": text, "metadata": metadata })
}

pub fn user(text: &str) -> Value {
    said(
        "user",
        text,
        json!({ "is_user_input": true, "created_at": "2026-05-28T20:26:41.123456789Z" }),
    )
}

pub fn assistant(text: &str) -> Value {
    let metrics = json!({ "input_tokens": 10, "output_tokens": 2, "cache_read_tokens": null });
    said("assistant", text, json!({ "generation_model": "swe", "metrics": metrics }))
}

fn system(text: &str) -> Value {
    said("system", text, json!({}))
}

pub fn with(mut message: Value, key: &str, value: Value) -> Value {
    message[key] = value;
    message
}

/// A call and its result. All have the same call id, as with some models.
pub fn tool(name: &str, arguments: Value, output: &str, extensions: Value) -> [Value; 2] {
    let call = json!([{ "id": "call", "name": name, "arguments": arguments }]);
    let request =
        json!({ "message_id": call.to_string(), "role": "assistant", "tool_calls": call });
    let result = json!({
        "message_id": format!("{call} result"), "role": "tool", "tool_call_id": "call",
        "content": output, "metadata": { "extensions": extensions },
    });
    [request, result]
}

#[test]
fn each_message_stands_once_through_copies_and_compaction() {
    let store = Fixture::new();
    let prefix = with(system("You are"), "node", json!({ "is_system_prefix": true }));
    let first = store.chain(None, &[system("rules"), user("one")]);
    store.chain(first, &[assistant("uno")]);
    let copied =
        store.chain(None, &[prefix.clone(), system("rules"), user("one"), assistant("uno")]);
    store.chain(copied, &[user("taken back"), assistant("dropped")]);
    store.chain(copied, &[said("user", "continue", json!({ "is_user_input": null }))]);
    let last = store.chain(copied, &[user("two"), assistant("dos")]);
    let link = json!({ "summarized_from": last });
    let request = said("user", "Summarise", json!({ "is_user_input": null }));
    store.chain(None, &[request, with(assistant("So far"), "node", link.clone())]);
    store.chain(None, &[prefix, with(system("Go on from: So far"), "node", link), user("three")]);

    let conversation = store.read();
    assert_snapshot!(outline(&conversation), @r#"
    prompt text="one"
    reply text="uno"
    prompt (side) text="taken back"
    reply (side) text="dropped"
    prompt text="two"
    reply text="dos"
    summary (by System) text="So far"
    prompt text="three"
    "#);
    assert_eq!(conversation.usage().input_tokens, 40);
    assert_eq!(conversation.calls[0].id.as_deref(), Some("assistant uno"));
    assert_eq!(conversation.steps[0].at.unwrap().subsec_nanosecond(), 123_456_789);
    assert_eq!(conversation.updated.unwrap().as_second(), 1_780_000_009);
}

pub fn tools() -> Vec<Value> {
    let terminal = json!({ "chisel/terminal_output": { "text": "boom", "cwd": "/srv", "exit": { "exit_code": 1 } } });
    let undo = json!({ "chisel/undo": [{ "original_content": "BEGIN\n1\n2\n3\n4\nEND\na\n" }] });
    let rejected = json!({ "chisel/tool_failure": { "reason": { "Rejected": {} } } });
    let failed = json!({ "chisel/tool_result_meta": { "success": false } });
    let answers =
        json!({ "chisel/user_question_answers": { "answers": [{ "selected": ["Red"] }] } });
    let questions =
        json!({ "questions": [{ "question": "Which?", "options": [{ "label": "Red" }] }] });
    let change = |path| json!({ "file_path": path, "old_string": "a", "new_string": "b" });
    let view = "<file-view path=\"/f\" start_line=\"7\">\n  7|x\n  8|y\n</file-view>";
    let mut patch = tool("apply_patch", json!({ "patch": "…" }), "ok", json!({}));
    let shown = json!({ "content": [{ "type": "diff", "path": "/p", "oldText": "a\n", "newText": "b\n" }] });
    patch[0]["metadata"] =
        json!({ "extensions": { "chisel/tool_call_content": { "call": shown } } });
    let none = || json!({});
    let calls = [
        tool("exec", json!({ "command": "make" }), "Output: boom", terminal),
        tool("exec", json!({ "command": "rm" }), "Refused", rejected.clone()),
        tool("read", json!({ "file_path": "/f" }), view, none()),
        tool("read", json!({ "file_path": "/gone" }), "No such file", failed.clone()),
        tool("write", json!({ "file_path": "/f", "content": "a\n" }), "ok", none()),
        tool("edit", change("/f"), "ok", undo),
        tool("edit", change("/g"), "Refused", rejected),
        tool("edit", change("/h"), "Not found", failed),
        patch,
        tool("grep", json!({ "pattern": "fn", "path": "/srv" }), "a.rs", none()),
        tool("webfetch", json!({ "url": "https://example.com" }), "page", none()),
        tool(
            "todo_write",
            json!({ "todos": [{ "content": "One", "status": "completed" }] }),
            "ok",
            none(),
        ),
        tool("ask_user_question", questions, "User answered", answers),
        tool("mcp__db__query", json!("{\"n\":1}"), "1 row", none()),
        tool("fly", json!({ "to": "moon" }), "landed", none()),
    ];
    let [pending, _] = tool("exec", json!({ "command": "sleep" }), "", none());
    let thought = with(assistant("Hello"), "thinking", json!({ "thinking": "Hmm" }));
    [vec![user("Go"), thought], calls.concat(), vec![pending]].concat()
}

#[test]
fn a_call_and_its_result_are_one_step() {
    let store = Fixture::new();
    store.chain(None, &tools());
    let conversation = store.read();
    assert_snapshot!(outline(&conversation), @r#"
    prompt text="Go"
    thinking text="Hmm"
    reply text="Hello"
    command command="make" cwd="/srv" exit_code=1 output="boom"
    command (Canceled) command="rm" output="Refused"
    read content="x\ny\n" lines=[7,8] path="/f"
    read (Failed) path="/gone"
    error (Failed) text="No such file"
    edit change="created" diff="--- /f\n+++ /f\n@@ -0,0 +1 @@\n+a\n" path="/f"
    edit change="modified" diff="--- /f\n+++ /f\n@@ -1,2 +1,2 @@\n [hidden]\n-a\n+b\n" path="/f"
    edit (Canceled) change="modified" diff="--- /g\n+++ /g\n@@ -1 +1 @@\n-a\n+b\n" path="/g" verdict="rejected"
    edit (Failed) change="modified" diff="--- /h\n+++ /h\n@@ -1 +1 @@\n-a\n+b\n" path="/h"
    error (Failed) text="Not found"
    edit change="modified" diff="--- /p\n+++ /p\n@@ -1 +1 @@\n-a\n+b\n" path="/p"
    search output="a.rs" query="fn" target="/srv"
    web output="page" target="https://example.com"
    plan todos=[{"state":"completed","text":"One"}]
    reply text="Which?\n- Red"
    prompt text="Red"
    tool arguments={"n":1} name="query" output="1 row" server="db"
    other arguments={"to":"moon"} name="fly" output="landed"
    command (Running) command="sleep"
    "#);
    assert_sound(&conversation);
}

#[test]
fn runs_of_subagents_are_deeper_and_have_no_prompts() {
    let store = Fixture::new();
    let [request, mut result] =
        tool("run_subagent", json!({ "task": "Look" }), "Two files", json!({}));
    let asked = store.chain(None, &[user("Go"), request]);
    let run = store.chain(None, &[user("Look"), assistant("Two files")]);
    store.chain(None, &[user("In the background"), assistant("Nothing points here")]);
    let listed = store.chain(None, &[assistant("Listed")]);
    result["metadata"]["extensions"]["subagent/chain_node_id"] = json!(run);
    store.chain(asked, &[result]);
    let heads = "CREATE TABLE subagent_heads AS SELECT 's' AS session_id, ? AS chain_node_id";
    store.db.execute(heads, [listed]).unwrap();
    assert_snapshot!(outline(&store.read()), @r#"
    prompt text="Go"
    tool arguments={"task":"Look"} name="run_subagent" output="Two files"
    tool (depth 1) arguments={"prompt":"Look"} name="subagent"
    reply (depth 1) text="Two files"
    tool (depth 1) arguments={"prompt":"In the background"} name="subagent"
    reply (depth 1) text="Nothing points here"
    reply (depth 1) text="Listed"
    "#);
}

#[test]
fn a_skill_prompt_is_what_the_user_typed() {
    let store = Fixture::new();
    let mut prompt = user("The skill's own text");
    prompt["metadata"]["extensions"] =
        json!({ "chisel/acp-content-blocks": [{ "text": "/deploy now" }] });
    store.chain(
        None,
        &[prompt, with(user("blocks"), "content", json!([{ "text": "a" }, { "text": "b" }]))],
    );
    assert_eq!(outline(&store.read()), "prompt text=\"/deploy now\"\nprompt text=\"a\\nb\"");
}

#[test]
fn a_cycle_a_lost_head_or_a_bad_row_costs_nothing_else() {
    let store = Fixture::new();
    store.chain(Some(2), &[user("one"), assistant("torn"), assistant("two")]);
    store
        .db
        .execute("UPDATE message_nodes SET chat_message = '{\"mess' WHERE node_id = 1", [])
        .unwrap();
    for head in [Some(2), Some(99), None] {
        store.set("main_chain_id", head);
        assert_eq!(outline(&store.read()), "prompt text=\"one\"\nreply text=\"two\"");
    }
}

#[test]
fn a_title_is_dropped_only_if_it_may_hold_the_stump_of_a_secret() {
    let title = |prompt: &str, title: &str| {
        let store = Fixture::new();
        store.chain(None, &[user(prompt)]);
        store.set("title", title);
        store.read().title
    };
    assert_eq!(title("Use\n\nBEGIN key END", "Use BEGIN k..."), None);
    assert_eq!(title("Use BEGIN key END", "Use BEGIN k"), None);
    assert_eq!(title("Use BEGIN key END", "Keys").unwrap(), "Keys");
    assert_eq!(title("Use no key at all", "Use no k...").unwrap(), "Use no k...");
    assert_eq!(title("Hello", " "), None);
}

#[test]
fn the_cost_of_a_session_is_counted() {
    let store = Fixture::new();
    store.set("metadata", r#"{"total_credit_cost":3,"total_acu_cost":0.5}"#);
    let usage = store.read().usage();
    assert_eq!((usage.credits, usage.acu), (3.0, 0.5));
}

#[test]
fn hidden_sessions_are_neither_listed_nor_read() {
    let store = Fixture::new();
    store.set("hidden", 1);
    assert_eq!(store.store().sessions().unwrap(), []);
    let error = store.store().read("s", &Options::default()).unwrap_err();
    assert!(matches!(error.source, Error::NoSession(_)));
}

#[test]
fn an_older_schema_is_read() {
    let store = Fixture::new();
    store.chain(None, &[user("one")]);
    let drops = "ALTER TABLE sessions DROP hidden; ALTER TABLE sessions DROP metadata;
                 ALTER TABLE sessions DROP title; ALTER TABLE message_nodes DROP metadata;";
    store.db.execute_batch(drops).unwrap();
    assert_eq!(store.store().sessions().unwrap().len(), 1);
    assert_eq!(store.read().heading(), "one");
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_rows_are_read_soundly(
        lines in damaged(tools().iter().map(|it| format!("{it}\n")).collect::<String>().into()),
        parents in prop::collection::vec(prop::option::of(0..40_i64), 40),
    ) {
        let store = Fixture::new();
        for ((node, line), parent) in (0_i64..).zip(lines.split(|&byte| byte == b'\n')).zip(parents) {
            let insert = "INSERT INTO message_nodes VALUES (NULL, 's', ?, ?, CAST(? AS TEXT), NULL)";
            store.db.execute(insert, params![node, parent, line]).unwrap();
        }
        assert_sound(&store.read());
    }
}

#[test]
fn messages_that_are_passed_over_are_counted() {
    let fixture = Fixture::new();
    let skipped = || fixture.store().reading("s", &Options::default()).unwrap().skipped;
    let head = fixture.chain(None, &[system("Rules"), user("Hi"), said("critic", "Hm", json!({}))]);
    fixture
        .db
        .execute("INSERT INTO message_nodes VALUES (NULL, 's', -1, NULL, '{', NULL)", [])
        .unwrap();
    assert_eq!((skipped().torn, skipped().unknown["critic"], skipped().drift), (1, 1, None));
    let renamed = |id| json!({ "message_id": id, "role": "user", "body": "More" });
    fixture.chain(head, &["a", "b"].map(renamed));
    assert!(skipped().drift.is_some());
}
