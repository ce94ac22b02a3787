//! Random logs in which rows refer to earlier ones in every way that the readers know.

use jiff::Timestamp;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

pub const CLAUDE: &str = ".claude/projects/shop/5e550000-0000-4000-8000-000000000001.jsonl";
pub const CODEX: &str =
    ".codex/sessions/rollout-2026-01-01T10-00-00-01a05c68-0001-7000-8000-000000000001.jsonl";
pub const WORDS: [&str; 8] =
    ["cart", "total", "invoice", "refund", "ledger", "coupon", "parcel", "tariff"];

pub struct Log {
    seed: u8,
    rng: TestRng,
    pub text: String,
    /// Blanks after each row, which make a log long without making it slow to read.
    padding: usize,
    pub rows: Vec<Value>,
    count: usize,
    /// The row that the next one follows.
    pub tip: Value,
    /// What each prompt followed.
    pub forks: Vec<Value>,
    /// Calls without a result, and tasks that go on.
    pub waiting: Vec<String>,
    running: Vec<String>,
}

/// One of a few values that only their context shows to be secrets. The last must be escaped in JSON.
pub fn password(number: usize) -> String {
    format!("heron{number}x{}", ["417q", "902z", "6\\k3w"][number % 3])
}

impl Log {
    pub fn new(seed: u8, padding: usize) -> Self {
        Self {
            seed,
            rng: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            text: String::new(),
            padding,
            rows: Vec::new(),
            count: 0,
            tip: Value::Null,
            forks: Vec::new(),
            waiting: Vec::new(),
            running: Vec::new(),
        }
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.rng.random_range(0..end)
    }

