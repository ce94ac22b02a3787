//! The one shape that every source is read into.

mod heading;
mod kind;
mod step;
mod texts;

use std::borrow::Cow;
use std::convert::Infallible;
use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::kind::{Kind, ParseKindError};
pub use self::step::{
    Actor, Body, Change, Command, Edit, Lookup, Origin, Read, Status, Step, Todo, TodoState, Tool,
    Unknown, Verdict,
};
pub use self::texts::Text;

/// One conversation with an agent, from any source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    /// The file's name or the session's id.
    pub id: String,
    /// Other ids of the same conversation. None is empty or equal to `id`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// When the id was given out, for an agent that gives one id to several conversations in turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incarnation: Option<Timestamp>,
    /// The conversation that started this sub-agent, or wrote this plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Link>,
    /// The conversation that this one branched off from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forked_from: Option<Link>,
    /// The conversation that this one was imported from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<Link>,
    /// A globally unique name for the first message. A fork that starts with a copy of that
    /// message has the same, whether or not it records where it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening: Option<String>,
    /// Such names for the later messages at which a copy may start, such as summaries.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restarts: Vec<String>,
    /// Who the user talked to.
    pub agent: Agent,
    /// Whether this is a dialogue or a document that the agent kept.
    pub form: Form,
    /// The title that the source records. See [`Conversation::heading`].
    pub title: Option<String>,
    /// The workspace folder as a plain path, spelled as on the machine that wrote it.
    pub project: Option<String>,
    /// The SHA-256 of the workspace folder's path, in hex, where the source gives only that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project_hash: Option<String>,
    /// The further folders of a workspace that has several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<String>,
    /// The address of the project's git repository, without credentials.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<String>,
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
    /// How many of the first steps a [`heading`](Self::heading) is made from.
    pub const HEADING_STEPS: usize = 1000;

    /// The recorded title, else the start of the first prompt that says what this is about: not a
    /// greeting, a bare command, a tag or JSON. Empty when there is neither a title nor a prompt.
    pub fn heading(&self) -> String {
        let first_steps = &self.steps[..self.steps.len().min(Self::HEADING_STEPS)];
        self.title.clone().unwrap_or_else(|| heading::of(first_steps))
    }

    /// The id, with the second of its creation if its agent may use it again. A [`Link`] names a
    /// conversation by this.
    pub fn unique_id(&self) -> String {
        match self.incarnation {
            Some(at) => format!("{}@{}", self.id, at.as_second()),
            None => self.id.clone(),
        }
    }

    /// A copy without the steps and the calls.
    #[must_use]
    pub fn head(&self) -> Self {
        Self {
            id: self.id.clone(),
            aliases: self.aliases.clone(),
            incarnation: self.incarnation,
            parent: self.parent.clone(),
            forked_from: self.forked_from.clone(),
            copy_of: self.copy_of.clone(),
            opening: self.opening.clone(),
            restarts: self.restarts.clone(),
            agent: self.agent.clone(),
            form: self.form.clone(),
            title: self.title.clone(),
            project: self.project.clone(),
            project_hash: self.project_hash.clone(),
            folders: self.folders.clone(),
            remote: self.remote.clone(),
            branch: self.branch.clone(),
            started: self.started,
            updated: self.updated,
            calls: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// Tokens and cost of all [`calls`](Self::calls).
    pub fn usage(&self) -> Usage {
        self.calls.iter().map(|call| call.usage).sum()
    }
}

/// The program that held a conversation, by its lower-case name. Any name is valid.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Agent(Cow<'static, str>);

impl Agent {
    /// Windsurf's Cascade.
    pub const CASCADE: Self = Self::new("cascade");
    /// Devin Local and the Devin CLI.
    pub const DEVIN: Self = Self::new("devin");

    /// The agent with this name, which should be in lower case.
    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    /// The name, as in JSON.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Agent {
    /// Takes a name in any case.
    fn from(name: &str) -> Self {
        Self(name.to_lowercase().into())
    }
}

impl FromStr for Agent {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(name.into())
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Names another conversation, which need not have been read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Link {
    /// Who held it.
    pub agent: Agent,
    /// Its id, or one of its aliases.
    pub id: String,
}

/// What kind of record a [`Conversation`] is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// A form that a later version has added.
    #[serde(untagged)]
    Unknown(String),
}

impl Form {
    /// The lower-case name, as in JSON.
    pub fn name(&self) -> &str {
        match self {
            Self::Dialogue => "dialogue",
            Self::Memory => "memory",
            Self::Plan => "plan",
            Self::Unknown(name) => name,
        }
    }
}

impl From<&str> for Form {
    fn from(name: &str) -> Self {
        let known =
            [Self::Dialogue, Self::Memory, Self::Plan].into_iter().find(|form| form.name() == name);
        known.unwrap_or_else(|| Self::Unknown(name.to_owned()))
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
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
