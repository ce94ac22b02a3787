//! Random logs of the agents other than Claude Code and Codex.

use serde_json::{Value, json};

use super::logs::{Log, WORDS};

pub const QWEN: &str = ".qwen/projects/shop/chats/5e550001.jsonl";
pub const GEMINI: &str = ".gemini/tmp/shop/chats/session-5e550001.jsonl";
pub const COPILOT: &str = ".copilot/session-state/5e550001/events.jsonl";
pub const PI: &str = ".pi/agent/sessions/shop/2026_5e550001.jsonl";
pub const DROID: &str = ".factory/sessions/shop/5e550001.jsonl";

impl Log {
    /// Takes a row that follows the tip, under these keys, and makes it the tip.
    fn link(&mut self, [id, parent]: [&str; 2], mut row: Value) {
        let own = json!(self.id());
        (row[id], row[parent]) = (own.clone(), self.tip.clone());
        self.tip = own;
        self.push(row);
    }

    /// The id of a new call, whose result comes later or never.
    fn slow_call(&mut self) -> String {
        let id = self.id();
        self.waiting.push(id.clone());
        id
    }

    /// The id of one of those calls.
    fn late_call(&mut self) -> String {
        self.recent(&self.waiting.clone()).unwrap_or_default()
    }

    fn qwen_row(&mut self, kind: &str, part: Value) {
        let mut row = json!({"type": kind, "cwd": self.folder(), "message": {"parts": [part]}});
        if kind == "assistant" {
            row["usageMetadata"] = json!({"promptTokenCount": self.rows.len()});
        }
        self.link(["uuid", "parentUuid"], row);
    }

    pub fn qwen_event(&mut self) {
        let words = self.words();
        let call = |id| json!({"functionCall": {"id": id, "name": "run_shell_command", "args": {"command": "make"}}});
        let result = |id| json!({"functionResponse": {"id": id, "response": {"output": words}}});
        match self.below(24) {
            0..4 => {
                self.forks.push(self.tip.clone());
                self.qwen_row("user", json!({"text": words}));
            }
            4..8 => self.qwen_row("assistant", json!({"text": words})),
            8 if self.below(3) == 0 => {
                let id = self.slow_call();
                self.qwen_row("assistant", call(id));
            }
            9 => {
                let id = self.late_call();
                self.qwen_row("tool_result", result(id));
            }
            10 => {
                self.tip = self.recent(&self.forks.clone()).unwrap_or_default();
                self.link(["uuid", "parentUuid"], json!({"type": "system", "subtype": "rewind"}));
            }
            11 => {
                let title = json!({"customTitle": WORDS[self.below(8)]});
                self.push(
                    json!({"type": "system", "subtype": "custom_title", "systemPayload": title}),
                );
            }
            12 => {
                let row = self.recent(&self.rows.clone());
                self.push(row.unwrap_or(json!({"type": "system"})));
            }
            _ => {
                let id = self.id();
                self.qwen_row("assistant", call(id.clone()));
                self.qwen_row("tool_result", result(id));
            }
        }
    }

    fn gemini_message(&mut self, kind: &str, text: &str) -> Value {
        let message = json!({"id": self.id(), "type": kind, "content": text});
        self.forks.push(message.clone());
        self.push(message.clone());
        message
    }

    pub fn gemini_event(&mut self) {
        let words = self.words();
        if self.rows.is_empty() {
            self.push(json!({"sessionId": "5e550001", "kind": "main"}));
            let context =
                "<session_context>Workspace Directories:\n- /srv/shop\n</session_context>";
            self.gemini_message("user", context);
        }
        let earlier = self.recent(&self.forks.clone()).unwrap_or_default();
        let mut message = match self.below(40) {
            0..14 => return drop(self.gemini_message("user", &words)),
            14 => return self.push(json!({"$rewindTo": earlier["id"]})),
            15 => {
                let summary = WORDS[self.below(8)];
                return self.push(json!({"$set": {"summary": summary}}));
            }
            16 => {
                let copy = json!({"id": self.id(), "type": "user", "content": earlier["content"]});
                return self.push(json!({"$set": {"messages": [earlier, copy]}}));
            }
            17 => {
                self.gemini_message("user", &words);
                self.gemini_message("gemini", "Got it. Thanks for the additional context!");
                self.gemini_message("user", earlier["content"].as_str().unwrap());
                return;
            }
            18 | 19 => earlier,
            _ => self.gemini_message("gemini", &words),
        };
        let result = json!([{"functionResponse": {"response": {"output": words}}}]);
        message["toolCalls"] = json!([{"id": self.id(), "name": "read_file", "status": "success", "args": {"file_path": "a.rs"}, "result": result}]);
        message["tokens"] = json!({"input": 9, "output": self.rows.len()});
        self.push(message);
    }

    fn copilot_row(&mut self, kind: &str, data: Value) {
        self.link(["id", "parentId"], json!({"type": kind, "data": data}));
    }

