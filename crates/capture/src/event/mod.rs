//! The payloads that the two agents give their hooks.
//!
//! Every field is optional: one that is missing, null or of another type reads as `None`.

mod cascade;
mod devin;
pub(crate) mod json;

use trajectory_format::Agent;

pub use self::cascade::{CascadeAction, CascadeEvent, CodeWrite, CommandRun, McpCall, Replacement};
pub use self::devin::{DevinAction, DevinEvent, ToolCall, ToolResponse};
use self::json::Fields;

/// One hook call.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// In Cascade's format, which Devin Local sends too.
    Cascade(CascadeEvent),
    /// In Devin Local's own format.
    Devin(DevinEvent),
}

/// Why a payload is not an [`Event`]. The message quotes nothing from it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// It is not JSON, or is nested more than 128 deep.
    #[error("it is not JSON: {0}")]
    Json(serde_json::Error),
    /// It is not an object with `agent_action_name` or `hook_event_name`.
    #[error("it names no event")]
    Unnamed,
    /// Neither agent documents an event of this name.
    #[error("eddy does not know this event")]
    Unknown(String),
}

impl ParseError {
    /// The event's name, if the payload has one.
    pub fn event_name(&self) -> Option<&str> {
        match self {
            Self::Unknown(name) => Some(name),
            _ => None,
        }
    }
}

impl Event {
    /// Reads a payload of either agent. A byte order mark and raw control characters are fine.
    pub fn parse(payload: &[u8]) -> Result<Self, ParseError> {
        let mut fields = Fields::of(json::parse(payload).map_err(ParseError::Json)?);
        if let Some(name) = fields.id("agent_action_name") {
            CascadeEvent::read(name, fields).map(Self::Cascade)
        } else {
            let name = fields.id("hook_event_name").ok_or(ParseError::Unnamed)?;
            DevinEvent::read(name, fields).map(Self::Devin)
        }
    }

    /// The agent whose format this is.
    pub fn agent(&self) -> Agent {
        match self {
            Self::Cascade(_) => Agent::CASCADE,
            Self::Devin(_) => Agent::DEVIN,
        }
    }

    /// The name in the payload, such as `pre_user_prompt` or `SessionStart`.
    pub fn name(&self) -> &str {
        match self {
            Self::Cascade(event) => &event.name,
            Self::Devin(event) => &event.name,
        }
    }

    /// The conversation's id: Cascade's `trajectory_id` or Devin's `session_id`.
    pub fn session_id(&self) -> Option<&str> {
        match self {
            Self::Cascade(event) => event.trajectory_id.as_deref(),
            Self::Devin(event) => event.session_id.as_deref(),
        }
    }

    /// What the user typed, unredacted, if this is either agent's prompt event.
    pub fn prompt(&self) -> Option<&str> {
        match self {
            Self::Cascade(CascadeEvent {
                action: CascadeAction::PreUserPrompt { user_prompt: prompt },
                ..
            })
            | Self::Devin(DevinEvent {
                action: DevinAction::UserPromptSubmit { prompt }, ..
            }) => prompt.as_deref(),
            _ => None,
        }
    }
}
