//! Logs as Claude Code writes them, and git repositories for them to be held in.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use super::Home;

/// A log in the making. Each row has an id and a time that follow from its `minute`.
#[derive(Clone)]
pub struct Log {
    pub id: String,
    pub folder: String,
    pub minute: u32,
    pub rows: Vec<Value>,
}

impl Log {
    /// Logs that start at the same `minute` open with the same message, as a fork does.
    pub fn new(id: &str, folder: impl AsRef<str>, minute: u32) -> Self {
        Self { id: id.to_owned(), folder: folder.as_ref().to_owned(), minute, rows: Vec::new() }
    }

    pub fn turn(self, prompt: &str, reply: &str) -> Self {
        self.row("user", json!(prompt)).row("assistant", json!([{"type": "text", "text": reply}]))
    }

    pub fn run(self, line: &str, output: &str) -> Self {
        self.call("Bash", json!({"command": line}), output)
    }

    pub fn write(self, path: impl AsRef<str>, content: &str) -> Self {
        self.call("Write", json!({"file_path": path.as_ref(), "content": content}), "Done.")
    }

    pub fn call(self, tool: &str, input: Value, output: &str) -> Self {
        let id = format!("toolu_{:024}", self.minute);
        self.row("assistant", json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]))
            .row("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}]))
    }

    /// Goes on in another folder.
    pub fn enter(self, folder: impl AsRef<str>) -> Self {
        Self { folder: folder.as_ref().to_owned(), ..self }
    }

    /// A new session that starts with a copy of this one's rows, and goes on at `minute`.
    pub fn fork(&self, id: &str, minute: u32) -> Self {
        Self { id: id.to_owned(), minute, ..self.clone() }
    }

    /// Adds a key to the last row.
    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.rows.last_mut().unwrap()[key] = value;
        self
    }

    pub fn row(mut self, kind: &str, content: Value) -> Self {
        let minute = self.minute;
        let at = jiff::Timestamp::from_second(1_772_355_600 + i64::from(minute) * 60).unwrap();
        let usage = json!({"input_tokens": 10, "output_tokens": 1});
        self.rows.push(json!({
            "type": kind,
            "uuid": format!("00000000-0000-4000-8000-{minute:012}"),
            "parentUuid": self.rows.last().map(|last| &last["uuid"]),
            "timestamp": at,
            "cwd": self.folder,
            "message": {"id": format!("msg_{minute:024}"), "model": "made-up", "content": content, "usage": usage},
        }));
        Self { minute: minute + 1, ..self }
    }

    pub fn save(&self, home: &Home) -> Utf8PathBuf {
        home.put(format!(".claude/projects/p/{}.jsonl", self.id), self.text(&self.id))
    }

    /// Saves it as a sub-agent's log, and gives the id that it is shown under.
    pub fn save_below(&self, home: &Home, parent: &str) -> String {
        let rows = self.rows.iter().cloned().map(|mut row| {
            row["isSidechain"] = true.into();
            row
        });
        let text = Self { rows: rows.collect(), ..self.clone() }.text(parent);
        home.put(format!(".claude/projects/p/{parent}/subagents/agent-{}.jsonl", self.id), text);
        format!("{}-of-{parent}", self.id)
    }

    fn text(&self, session: &str) -> String {
        let lines = self.rows.iter().cloned().map(|mut row| {
            row["sessionId"] = session.into();
            format!("{row}\n")
        });
        lines.collect()
    }
}

impl Home {
    /// Runs git in a folder below the home, with none of the real user's settings.
    pub fn git(&self, folder: impl AsRef<Utf8Path>, args: &[&str]) {
        let mut git = Command::new("git");
        git.current_dir(self.path.join(folder))
            .env("HOME", &self.path)
            .env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.test"]).args(args);
        super::success(git.output().unwrap());
    }

    /// A repository with a first commit of its own.
    pub fn repository(&self, folder: &str, first_commit: &str) -> Utf8PathBuf {
        self.git("", &["init", "-q", folder]);
        self.git(folder, &["commit", "-q", "--allow-empty", "-m", first_commit]);
        self.path.join(folder)
    }

    /// The ids that `last` lists for a project, in the order of the alphabet.
    pub fn held_in(&self, project: impl AsRef<str>) -> Vec<String> {
        let mut ids = super::column(
            &self.json(&["last", "--project", project.as_ref()])["conversations"],
            "id",
        );
        ids.sort();
        ids
    }
}
