//! One thing said or done.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::is_default;
use super::kind::Kind;

/// One thing said or done. A tool call and its result are one step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// What happened.
    #[serde(flatten)]
    pub body: Body,
    /// The source's id of the message or call. Steps of different kinds may share one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// When the step was created.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// Who acted.
    pub actor: Actor,
    /// Who wrote a prompt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
    /// The agent's working folder, where that is not the conversation's `project`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// How far it got.
    pub status: Status,
    /// The step was in an earlier copy of the source and has been taken back since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reverted: bool,
    /// The step lies on a branch that the conversation did not follow.
    #[serde(default, skip_serializing_if = "is_default")]
    pub side_branch: bool,
    /// How deep the step is nested in runs of sub-agents; 0 in the conversation itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub depth: u8,
}

impl Step {
    /// A finished step with no id or time: the user's if it is a prompt, else the agent's.
    pub fn new(body: Body) -> Self {
        let actor = if body.kind() == Kind::Prompt { Actor::User } else { Actor::Agent };
        Self {
            body,
            id: None,
            at: None,
            actor,
            origin: Origin::Typed,
            folder: None,
            status: Status::Done,
            reverted: false,
            side_branch: false,
            depth: 0,
        }
    }

    /// Sets [`id`](Self::id).
    #[must_use]
    pub fn with_id(self, id: Option<String>) -> Self {
        Self { id, ..self }
    }

    /// Sets [`at`](Self::at).
    #[must_use]
    pub fn with_time(self, at: Option<Timestamp>) -> Self {
        Self { at, ..self }
    }

    /// Sets [`actor`](Self::actor).
    #[must_use]
    pub fn with_actor(self, actor: Actor) -> Self {
        Self { actor, ..self }
    }

    /// Sets [`origin`](Self::origin).
    #[must_use]
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// Sets [`status`](Self::status).
    #[must_use]
    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    /// Sets [`reverted`](Self::reverted).
    #[must_use]
    pub fn with_reverted(self, reverted: bool) -> Self {
        Self { reverted, ..self }
    }

    /// Sets [`side_branch`](Self::side_branch).
    #[must_use]
    pub fn with_side_branch(self, side_branch: bool) -> Self {
        Self { side_branch, ..self }
    }

    /// Sets [`depth`](Self::depth).
    #[must_use]
    pub fn with_depth(self, depth: u8) -> Self {
        Self { depth, ..self }
    }

    /// The kind of [`body`](Self::body).
    pub fn kind(&self) -> Kind {
        self.body.kind()
    }

    /// Whether the step still belongs to the conversation: not reverted, not on a side branch.
    pub fn stands(&self) -> bool {
        !self.reverted && !self.side_branch
    }

    /// Whether the editor emptied the step, leaving only its time and place.
    pub fn is_emptied(&self) -> bool {
        self.status == Status::Cleared
            && matches!(&self.body, Body::Other(tool) if tool.arguments.is_null() && tool.output.is_empty())
    }

    /// The editor's name for the type of a step that it has [emptied](Self::is_emptied).
    pub fn emptied_type(&self) -> Option<&str> {
        match &self.body {
            Body::Other(tool) if self.is_emptied() => Some(&tool.name),
            _ => None,
        }
    }

    /// The kind that an emptied step had, where its type tells.
    pub fn former_kind(&self) -> Option<Kind> {
        Some(match self.emptied_type()? {
            "user_input" if self.depth == 0 => Kind::Prompt,
            "planner_response" | "ask_user_question" | "explore_response" => Kind::Reply,
            "run_command" => Kind::Command,
            "code_action" | "propose_code" | "write_to_file" | "edit_notebook" => Kind::Edit,
            "view_file" | "list_directory" => Kind::Read,
            "find" | "grep_search" | "grep_search_v2" => Kind::Search,
            "mcp_tool" => Kind::Tool,
            _ => return None,
        })
    }

    /// Whether an emptied step was a question, which reads as a reply and then a prompt.
    pub fn was_question(&self) -> bool {
        self.emptied_type() == Some("ask_user_question")
    }

    /// The hash of the commit that this step records, whole or abbreviated.
    pub fn commit(&self) -> Option<&str> {
        self.output_of(Tool::COMMIT)
    }

    /// The address of the pull request that this step records.
    pub fn pull_request(&self) -> Option<&str> {
        self.output_of(Tool::PULL_REQUEST)
    }

    fn output_of(&self, name: &str) -> Option<&str> {
        let Body::Tool(tool) = &self.body else { return None };
        let is_record = tool.server.is_none() && tool.name == name && self.status == Status::Done;
        Some(tool.output.as_str()).filter(|output| is_record && !output.is_empty())
    }
}

