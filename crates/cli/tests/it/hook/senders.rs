//! The payloads that each agent gives its hooks, and where it looks for the answer.

use std::process::Command;

use serde_json::{Value, json};

use super::eventually;
use crate::support::shop::shop;
use crate::support::{Home, feed, success};

/// The agents that take context.
pub const AGENTS: [&str; 11] = [
    "devin",
    "claude",
    "codex",
    "gemini",
    "qwen",
    "copilot",
    "opencode",
    "cline",
    "cursor",
    "copilot-chat",
    "antigravity",
];

/// Something that happens in a conversation.
#[derive(Clone, Copy, Debug)]
pub enum Moment<'a> {
    Start,
    Resume,
    Prompt(&'a str),
    /// A command line, its output and its exit code.
    Ran(&'a str, &'a str, i32),
    Compaction,
    Stop,
}

/// One conversation of an agent, in the project `shop`.
pub struct Session<'a> {
    pub home: &'a Home,
    pub agent: &'a str,
    pub id: &'a str,
}

impl Session<'_> {
    /// The context that the agent's own hook adds. `None` too if the agent has no such event.
    pub fn tell(&self, moment: Moment) -> Option<String> {
        let line = if self.agent == "copilot-chat" { "copilot" } else { self.agent };
        self.send(line, &self.payload(moment)?)
    }

    /// Runs the hook that was installed for the agent `line`, as this agent would.
    pub fn send(&self, line: &str, payload: &Value) -> Option<String> {
        let printed = success(feed(self.hook(line), payload.to_string()));
        if printed.is_empty() {
            return None;
        }
        let answer: Value = serde_json::from_str(&printed).unwrap();
        let pointer = match self.agent {
            "copilot" => "/additionalContext",
            "cline" => "/contextModification",
            "cursor" => "/additional_context",
            "antigravity" => "/injectSteps/0/ephemeralMessage",
            _ => {
                let name = &answer["hookSpecificOutput"]["hookEventName"];
                assert_eq!(name, &payload["hook_event_name"]);
                "/hookSpecificOutput/additionalContext"
            }
        };
        Some(answer.pointer(pointer).unwrap().as_str().unwrap().to_owned())
    }

    fn hook(&self, line: &str) -> Command {
        let mut hook = self.home.command(&["hook", "--agent", line]);
        hook.env("EDDY_FINALIZER_QUIET_SECONDS", "0");
        match self.agent {
            "devin" => hook.env("DEVIN_PROJECT_DIR", shop(self.home)),
            "copilot" => hook.env("COPILOT_PROJECT_DIR", shop(self.home)),
            _ => &mut hook,
        };
        hook
    }

    pub fn payload(&self, moment: Moment) -> Option<Value> {
        let (id, cwd) = (self.id, shop(self.home));
        let with_log = |log: String| json!({"session_id": id, "cwd": cwd, "transcript_path": log});
        let (mut payload, fields) = match self.agent {
            "devin" => (json!({"session_id": id}), devin(moment)),
            "claude" => (with_log(format!("/h/.claude/projects/p/{id}.jsonl")), claude(moment)),
            "codex" => (with_log(format!("/h/.codex/sessions/rollout-{id}.jsonl")), codex(moment)),
            "gemini" => (with_log(format!("/h/shop/chats/session-{id}.jsonl")), gemini(moment)),
            "qwen" => (with_log(format!("/h/.qwen/projects/p/chats/{id}.jsonl")), qwen(moment)),
            "opencode" => (json!({"session_id": id, "cwd": cwd}), opencode(moment)),
            "copilot" => (json!({"sessionId": id, "cwd": cwd}), copilot(moment)),
            "copilot-chat" => (
                with_log(format!(r"C:\Code\GitHub.copilot-chat\transcripts\{id}.jsonl")),
                vs_code(moment)?,
            ),
            "cline" => (
                json!({"taskId": "t", "sessionContext": {"rootSessionId": id}, "workspaceRoots": [cwd]}),
                cline(moment),
            ),
            "cursor" => (
                json!({"conversation_id": id, "cursor_version": "3.0", "workspace_roots": [cwd]}),
                cursor(moment)?,
            ),
            _ => (json!({"conversationId": id, "workspacePaths": [cwd]}), antigravity(moment)?),
        };
        payload.as_object_mut()?.extend(fields.as_object()?.clone());
        Some(payload)
    }
}

/// Waits for the background process, which would write into a home that is being removed.
pub fn rest(home: &Home) {
    eventually(|| home.json(&["status"])["waiting"] == false);
}

fn tool(event: &str, name: &str, line: &str, key: &str, result: Value) -> Value {
    json!({"hook_event_name": event, "tool_name": name, "tool_input": {"command": line}, key: result})
}

fn claude(moment: Moment) -> Value {
    let start = |source| json!({"hook_event_name": "SessionStart", "source": source});
    match moment {
        Moment::Start => start("startup"),
        Moment::Resume => start("resume"),
        Moment::Compaction => start("compact"),
        Moment::Prompt(text) => json!({"hook_event_name": "UserPromptSubmit", "prompt": text}),
        Moment::Ran(line, output, 0) => {
            tool("PostToolUse", "Bash", line, "tool_response", json!({"stdout": output}))
        }
        Moment::Ran(line, output, code) => {
            let error = json!(format!("Exit code {code}\n{output}"));
            tool("PostToolUseFailure", "Bash", line, "error", error)
        }
        Moment::Stop => json!({"hook_event_name": "Stop"}),
    }
}

