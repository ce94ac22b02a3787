//! Conversations as a store, for demos and tests.

use std::path::Path;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::sample::Stretch;
use crate::{Body, Change, Conversation, Error, FileError, ModelCall, Status, Step, Verdict};

const SCHEMA: &str = "
    PRAGMA journal_mode = wal;
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, working_directory TEXT, backend_type TEXT, model TEXT,
        agent_mode TEXT, created_at INTEGER, last_activity_at INTEGER, title TEXT,
        main_chain_id INTEGER, hidden INTEGER NOT NULL DEFAULT 0, metadata TEXT);
    CREATE TABLE IF NOT EXISTS message_nodes (
        row_id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL,
        node_id INTEGER NOT NULL, parent_node_id INTEGER, chat_message TEXT NOT NULL,
        created_at INTEGER NOT NULL, metadata TEXT, UNIQUE (session_id, node_id));";

/// Creates a store at `path`, or replaces these sessions in the one that is there.
///
/// [`Store::read`](super::Store::read) gives back what Devin can record. That leaves out the
/// branch, aliases, dollars, line ranges, and whether an edit was accepted or deleted its file.
/// Errors and memories come back as tool calls, and steps without an id are given one.
/// It is meant for demos and tests: never point it at Devin's own store.
///
/// # Errors
///
/// [`Error::Sqlite`] if the file cannot be written, or is no database. No session is replaced then.
pub fn write(path: impl AsRef<Path>, conversations: &[Conversation]) -> Result<(), FileError> {
    write_store(path.as_ref(), conversations).map_err(|error| error.at(path.as_ref()))
}

fn write_store(path: &Path, conversations: &[Conversation]) -> Result<(), Error> {
    let mut db = Connection::open(path)?;
    db.execute_batch(SCHEMA)?;
    let transaction = db.transaction()?;
    for conversation in conversations {
        write_session(&transaction, conversation)?;
    }
    Ok(transaction.commit()?)
}

fn write_session(db: &Connection, conversation: &Conversation) -> Result<(), Error> {
    let Conversation { id, title, project, started, updated, calls, steps, .. } = conversation;
    let [started, updated] = [started, updated].map(|at| at.map_or(0, |at| at.as_second()));
    let mut chains = Chains::default();
    for (number, step) in steps.iter().enumerate() {
        chains.add_step(step, &format!("{id}-{number}"));
    }
    for (number, call) in calls.iter().enumerate() {
        chains.add_call(call, &format!("{id}-call-{number}"));
    }

    let usage = conversation.usage();
    let totals = json!({ "total_credit_cost": usage.credits, "total_acu_cost": usage.acu });
    let model = calls.last().and_then(|call| call.model.as_deref()).unwrap_or_default();
    let (folder, head) =
        (project.as_deref().unwrap_or_default(), chains.heads.first().copied().flatten());
    db.execute("DELETE FROM message_nodes WHERE session_id = ?", [id])?;
    db.execute(
        "INSERT OR REPLACE INTO sessions (id, working_directory, backend_type, model, agent_mode,
            created_at, last_activity_at, title, main_chain_id, metadata)
         VALUES (?, ?, 'windsurf', ?, 'normal', ?, ?, ?, ?, ?)",
        params![id, folder, model, started, updated, title, head, totals.to_string()],
    )?;
    let mut insert = db.prepare(
        "INSERT INTO message_nodes (session_id, node_id, parent_node_id, chat_message, created_at,
            metadata) VALUES (?, ?, ?, ?, ?, ?)",
    )?;
    for (number, Node { parent, id: message_id, message, metadata }) in (0_i64..).zip(chains.nodes)
    {
        // Devin puts the id first; `json!` would sort the keys.
        let message =
            format!("{{\"message_id\":{},{}", json!(message_id), &message.to_string()[1..]);
        insert.execute(params![id, number, parent, message, updated, metadata.to_string()])?;
    }
    Ok(())
}

struct Node {
    parent: Option<i64>,
    id: String,
    message: Value,
    metadata: Value,
}

#[derive(Default)]
struct Chains {
    nodes: Vec<Node>,
    /// The last node of the conversation and, while one is going on, of a sub-agent's run.
    heads: Vec<Option<i64>>,
}

impl Chains {
    /// A step that does not stand hangs off the chain without moving its head.
    fn add_step(&mut self, step: &Step, fallback_id: &str) {
        let id = step.id.as_deref().unwrap_or(fallback_id);
        if let (Body::Reply { text }, Some(thinking)) = (&step.body, self.nodes.last_mut())
            && thinking.id == id
        {
            thinking.message["content"] = json!(text);
            return;
        }
        let level = usize::from(step.depth.min(1));
        self.heads.resize(level + 1, None);
        let mut head = self.heads[level];
        let metadata = match step.body {
            Body::Summary { .. } => json!({ "summarized_from": head.unwrap_or(-1) }),
            _ => Value::Null,
        };
        for (id, mut message) in messages(step, id, fallback_id) {
            message["metadata"]["created_at"] = json!(step.at);
            head = self.push(Node { parent: head, id, message, metadata: metadata.clone() });
        }
        if step.stands() {
            self.heads[level] = head;
        }
    }