/// The content of a [`Step`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Body {
    /// What the user typed, or answered to a question.
    Prompt {
        /// Never empty.
        text: String,
    },
    /// What the agent said or asked.
    Reply {
        /// The text that the user saw. Never empty.
        text: String,
    },
    /// The agent's reasoning.
    Thinking {
        /// Never empty.
        text: String,
    },
    /// A shell command.
    Command(Command),
    /// A change to one file.
    Edit(Edit),
    /// A look at a file or folder.
    Read(Read),
    /// A search of the workspace.
    Search(Lookup),
    /// A web search or a fetched page.
    Web(Lookup),
    /// A call of an MCP server, skill, sub-agent or other known tool.
    Tool(Tool),
    /// A plan or a to-do list.
    Plan {
        /// A plan in prose.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        text: String,
        /// The whole list as it stood at this step.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        todos: Vec<Todo>,
    },
    /// The agent's summary of earlier steps.
    Summary {
        /// The summary.
        text: String,
    },
    /// Something that the agent chose to remember.
    Memory {
        /// The memory.
        text: String,
    },
    /// A failure of the agent or of a tool.
    Error {
        /// The message.
        text: String,
    },
    /// A step that the reader does not know, or whose content the editor emptied.
    Other(Tool),
    /// A kind that a later version has added. It is written back as it was read.
    #[serde(untagged)]
    Unknown(Unknown),
}

impl Body {
    /// Which variant this is.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Prompt { .. } => Kind::Prompt,
            Self::Reply { .. } => Kind::Reply,
            Self::Thinking { .. } => Kind::Thinking,
            Self::Command(_) => Kind::Command,
            Self::Edit(_) => Kind::Edit,
            Self::Read(_) => Kind::Read,
            Self::Search(_) => Kind::Search,
            Self::Web(_) => Kind::Web,
            Self::Tool(_) => Kind::Tool,
            Self::Plan { .. } => Kind::Plan,
            Self::Summary { .. } => Kind::Summary,
            Self::Memory { .. } => Kind::Memory,
            Self::Error { .. } => Kind::Error,
            Self::Other(_) | Self::Unknown(_) => Kind::Other,
        }
    }
}

/// Who took a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Actor {
    /// The person.
    User,
    /// The model.
    Agent,
    /// The editor.
    System,
}

/// Who wrote a prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// The user.
    #[default]
    Typed,
    /// The agent: it is a plan that the user handed back.
    Plan,
    /// A script, a plug-in or the agent's own machinery.
    Program,
}

/// How far a step got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Waiting, running or still being written.
    Running,
    /// Finished. A command that exits with an error is done too.
    Done,
    /// The tool could not do it.
    Failed,
    /// Refused, skipped or stopped.
    Canceled,
    /// Hidden by the editor, which may also have emptied it.
    Cleared,
}

/// A shell command and its result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    /// The command line.
    pub command: String,
    /// The folder that it ran in.
    pub cwd: Option<String>,
    /// Standard output and standard error.
    pub output: String,
    /// `None` when no exit was recorded, which is not the same as success.
    pub exit_code: Option<i32>,
    /// What the agent said that it is for, where its tool asks for that.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
}

/// A change to one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edit {
    /// A plain path.
    pub path: String,
    /// A unified diff.
    pub diff: String,
    /// What became of the file.
    pub change: Change,
    /// The user's answer, where the source records one.
    pub verdict: Option<Verdict>,
}

/// What an [`Edit`] did to its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Change {
    /// Changed or overwritten.
    #[default]
    Modified,
    /// Made new.
    Created,
    /// Removed.
    Deleted,
    /// Only suggested; nothing was written.
    Proposed,
}

/// The user's answer to an [`Edit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Kept.
    Accepted,
    /// Undone or refused.
    Rejected,
}

/// A look at a file or folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Read {
    /// A plain path.
    pub path: String,
    /// The first and last line, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<(u32, u32)>,
    /// What was read.
    pub content: String,
}

/// A search of the workspace or the web, or a fetched page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lookup {
    /// The words or pattern. Empty for a fetched page.
    pub query: String,
    /// The folder or URL.
    pub target: String,
    /// What was found.
    pub output: String,
}

/// A call of a tool by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tool {
    /// The MCP server, if it is one's tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The tool's name, or the source's name for the step.
    pub name: String,
    /// The arguments; `null` when none are recorded.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub arguments: Value,
    /// The result.
    pub output: String,
}

impl Tool {
    /// The name of a step that records a commit. Its output is the hash.
    pub const COMMIT: &str = "git_commit";
    /// The name of a step that records a pull request. Its output is the address.
    pub const PULL_REQUEST: &str = "pull_request";
}

/// The content of a step of a kind that this version does not know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unknown {
    /// The kind's name.
    pub kind: String,
    /// All of its other keys.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

/// One item of a to-do list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Todo {
    /// The task.
    pub text: String,
    /// How far it got.
    pub state: TodoState,
}

/// How far a [`Todo`] got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TodoState {
    /// Not begun.
    Pending,
    /// Begun.
    InProgress,
    /// Finished or dropped.
    Completed,
}