fn devin(moment: Moment) -> Value {
    match moment {
        Moment::Ran(line, output, code) => {
            let output = format!("{output}\n\nExit code: {code}");
            let response = json!({"success": true, "output": output, "error": null});
            tool("PostToolUse", "exec", line, "tool_response", response)
        }
        Moment::Compaction => json!({"hook_event_name": "PostCompaction"}),
        _ => claude(moment),
    }
}

fn codex(moment: Moment) -> Value {
    match moment {
        Moment::Ran(line, output, _) => {
            tool("PostToolUse", "Bash", line, "tool_response", json!(output))
        }
        _ => claude(moment),
    }
}

fn gemini(moment: Moment) -> Value {
    match moment {
        Moment::Prompt(text) => json!({"hook_event_name": "BeforeAgent", "prompt": text}),
        Moment::Ran(line, output, code) => {
            let code = if code == 0 { String::new() } else { format!("\nExit Code: {code}") };
            let report = format!(
                "<untrusted_context>\nOutput: {output}{code}\nProcess Group PGID: 7\n</untrusted_context>"
            );
            let response = json!({"llmContent": report});
            tool("AfterTool", "run_shell_command", line, "tool_response", response)
        }
        Moment::Compaction => json!({"hook_event_name": "PreCompress", "trigger": "manual"}),
        Moment::Stop => json!({"hook_event_name": "AfterAgent"}),
        _ => claude(moment),
    }
}

fn qwen(moment: Moment) -> Value {
    let Moment::Ran(line, output, code) = moment else { return claude(moment) };
    let report = format!(
        "Directory: (root)\nOutput (stdout and stderr combined): {output}\nExecution Error: (none)\n\
         Exit Code: {code}\nSignal: (none)\nProcess Group PGID: (none)"
    );
    if code == 0 {
        let response = json!({"llmContent": report});
        tool("PostToolUse", "run_shell_command", line, "tool_response", response)
    } else {
        tool("PostToolUseFailure", "run_shell_command", line, "error", json!(report))
    }
}

fn opencode(moment: Moment) -> Value {
    match moment {
        Moment::Ran(line, output, code) => {
            let response = json!({"output": output, "exit": code});
            tool("PostToolUse", "Bash", line, "tool_response", response)
        }
        _ => claude(moment),
    }
}

fn copilot(moment: Moment) -> Value {
    match moment {
        Moment::Start => json!({"source": "new", "initialPrompt": "Hello"}),
        Moment::Resume => json!({"source": "resume"}),
        Moment::Prompt(text) => json!({"prompt": text}),
        Moment::Ran(line, output, code) => {
            let text = format!("{output}\n<shellId: 0 completed with exit code {code}>");
            json!({"toolName": "bash", "toolArgs": {"command": line}, "toolResult": {"textResultForLlm": text}})
        }
        Moment::Compaction => json!({"trigger": "auto"}),
        Moment::Stop => json!({"stopReason": "end_turn"}),
    }
}

fn vs_code(moment: Moment) -> Option<Value> {
    Some(match moment {
        Moment::Resume => return None,
        Moment::Ran(line, output, code) => {
            let text = json!(format!("{output}\n\nCommand exited with code {code}"));
            tool("PostToolUse", "run_in_terminal", line, "tool_response", text)
        }
        Moment::Compaction => json!({"hook_event_name": "PreCompact"}),
        _ => claude(moment),
    })
}

fn cline(moment: Moment) -> Value {
    match moment {
        Moment::Start => json!({"hookName": "agent_start"}),
        Moment::Resume => json!({"hookName": "agent_resume"}),
        Moment::Prompt(text) => {
            json!({"hookName": "prompt_submit", "userPromptSubmit": {"prompt": text}})
        }
        Moment::Ran(line, output, code) => {
            let result = match code {
                0 => output.to_owned(),
                _ => format!("[Command exited with code {code}]\n\n[stderr]\n{output}"),
            };
            let reports = json!([{"query": line, "result": result, "success": code == 0}]);
            let tool_use = json!({"toolName": "run_commands", "result": reports.to_string()});
            json!({"hookName": "tool_result", "postToolUse": tool_use})
        }
        Moment::Compaction => json!({"hookName": "pre_compact"}),
        Moment::Stop => json!({"hookName": "agent_end"}),
    }
}

fn cursor(moment: Moment) -> Option<Value> {
    Some(match moment {
        Moment::Start => json!({"hook_event_name": "sessionStart"}),
        Moment::Resume => return None,
        Moment::Prompt(text) => json!({"hook_event_name": "beforeSubmitPrompt", "prompt": text}),
        Moment::Ran(line, output, code) => {
            let report = json!({"exitCode": code, "output": output}).to_string();
            tool("postToolUse", "Shell", line, "tool_output", json!(report))
        }
        Moment::Compaction => json!({"hook_event_name": "preCompact"}),
        Moment::Stop => json!({"hook_event_name": "stop"}),
    })
}

fn antigravity(moment: Moment) -> Option<Value> {
    match moment {
        Moment::Start => Some(json!({"invocationNum": 0})),
        Moment::Stop => Some(json!({"fullyIdle": true})),
        _ => None,
    }
}
