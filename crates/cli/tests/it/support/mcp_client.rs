//! An MCP client that sees the server's bytes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

/// No message of the server may be as long.
const MAX_BYTES: usize = 4000;

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    last_id: u32,
    /// What it answers when it is asked for its roots.
    pub root: Option<String>,
    /// The length of the last message that it received.
    pub last_bytes: usize,
}

impl Client {
    pub fn start(mut command: Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        Self { server, replies, last_id: 0, root: None, last_bytes: 0 }
    }

    /// Starts the server and shakes hands as Cascade does.
    pub fn connect(command: Command) -> Self {
        let mut client = Self::start(command);
        client.initialize("2025-03-26");
        client
    }

    pub fn initialize(&mut self, version: &str) -> Value {
        let capabilities = if self.root.is_some() { json!({"roots": {}}) } else { json!({}) };
        let info = json!({"name": "test", "version": "1"});
        let params =
            json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": info});
        let reply = self.request("initialize", params);
        self.notify("notifications/initialized");
        reply
    }

    pub fn notify(&mut self, method: &str) {
        self.send(&json!({"jsonrpc": "2.0", "method": method}).to_string());
    }

    pub fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send(
            &json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string(),
        );
        loop {
            let mut line = String::new();
            self.last_bytes = self.replies.read_line(&mut line).unwrap();
            assert!(line.len() < MAX_BYTES, "{} bytes: {line}", line.len());
            let message: Value = serde_json::from_str(&line).unwrap();
            if message["method"] == "roots/list" {
                let result = json!({"roots": [{"uri": self.root}]});
                self.send(
                    &json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string(),
                );
            } else if message["id"] == id {
                return message;
            }
        }
    }

    /// The text of an answer, which must be in one frame.
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        let text = self.text(tool, arguments, false);
        assert!(
            text.starts_with("<eddy-history>\n") && text.ends_with("\n</eddy-history>"),
            "{text}"
        );
        assert_eq!(text.to_lowercase().matches("eddy-history").count(), 2, "{text}");
        text
    }

    /// The text of an error.
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        self.text(tool, arguments, true)
    }

    fn text(&mut self, tool: &str, arguments: Value, is_error: bool) -> String {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(reply["result"]["isError"], is_error, "{reply}");
        reply["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}
