//! Cascade's twelve events.

use jiff::Timestamp;
use serde_json::Value;

use super::ParseError;
use super::json::Fields;

/// An event in Cascade's format.
#[derive(Clone, Debug, PartialEq)]
pub struct CascadeEvent {
    /// The payload's `agent_action_name`.
    pub name: String,
    /// The conversation.
    pub trajectory_id: Option<String>,
    /// The turn.
    pub execution_id: Option<String>,
    /// When it happened.
    pub timestamp: Option<Timestamp>,
    /// The model's label in the editor.
    pub model_name: Option<String>,
    /// What happened, with the payload's `tool_info`.
    pub action: CascadeAction,
}

/// What a [`CascadeEvent`] reports.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CascadeAction {
    /// The agent is about to read.
    PreReadCode {
        /// A file or folder.
        file_path: Option<String>,
    },
    /// The agent has read.
    PostReadCode {
        /// A file or folder.
        file_path: Option<String>,
    },
    /// The agent is about to change a file.
    PreWriteCode(CodeWrite),
    /// The agent has changed a file.
    PostWriteCode(CodeWrite),
    /// The agent is about to run a command.
    PreRunCommand(CommandRun),
    /// The agent has run a command.
    PostRunCommand(CommandRun),
    /// The agent is about to call an MCP tool.
    PreMcpToolUse(McpCall),
    /// An MCP tool has answered.
    PostMcpToolUse {
        /// What was asked.
        call: McpCall,
        /// The answer.
        mcp_result: Option<String>,
    },
    /// The user sent a prompt.
    PreUserPrompt {
        /// Its text.
        user_prompt: Option<String>,
    },
    /// The agent ended its turn.
    PostCascadeResponse {
        /// The whole turn as Markdown.
        response: Option<String>,
    },
    /// The agent ended its turn, and the editor wrote the conversation to a file.
    PostCascadeResponseWithTranscript {
        /// That file.
        transcript_path: Option<String>,
    },
    /// The editor made a git worktree.
    PostSetupWorktree {
        /// The new worktree.
        worktree_path: Option<String>,
        /// The workspace that it was made from.
        root_workspace_path: Option<String>,
    },
}

/// A change to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeWrite {
    /// The file.
    pub file_path: Option<String>,
    /// What changes in it.
    pub edits: Vec<Replacement>,
}

/// One piece of a [`CodeWrite`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// The text before; empty for a new file.
    pub old_string: Option<String>,
    /// The text after.
    pub new_string: Option<String>,
}

/// A shell command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandRun {
    /// The command.
    pub command_line: Option<String>,
    /// Its folder.
    pub cwd: Option<String>,
}

/// A call of an MCP tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct McpCall {
    /// The server.
    pub mcp_server_name: Option<String>,
    /// The tool.
    pub mcp_tool_name: Option<String>,
    /// Its arguments.
    pub mcp_tool_arguments: Option<Value>,
}

impl CascadeEvent {
    pub(super) fn read(name: String, mut fields: Fields) -> Result<Self, ParseError> {
        let Some(action) = CascadeAction::read(&name, &mut fields.object("tool_info")) else {
            return Err(ParseError::Unknown(name));
        };
        Ok(Self {
            name,
            trajectory_id: fields.id("trajectory_id"),
            execution_id: fields.id("execution_id"),
            timestamp: fields.id("timestamp").and_then(|stamp| stamp.parse().ok()),
            model_name: fields.text("model_name"),
            action,
        })
    }
}

impl CascadeAction {
    fn read(name: &str, info: &mut Fields) -> Option<Self> {
        Some(match name {
            "pre_read_code" => Self::PreReadCode { file_path: info.text("file_path") },
            "post_read_code" => Self::PostReadCode { file_path: info.text("file_path") },
            "pre_write_code" => Self::PreWriteCode(CodeWrite::read(info)),
            "post_write_code" => Self::PostWriteCode(CodeWrite::read(info)),
            "pre_run_command" => Self::PreRunCommand(CommandRun::read(info)),
            "post_run_command" => Self::PostRunCommand(CommandRun::read(info)),
            "pre_mcp_tool_use" => Self::PreMcpToolUse(McpCall::read(info)),
            "post_mcp_tool_use" => Self::PostMcpToolUse {
                call: McpCall::read(info),
                mcp_result: info.text("mcp_result"),
            },
            "pre_user_prompt" => Self::PreUserPrompt { user_prompt: info.text("user_prompt") },
            "post_cascade_response" => {
                Self::PostCascadeResponse { response: info.text("response") }
            }
            "post_cascade_response_with_transcript" => Self::PostCascadeResponseWithTranscript {
                transcript_path: info.text("transcript_path"),
            },
            "post_setup_worktree" => Self::PostSetupWorktree {
                worktree_path: info.text("worktree_path"),
                root_workspace_path: info.text("root_workspace_path"),
            },
            _ => return None,
        })
    }
}

impl CodeWrite {
    fn read(info: &mut Fields) -> Self {
        let replacement = |mut edit: Fields| Replacement {
            old_string: edit.text("old_string"),
            new_string: edit.text("new_string"),
        };
        Self {
            file_path: info.text("file_path"),
            edits: info.objects("edits").into_iter().map(replacement).collect(),
        }
    }
}

impl CommandRun {
    fn read(info: &mut Fields) -> Self {
        Self { command_line: info.text("command_line"), cwd: info.text("cwd") }
    }
}

impl McpCall {
    fn read(info: &mut Fields) -> Self {
        Self {
            mcp_server_name: info.text("mcp_server_name"),
            mcp_tool_name: info.text("mcp_tool_name"),
            mcp_tool_arguments: info.value("mcp_tool_arguments"),
        }
    }
}