    fn copilot_start(&mut self, id: &str, name: &str, arguments: Value) {
        let data = json!({"toolCallId": id, "toolName": name, "arguments": arguments});
        self.copilot_row("tool.execution_start", data);
    }

    fn copilot_end(&mut self, id: &str, output: &str) {
        let data = json!({"toolCallId": id, "success": true, "result": {"content": output}});
        self.copilot_row("tool.execution_complete", data);
    }

    pub fn copilot_event(&mut self) {
        let (words, folder, id) = (self.words(), self.folder(), self.id());
        if self.rows.is_empty() {
            self.copilot_row("session.start", json!({"context": {"cwd": "/srv/shop"}}));
            self.copilot_row("user.message", json!({"content": "cart and total"}));
        }
        let (shell, word) = (self.below(3).to_string(), WORDS[self.below(2)]);
        match self.below(36) {
            0..4 => self.copilot_row("user.message", json!({"content": words})),
            4..10 => {
                let data = json!({"content": words, "reasoningText": word, "outputTokens": 5});
                self.copilot_row("assistant.message", data);
            }
            10 if self.below(3) == 0 => {
                let id = self.slow_call();
                let data =
                    json!({"toolCallId": id, "toolName": "bash", "arguments": {"command": "ls"}});
                self.copilot_row("tool.user_requested", data);
            }
            11 => {
                let id = self.late_call();
                self.copilot_start(&id, "bash", json!({"command": "ls"}));
                self.copilot_end(&id, &words);
            }
            12 => {
                self.copilot_start(&id, "bash", json!({"command": "serve"}));
                self.copilot_end(&id, &format!("up\n<still running with shellId: {shell}>"));
            }
            13 => {
                self.copilot_start(&id, "read_bash", json!({"shellId": shell}));
                self.copilot_end(&id, &words);
            }
            14 => {
                let data = json!({"kind": {"shellId": shell, "exitCode": 3}});
                self.copilot_row("system.notification", data);
            }
            15 => self.copilot_row("session.context_changed", json!({"cwd": folder})),
            16 => self.copilot_row("session.title_changed", json!({"title": "ledger"})),
            17 => {
                let usage =
                    json!({"inputTokens": self.rows.len(), "outputTokens": 9 * self.rows.len()});
                self.copilot_row(
                    "session.shutdown",
                    json!({"modelMetrics": {"": {"usage": usage}}}),
                );
            }
            _ => {
                self.copilot_start(&id, "bash", json!({"command": "make"}));
                self.copilot_end(&id, &words);
            }
        }
    }

    fn message_row(&mut self, message: Value) {
        self.link(["id", "parentId"], json!({"type": "message", "message": message}));
    }

    pub fn pi_event(&mut self) {
        let words = self.words();
        if self.rows.is_empty() {
            self.push(json!({"type": "session", "id": "5e550001", "cwd": "/srv/shop"}));
            self.message_row(json!({"role": "user", "content": "cart and total"}));
        }
        let usage = json!({"input": 9, "output": self.rows.len()});
        let response = format!("response {}", self.rows.len() / 5);
        let call = |id| {
            let block = json!({"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": "make"}});
            json!({"role": "assistant", "content": [block], "model": "test", "usage": usage, "responseId": response})
        };
        let result = |id| json!({"role": "toolResult", "toolCallId": id, "content": words});
        match self.below(24) {
            0..5 => {
                self.forks.push(self.tip.clone());
                self.message_row(json!({"role": "user", "content": words}));
            }
            5 | 6 => self.tip = self.recent(&self.forks.clone()).unwrap_or_default(),
            7 => self.tip = json!("a row that was lost"),
            8 if self.below(3) == 0 => {
                let id = self.slow_call();
                self.message_row(call(id));
            }
            9 => {
                let id = self.late_call();
                self.message_row(result(id));
            }
            10 => self.link(
                ["id", "parentId"],
                json!({"type": "compaction", "summary": words, "usage": usage}),
            ),
            _ => {
                let id = self.id();
                self.message_row(call(id.clone()));
                self.message_row(result(id));
            }
        }
    }

    pub fn droid_event(&mut self) {
        let words = self.words();
        if self.rows.is_empty() {
            self.push(json!({"type": "session_start", "title": "cart and", "cwd": "/srv/shop"}));
            self.message_row(json!({"role": "user", "content": "cart and total"}));
        }
        let call = |id| {
            let block = json!({"type": "tool_use", "id": id, "name": "Execute", "input": {"command": "make"}});
            json!({"role": "assistant", "content": [block]})
        };
        let result = |id| json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": words}]});
        match self.below(24) {
            0..5 => self.message_row(json!({"role": "user", "content": words})),
            5 if self.below(3) == 0 => {
                let id = self.slow_call();
                self.message_row(call(id));
            }
            6 => {
                let id = self.late_call();
                self.message_row(result(id));
            }
            _ => {
                let id = self.id();
                self.message_row(call(id.clone()));
                self.message_row(result(id));
            }
        }
    }
}