    /// Mostly one of the last few.
    pub fn recent<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        let reach = if self.below(6) == 0 { items.len() } else { items.len().min(3) };
        let back = self.below(reach.max(1));
        items.iter().rev().nth(back).cloned()
    }

    pub fn id(&mut self) -> String {
        self.count += 1;
        format!("{:024}", self.count)
    }

    pub fn words(&mut self) -> String {
        let count = 1 + self.below(6);
        let mut words: Vec<_> =
            (0..count).map(|_| WORDS[self.below(WORDS.len())].to_owned()).collect();
        match self.below(40) {
            0..3 => words.push(password(self.below(3))),
            3 => words.push(format!("\nDB_PASSWORD={}\n", password(self.below(3)))),
            _ => {}
        }
        words.join(" ")
    }

    pub fn folder(&mut self) -> &'static str {
        if self.below(6) == 0 { "/srv/other" } else { "/srv/shop" }
    }

    pub fn push(&mut self, mut row: Value) {
        let second = 1_768_000_000 + self.rows.len() as i64 / 2;
        if row["timestamp"].is_null() {
            row["timestamp"] = json!(Timestamp::from_second(second).unwrap());
        }
        self.text += &format!("{row}{}\n", " ".repeat(self.padding));
        self.rows.push(row);
    }

    fn message(&mut self, role: &str, content: Value, mut row: Value) {
        let uuid = json!(self.id());
        (row["type"], row["uuid"], row["parentUuid"]) =
            (json!(role), uuid.clone(), self.tip.clone());
        (row["cwd"], row["sessionId"]) = (json!("/srv/shop"), json!(&CLAUDE[22..58]));
        row["message"] = json!({"content": content});
        if role == "assistant" {
            row["message"]["id"] = json!(format!("message {:020}", self.count / 3));
            row["message"]["usage"] = json!({"input_tokens": 9, "output_tokens": self.count});
        }
        self.tip = uuid;
        self.push(row);
    }

    pub fn prompt(&mut self, text: &str) {
        self.forks.push(self.tip.clone());
        self.message("user", json!(text), json!({}));
    }

    fn call(&mut self, name: &str, input: Value) -> String {
        let id = self.id();
        let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        self.message("assistant", json!([block]), json!({}));
        id
    }

    fn result(&mut self, id: &str, text: &str, detail: Value) {
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": text});
        self.message("user", json!([block]), json!({"toolUseResult": detail}));
    }

    pub fn tool(&mut self, name: &str, input: Value, text: &str, detail: Value) {
        let id = self.call(name, input);
        self.result(&id, text, detail);
    }

    pub fn claude_event(&mut self) {
        let (words, folder) = (self.words(), self.folder());
        // No cut is kept while the reader remembers a secret, so most logs have none there.
        let remembered = if self.seed.is_multiple_of(4) { &words } else { WORDS[self.below(8)] };
        match self.below(60) {
            0..6 => self.prompt(&words),
            6..11 => self.message("assistant", json!(words), json!({})),
            11..14 => {
                let input = json!({"file_path": format!("{folder}/a.rs"), "old_string": "a", "new_string": words});
                self.tool("Edit", input, "Done.", Value::Null);
            }
            14 | 15 => {
                let id = self.call("Bash", json!({"command": "make slow"}));
                self.waiting.push(id);
            }
            16 | 17 => {
                let id = self.recent(&self.waiting.clone()).unwrap_or_default();
                let commit =
                    json!({"gitOperation": {"commit": {"sha": "abc1234", "kind": "committed"}}});
                self.result(&id, &words, commit);
            }
            18 => {
                let task = self.id();
                self.tool(
                    "Bash",
                    json!({"command": "serve"}),
                    "",
                    json!({"backgroundTaskId": task}),
                );
                self.running.push(task);
            }
            19 => {
                let task = json!({"task_id": self.recent(&self.running.clone()), "output": words, "exitCode": 1});
                self.tool("TaskOutput", json!({}), "polled", json!({"task": task}));
            }
            20 | 21 => {
                self.tip = self.recent(&self.forks.clone()).unwrap_or_default();
                self.prompt(&words);
            }
            22 => {
                self.tip = json!(self.id());
                self.push(json!({"type": "system", "uuid": self.tip, "parentUuid": null}));
                self.message("user", json!(words), json!({"isCompactSummary": true}));
            }
            23 => {
                let row = self.recent(&self.rows.clone());
                self.push(row.unwrap_or(json!({"type": "mode"})));
            }
            24 => {
                self.tool("TaskCreate", json!({"subject": remembered}), "Task #1 made", Value::Null)
            }
            25 => self.tool(
                "TaskUpdate",
                json!({"taskId": "1", "status": "completed"}),
                "",
                Value::Null,
            ),
            26 => self.push(
                json!({"type": "queue-operation", "operation": "enqueue", "content": "also this"}),
            ),
            27 => self.push(json!({"type": "queue-operation", "operation": "remove"})),
            28 => self.prompt("also this"),
            29 => self.message("user", json!("<bash-input>ls</bash-input>"), json!({})),
            30 => self.message(
                "user",
                json!(format!("<bash-stdout>{words}</bash-stdout>")),
                json!({}),
            ),
            31 => {
                let leaf = self.recent(&self.forks.clone());
                self.push(json!({"type": "summary", "leafUuid": leaf, "summary": remembered}));
            }
            32 => self.push(json!({"type": "pr-link", "prUrl": "https://host.test/pull/7"})),
            33 if self.below(4) == 0 => self.push(json!({"type": "file-history-snapshot"})),
            34 => self.text += "{\"type\": \"us\n",
            35 => self.tip = json!("a row that was lost"),
            _ => self.tool(
                "Bash",
                json!({"command": format!("cd {folder} && make")}),
                &words,
                Value::Null,
            ),
        }
    }

    fn item(&mut self, kind: &str, payload: Value) {
        self.push(json!({"type": kind, "payload": payload}));
    }

    fn function(&mut self, name: &str, arguments: Value) -> String {
        let (id, arguments) = (self.id(), arguments.to_string());
        self.item(
            "response_item",
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}),
        );
        id
    }

    fn output(&mut self, id: &str, status: &str, text: &str) {
        let output =
            format!("Chunk ID: a\nWall time: 1 seconds\nProcess {status}\nOutput:\n{text}");
        self.item(
            "response_item",
            json!({"type": "function_call_output", "call_id": id, "output": output}),
        );
    }

    pub fn codex_event(&mut self) {
        let (words, folder) = (self.words(), self.folder());
        if self.rows.is_empty() {
            return self.item("session_meta", json!({"id": &CODEX[44..80], "cwd": "/srv/shop"}));
        }
        match self.below(36) {
            0..5 => {
                self.item("event_msg", json!({"type": "task_started"}));
                self.item("turn_context", json!({"cwd": folder, "model": "test"}));
                self.item("response_item", json!({"type": "message", "role": "user", "content": words}));
                self.item("event_msg", json!({"type": "user_message", "message": words}));
            }
            5..9 => self.item("response_item", json!({"type": "message", "role": "assistant", "content": words})),
            9..12 => {
                let total = json!({"input_tokens": self.rows.len() / 4});
                self.item("event_msg", json!({"type": "token_count", "info": {"total_token_usage": total}}));
            }
            12 => {
                let id = self.function("exec_command", json!({"cmd": "make slow"}));
                self.waiting.push(id);
            }
            13 => {
                let id = self.recent(&self.waiting.clone()).unwrap_or_default();
                self.output(&id, "exited with code 1", &words);
            }
            14 => {
                let (id, process) = (self.function("exec_command", json!({"cmd": "serve"})), self.count);
                self.output(&id, &format!("running with session ID {process}"), "");
                self.running.push(process.to_string());
            }
            15 => {
                let process = self.recent(&self.running.clone());
                let id = self.function("write_stdin", json!({"session_id": process}));
                self.output(&id, "exited with code 0", &words);
            }
            16 => {
                let turns = 1 + self.below(3);
                self.item("event_msg", json!({"type": "thread_rolled_back", "num_turns": turns}));
            }
            17 => self.item("compacted", json!({"message": "Another language model\n"})),
            18 => self.item("event_msg", json!({"type": "thread_goal_updated", "goal": {"objective": WORDS[self.count % 2]}})),
            19 => self.item("event_msg", json!({"type": "web_search_end", "query": "tariff"})),
            20 => self.item("response_item", json!({"type": "web_search_call", "action": {"query": "tariff"}})),
            21 => {
                let id = self.function("exec", json!({"input": "await tools.exec_command({cmd:\"lint\"})"}));
                self.output(&id, "running with session ID 1", "");
            }
            22 => {
                let id = self.id();
                self.item("event_msg", json!({"type": "exec_command_end", "call_id": id, "command": "lint", "exit_code": 2, "aggregated_output": words}));
            }
            _ => {
                let id = self.function("exec_command", json!({"cmd": "make", "workdir": folder}));
                self.output(&id, "exited with code 0", &words);
            }
        }
    }
}
