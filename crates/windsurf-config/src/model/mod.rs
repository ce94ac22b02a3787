//! The things that configuration files hold, each read from text and written back as text.

mod front_matter;
mod hook;
mod mask;
mod policy;
mod rule;
mod server;
mod skill;
mod variables;
mod workflow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use hook::{Hook, HookFormat};
pub(crate) use mask::masked_string;
pub use policy::Policy;
pub use rule::{Rule, Trigger};
pub(crate) use server::{MCP_BOM_WARNING, SERVERS_KEY};
pub use server::{Server, Transport};
pub use skill::Skill;
pub use variables::Environment;
pub use workflow::Workflow;

use crate::Agent;

/// Whose spelling a file uses, where the two agents differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Dialect {
    Cascade,
    Devin,
}

impl From<Agent> for Dialect {
    fn from(agent: Agent) -> Self {
        if agent == Agent::Devin { Self::Devin } else { Self::Cascade }
    }
}

/// What could be read from a file, with what is wrong in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Parsed<T> {
    /// All that made sense.
    pub value: T,
    /// What did not, or may not work as its author meant.
    pub flaws: Vec<Flaw>,
}

/// Something wrong in a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Flaw {
    /// The sort of thing that is wrong.
    pub kind: FlawKind,
    /// The line, from 1, if the flaw has one.
    pub line: Option<usize>,
    /// The cause, in words.
    pub message: String,
}

/// The sorts of [`Flaw`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FlawKind {
    /// The file cannot be read at all.
    Unreadable,
    /// An entry lacks something, or has a value of the wrong type.
    Invalid,
    /// Syntax that the agent is not known to accept.
    Doubtful,
    /// The file is, or may be, over a [`Cap`](crate::Cap).
    OverCap,
    /// Another file takes precedence.
    Shadowed,
    /// A rule's trigger is missing or unknown, or lacks what it needs.
    BadTrigger,
    /// `${env:…}` or `${file:…}` names nothing.
    UnsetVariable,
    /// A hook waits for an event that the agent does not have.
    UnknownEvent,
    /// Cascade's MCP file starts with a byte order mark.
    Bom,
}

impl Flaw {
    pub(crate) fn new(kind: FlawKind, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { kind, line, message: message.into() }
    }

    fn json_extension(line: usize) -> Self {
        let message = "the agent is not known to accept comments or trailing commas in this file";
        Self::new(FlawKind::Doubtful, Some(line), message)
    }
}

/// The members of a JSON entry, in the order they are written.
pub(crate) type Fields = Vec<(&'static str, Value)>;

fn present<const N: usize>(fields: [(&'static str, Option<Value>); N]) -> Fields {
    fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// One member of `entry`. The error names it but does not quote it, since it may be a secret.
fn field<T: DeserializeOwned>(entry: &Value, name: &str, kind: &str) -> Result<Option<T>, String> {
    let mut keys = entry.as_object().ok_or("it must be an object")?.keys();
    match keys.find(|key| key.eq_ignore_ascii_case(name)) {
        Some(key) if entry.get(name).is_none() => Err(format!("`{key}` must be spelled `{name}`")),
        _ => Option::deserialize(&entry[name]).map_err(|_| format!("`{name}` must be {kind}")),
    }
}
