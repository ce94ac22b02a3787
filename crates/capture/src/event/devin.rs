//! Devin Local's eight events.

use serde_json::Value;

use super::ParseError;
use super::json::Fields;

/// An event in Devin Local's format.
#[derive(Clone, Debug, PartialEq)]
pub struct DevinEvent {
    /// The payload's `hook_event_name`.
    pub name: String,
    /// The conversation.
    pub session_id: Option<String>,
    /// The turn, once there is one.
    pub prompt_id: Option<String>,
    /// What happened.
    pub action: DevinAction,
}

/// What a [`DevinEvent`] reports.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DevinAction {
    /// A session began or was resumed. The hook may add context.
    SessionStart {
        /// How it began.
        source: Option<String>,
    },
    /// The user sent a prompt. The hook may add context.
    UserPromptSubmit {
        /// Its text.
        prompt: Option<String>,
    },
    /// The agent is about to use a tool.
    PreToolUse(ToolCall),
    /// A tool needs the user's consent.
    PermissionRequest(ToolCall),
    /// A tool has finished.
    PostToolUse {
        /// What was asked.
        call: ToolCall,
        /// What came of it.
        tool_response: ToolResponse,
    },
    /// The agent ended its turn.
    Stop {
        /// Whether a hook has already made it go on.
        stop_hook_active: Option<bool>,
        /// Its last words.
        last_assistant_message: Option<String>,
    },
    /// Earlier turns were replaced by a summary.
    PostCompaction {
        /// That summary.
        summary: Option<String>,
    },
    /// The session closed.
    SessionEnd {
        /// Why.
        reason: Option<String>,
    },
}

/// A use of one of Devin's tools.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolCall {
    /// The tool, such as `exec` or `edit`.
    pub tool_name: Option<String>,
    /// Its arguments.
    pub tool_input: Option<Value>,
}

/// The result of a [`ToolCall`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolResponse {
    /// Whether the tool itself worked; a command may still have failed.
    pub success: Option<bool>,
    /// What it returned.
    pub output: Option<String>,
    /// Why it did not work.
    pub error: Option<String>,
}

impl DevinEvent {
    pub(super) fn read(name: String, mut fields: Fields) -> Result<Self, ParseError> {
        let action = match name.as_str() {
            "SessionStart" => DevinAction::SessionStart { source: fields.text("source") },
            "UserPromptSubmit" => DevinAction::UserPromptSubmit { prompt: fields.text("prompt") },
            "PreToolUse" => DevinAction::PreToolUse(ToolCall::read(&mut fields)),
            "PermissionRequest" => DevinAction::PermissionRequest(ToolCall::read(&mut fields)),
            "PostToolUse" => DevinAction::PostToolUse {
                call: ToolCall::read(&mut fields),
                tool_response: ToolResponse::read(&mut fields.object("tool_response")),
            },
            "Stop" => DevinAction::Stop {
                stop_hook_active: fields.flag("stop_hook_active"),
                last_assistant_message: fields.text("last_assistant_message"),
            },
            "PostCompaction" => DevinAction::PostCompaction { summary: fields.text("summary") },
            "SessionEnd" => DevinAction::SessionEnd { reason: fields.text("reason") },
            _ => return Err(ParseError::Unknown(name)),
        };
        Ok(Self {
            name,
            session_id: fields.id("session_id"),
            prompt_id: fields.id("prompt_id"),
            action,
        })
    }
}

impl ToolCall {
    fn read(fields: &mut Fields) -> Self {
        Self { tool_name: fields.text("tool_name"), tool_input: fields.value("tool_input") }
    }
}

impl ToolResponse {
    fn read(fields: &mut Fields) -> Self {
        Self {
            success: fields.flag("success"),
            output: fields.text("output"),
            error: fields.text("error"),
        }
    }
}