    /// Puts the tokens on the message with the call's id, or on an empty one at the end.
    fn add_call(&mut self, call: &ModelCall, fallback_id: &str) {
        let id = call.id.as_deref().unwrap_or(fallback_id);
        let found = call.id.as_ref().and_then(|id| self.nodes.iter().position(|it| it.id == *id));
        let index = found.unwrap_or_else(|| {
            let message = json!({ "role": "assistant", "content": "", "metadata": { "created_at": call.at } });
            self.heads.resize(1, None);
            self.heads[0] = self.push(Node { parent: self.heads[0], id: id.into(), message, metadata: Value::Null });
            self.nodes.len() - 1
        });
        let metadata = &mut self.nodes[index].message["metadata"];
        metadata["generation_model"] = json!(call.model);
        metadata["metrics"] = json!({
            "input_tokens": call.usage.input_tokens,
            "output_tokens": call.usage.output_tokens,
            "cache_read_tokens": call.usage.cache_read_tokens,
            "cache_creation_tokens": call.usage.cache_write_tokens,
        });
    }

    fn push(&mut self, node: Node) -> Option<i64> {
        self.nodes.push(node);
        Some(self.nodes.len() as i64 - 1)
    }
}

/// The messages of a step, each with its id: one for talk, or a call and its result.
fn messages(step: &Step, id: &str, own_id: &str) -> Vec<(String, Value)> {
    let talk = |message| vec![(id.to_owned(), message)];
    let mut extensions = json!({});
    let (name, arguments, output): (&str, _, &str) = match &step.body {
        Body::Prompt { text } => {
            return talk(
                json!({ "role": "user", "content": text, "metadata": { "is_user_input": true } }),
            );
        }
        Body::Reply { text } => return talk(json!({ "role": "assistant", "content": text })),
        Body::Thinking { text } => {
            return talk(json!({ "role": "assistant", "thinking": { "thinking": text } }));
        }
        Body::Summary { text } => return talk(json!({ "role": "system", "content": text })),
        Body::Command(it) => {
            extensions["chisel/terminal_output"] =
                json!({ "text": it.output, "cwd": it.cwd, "exit": { "exit_code": it.exit_code } });
            ("exec", json!({ "command": it.command }), &it.output)
        }
        Body::Edit(it) => {
            let stretch = Stretch::of(&it.diff);
            match (it.change, stretch.whole_files()) {
                (Change::Created, _) => {
                    ("write", json!({ "file_path": it.path, "content": stretch.after }), "")
                }
                (_, files) => {
                    let original = files.map(|[before, _]| before);
                    extensions["chisel/undo"] =
                        json!([{ "kind": "restore_file", "original_content": original }]);
                    let (old, new) = (stretch.before, stretch.after);
                    (
                        "edit",
                        json!({ "file_path": it.path, "old_string": old, "new_string": new }),
                        "",
                    )
                }
            }
        }
        Body::Read(it) => ("read", json!({ "file_path": it.path }), &it.content),
        Body::Search(it) => ("grep", json!({ "pattern": it.query, "path": it.target }), &it.output),
        Body::Web(it) if it.query.is_empty() => {
            ("webfetch", json!({ "url": it.target }), &it.output)
        }
        Body::Web(it) => {
            ("web_search", json!({ "query": it.query, "domain": it.target }), &it.output)
        }
        Body::Plan { text, todos } if todos.is_empty() => {
            ("exit_plan_mode", json!({ "plan": text }), "")
        }
        Body::Plan { todos, .. } => {
            let todos: Vec<_> =
                todos.iter().map(|it| json!({ "content": it.text, "status": it.state })).collect();
            ("todo_write", json!({ "todos": todos }), "")
        }
        Body::Tool(it) => {
            let arguments = json!({ "server_name": it.server, "tool_name": it.name, "arguments": it.arguments });
            ("mcp_call_tool", arguments, &it.output)
        }
        Body::Unknown(it) => (&it.kind, it.fields.clone().into(), ""),
        Body::Other(it) => (&it.name, it.arguments.clone(), &it.output),
        Body::Memory { text } | Body::Error { text } => (step.kind().name(), Value::Null, text),
    };
    let rejected =
        matches!(&step.body, Body::Edit(edit) if edit.verdict == Some(Verdict::Rejected));
    let reason = match step.status {
        _ if rejected => Some("Rejected"),
        Status::Canceled => Some("Canceled"),
        Status::Failed => Some("Failed"),
        _ => None,
    };
    extensions["chisel/tool_result_meta"] =
        json!({ "success": reason.is_none(), "failure_reason": reason });

    let call = json!({ "role": "assistant", "tool_calls": [{ "id": id, "name": name, "arguments": arguments }] });
    let result = json!({
        "role": "tool", "tool_call_id": id, "content": output, "metadata": { "extensions": extensions },
    });
    let result = (step.status != Status::Running).then(|| (format!("{own_id}-result"), result));
    [(format!("{own_id}-request"), call)].into_iter().chain(result).collect()
}
