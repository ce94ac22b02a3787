//! The one shape that every source is read into.

mod step;
mod texts;

use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::step::{
    Actor, Body, Change, Command, Edit, Kind, Lookup, Read, Status, Step, Todo, TodoState, Tool,
    Verdict,
};
pub use self::texts::Text;

/// The longest title that is made from a prompt, in characters.
const TITLE_CHARS: usize = 80;

/// One conversation with an agent, from any source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    /// The file's name or the session's id.
    pub id: String,
    /// Other ids of the same conversation. None is empty or equal to `id`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Who the user talked to.
    pub agent: Agent,
    /// Whether this is a dialogue or a document that the agent kept.
    pub form: Form,
    /// The title that the source records. See [`Conversation::heading`].
    pub title: Option<String>,
    /// The workspace folder as a plain path, spelled as on the machine that wrote it.
    pub project: Option<String>,
    /// The git branch.
    pub branch: Option<String>,
    /// When it began.
    pub started: Option<Timestamp>,
    /// When it last moved on.
    pub updated: Option<Timestamp>,
    /// Every request to a model, once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ModelCall>,
    /// What was said and done, in order.
    pub steps: Vec<Step>,
}

impl Conversation {
    /// The recorded title, else the start of the first prompt. Empty when there is neither.
    pub fn heading(&self) -> String {
        if let Some(title) = &self.title {
            return title.clone();
        }
        let first_line = self
            .steps
            .iter()
            .find_map(|step| match &step.body {
                Body::Prompt { text } => text.lines().map(str::trim).find(|line| !line.is_empty()),
                _ => None,
            })
            .unwrap_or_default();
        match first_line.char_indices().nth(TITLE_CHARS) {
            Some((cut, _)) => format!("{}…", first_line[..cut].trim_end()),
            None => first_line.to_owned(),
        }
    }

    /// Tokens and cost of all [`calls`](Self::calls).
    pub fn usage(&self) -> Usage {
        self.calls.iter().map(|call| call.usage).sum()
    }
}

/// The program that held a conversation.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Agent {
    /// Windsurf's Cascade.
    #[default]
    Cascade,
    /// Devin Local and the Devin CLI.
    Devin,
    /// Claude Code.
    Claude,
    /// Codex CLI.
    Codex,
    /// Gemini CLI.
    Gemini,
}

impl Agent {
    /// Every agent.
    pub const ALL: [Self; 5] =
        [Self::Cascade, Self::Devin, Self::Claude, Self::Codex, Self::Gemini];

    /// The lower-case name, as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cascade => "cascade",
            Self::Devin => "devin",
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    /// The agent with this [`name`](Self::name), in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.name().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What kind of record a [`Conversation`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// Turns between the user and the agent.
    #[default]
    Dialogue,
    /// One of Cascade's memories.
    Memory,
    /// A plan file.
    Plan,
}

/// One request to a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelCall {
    /// The source's own globally unique id. Forked and resumed conversations share it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// When it was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// The model's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// What it used.
    pub usage: Usage,
}

/// Tokens and recorded cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Tokens sent, without those read from or written to the cache.
    pub input_tokens: u64,
    /// Tokens generated.
    pub output_tokens: u64,
    /// Tokens read from the prompt cache.
    #[serde(skip_serializing_if = "is_default")]
    pub cache_read_tokens: u64,
    /// Tokens written to the prompt cache.
    #[serde(skip_serializing_if = "is_default")]
    pub cache_write_tokens: u64,
    /// Cost in dollars, where the source records one. Always finite.
    #[serde(skip_serializing_if = "is_default")]
    pub cost_usd: f64,
    /// Cost in the vendor's credits, where the source records one. Always finite.
    #[serde(skip_serializing_if = "is_default")]
    pub credits: f64,
    /// Cost in Devin's agent compute units, where the source records one. Always finite.
    #[serde(skip_serializing_if = "is_default")]
    pub acu: f64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cache_read_tokens = self.cache_read_tokens.saturating_add(other.cache_read_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
        self.cost_usd = (self.cost_usd + other.cost_usd).min(f64::MAX);
        self.credits = (self.credits + other.credits).min(f64::MAX);
        self.acu = (self.acu + other.acu).min(f64::MAX);
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut total, part| {
            total += part;
            total
        })
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
