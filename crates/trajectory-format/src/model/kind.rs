//! The kinds of step, by name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The variants of [`Body`](crate::Body), without their content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// What the user typed or answered.
    Prompt,
    /// What the agent said or asked.
    Reply,
    /// The agent's reasoning.
    Thinking,
    /// A shell command.
    Command,
    /// A change to one file.
    Edit,
    /// A look at a file or folder.
    Read,
    /// A search of the workspace.
    Search,
    /// A web search or a fetched page.
    Web,
    /// A call of another known tool.
    Tool,
    /// A plan or a to-do list.
    Plan,
    /// A summary of earlier steps.
    Summary,
    /// Something that the agent chose to remember.
    Memory,
    /// A failure of the agent or of a tool.
    Error,
    /// Any other step.
    Other,
}

impl Kind {
    /// Every kind, in the order of declaration.
    pub const ALL: &[Self] = &[
        Self::Prompt,
        Self::Reply,
        Self::Thinking,
        Self::Command,
        Self::Edit,
        Self::Read,
        Self::Search,
        Self::Web,
        Self::Tool,
        Self::Plan,
        Self::Summary,
        Self::Memory,
        Self::Error,
        Self::Other,
    ];

    /// The lower-case name, as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Reply => "reply",
            Self::Thinking => "thinking",
            Self::Command => "command",
            Self::Edit => "edit",
            Self::Read => "read",
            Self::Search => "search",
            Self::Web => "web",
            Self::Tool => "tool",
            Self::Plan => "plan",
            Self::Summary => "summary",
            Self::Memory => "memory",
            Self::Error => "error",
            Self::Other => "other",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = ParseKindError;

    /// Takes a [`name`](Self::name) in any case.
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().find(|kind| kind.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| ParseKindError(name.to_owned()))
    }
}

/// A text is not the name of a [`Kind`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no kind of step")]
pub struct ParseKindError(String);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_parses_from_its_name_in_any_case() {
        for kind in Kind::ALL {
            assert_eq!(kind.to_string().to_uppercase().parse(), Ok(*kind));
        }
        let error = "prompts".parse::<Kind>().unwrap_err();
        assert_eq!(error.to_string(), "\"prompts\" is no kind of step");
    }
}
