//! What an agent's hooks report, in terms that are the same for every agent.

use std::borrow::Cow;
use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::Launch;
use jiff::Timestamp;
use serde_json::Value;
use trajectory_format::{ForeignPath, Step};

use crate::host::Host;

/// How one agent talks to hooks.
#[derive(Debug)]
#[non_exhaustive]
pub struct Hooks {
    /// Whether a hook that names no agent may be this one's.
    pub is_default: bool,
    /// The agent whose file of hooks this one loads, in place of a file of its own.
    pub shares_hooks_of: Option<&'static str>,
    /// Whether the call shows that this agent made it. Agents run each other's hooks, so the name
    /// in the command line is no proof.
    pub is_sender: fn(&HookCall<'_>) -> bool,
    /// Reads a payload. `None` if it is not in this agent's format.
    pub read: for<'a> fn(&HookCall<'a>) -> Option<HookEvent<'a>>,
    /// What a hook prints to add a text to the model's context, if the agent takes any.
    pub answer: Option<fn(&HookEvent<'_>, &str) -> String>,
    /// The transcripts that a hook makes the agent write, if it writes any.
    pub transcripts: Option<Transcripts>,
}

impl Hooks {
    pub(crate) const fn new(
        is_sender: fn(&HookCall<'_>) -> bool,
        read: for<'a> fn(&HookCall<'a>) -> Option<HookEvent<'a>>,
        answer: fn(&HookEvent<'_>, &str) -> String,
    ) -> Self {
        let answer = Some(answer);
        Self {
            is_default: false,
            shares_hooks_of: None,
            is_sender,
            read,
            answer,
            transcripts: None,
        }
    }
}

/// Unredacted copies of conversations, which an agent writes only because a hook asks for them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Transcripts {
    /// The event whose hooks ask for them.
    pub event: &'static str,
    /// The folders that they go to, the usual one first. Each file is named after its conversation.
    pub folders: fn(&Host<'_>) -> Vec<Utf8PathBuf>,
    /// Whether the hook that starts this program asks for them and no other does, be it the
    /// system's, the user's, or that of a workspace around one of these paths.
    pub only_ours_asks: fn(&Host<'_>, &Launch, &[&Utf8Path]) -> bool,
}

/// What a hook was given.
#[derive(Clone, Copy)]
pub struct HookCall<'a> {
    /// Its standard input.
    pub payload: &'a Value,
    /// Looks up an environment variable. Unset and empty are both `None`.
    pub var: &'a dyn Fn(&str) -> Option<String>,
    /// Whether its command line names the agent.
    pub names_agent: bool,
}

/// Leaves out the payload, which is not redacted.
impl fmt::Debug for HookCall<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HookCall").finish_non_exhaustive()
    }
}

/// One call of a hook. A field that is missing, null or of another type is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HookEvent<'a> {
    /// The agent's name for the event.
    pub name: &'a str,
    /// The conversation's id.
    pub conversation: Option<&'a str>,
    /// The id of the sub-agent that acted, which has a context of its own.
    pub sub_agent: Option<&'a str>,
    /// The project, where the agent names it; empty if it has none open. Otherwise it is the folder
    /// that the hook runs in.
    pub project: Option<String>,
    /// What happened.
    pub kind: EventKind<'a>,
    /// Whether an answer to a start, a prompt, a command or a compaction would reach the model.
    pub takes_context: bool,
    /// Whether this event takes the context of the conversation's start, because that could take
    /// none, or because the agent resumes without it.
    pub stands_for_start: bool,
    /// The files and folders that the agent worked with, which may be relative to the project.
    pub paths: Vec<&'a str>,
    /// The command lines that it ran.
    pub commands: Vec<&'a str>,
}

/// What a [`HookEvent`] reports.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum EventKind<'a> {
    /// A conversation began.
    Start,
    /// An earlier conversation was taken up again.
    Resume,
    /// A prompt was sent. One that a program sent has no words.
    Prompt(Message<'a>),
    /// Commands have ended. Each is an unredacted step.
    Commands(Vec<Step>),
    /// The agent ended its turn.
    Reply(Message<'a>),
    /// The agent wrote the conversation to this file.
    Transcript(&'a str),
    /// Earlier turns are replaced by a summary.
    Compaction,
    /// The session closed, or has another reason to be captured at once.
    End,
    /// The conversation goes on.
    #[default]
    Activity,
    /// The event cannot be used, for this reason.
    Unusable(&'static str),
}

impl EventKind<'_> {
    /// The start of a session, by the `source` that the agent gives for it.
    pub(crate) fn of_start(source: &Value) -> Self {
        match word(source) {
            // A fork begins with all the context of its original.
            Some("resume" | "fork") => Self::Resume,
            Some("compact") => Self::Compaction,
            _ => Self::Start,
        }
    }

    /// A prompt that the agent stores by itself.
    pub(crate) fn prompt(typed: Option<String>) -> Self {
        Self::Prompt(Message { text: typed.unwrap_or_default().into(), ..Message::default() })
    }

    /// A reply that the agent stores by itself.
    pub(crate) fn reply() -> Self {
        Self::Reply(Message::default())
    }
}

/// A prompt or a reply.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message<'a> {
    /// The words, unredacted. Empty if the event has none.
    pub text: Cow<'a, str>,
    /// Whether eddy should spool them, because the agent may not have stored them yet.
    pub needs_spool: bool,
    /// The agent's id for the prompt and its reply together.
    pub turn: Option<&'a str>,
    /// The time that the agent gave.
    pub at: Option<Timestamp>,
}

/// Why a payload gave no [`HookEvent`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unread {
    /// It is in no known format.
    #[error("it names no event")]
    NoEvent,
    /// The command line names one agent and another ran it, whose own hook has the event too.
    #[error("another agent ran this hook")]
    AnotherAgent,
    /// It is from none of the default agents.
    #[error("it is from another agent, which the hook must name with `--agent`")]
    AgentNotNamed,
    /// The command line names an agent that is unknown or has no hooks.
    #[error("eddy has no hooks for the agent `{0}`")]
    NoHooks(String),
}

pub(crate) const UNKNOWN_EVENT: EventKind<'_> =
    EventKind::Unusable("eddy does not know this event");

impl<'a> HookEvent<'a> {
    /// Notes the paths and command lines among a tool's arguments, which go by the same few names
    /// in every agent.
    pub(crate) fn note_arguments(&mut self, arguments: &'a Value) {
        for (name, value) in arguments.as_object().into_iter().flatten() {
            for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                match (name.as_str(), value.as_str()) {
                    ("transcript_path", _) => {}
                    ("command" | "commands" | "command_line", Some(line)) => {
                        self.commands.push(line);
                    }
                    ("cwd" | "workdir" | "directory" | "working_directory", Some(path)) => {
                        self.paths.push(path);
                    }
                    (name, Some(path)) if name.ends_with("path") || name.ends_with("Path") => {
                        self.paths.push(path);
                    }
                    _ => self.note_arguments(value),
                }
            }
        }
    }
}

/// The first of an editor's workspace folders; empty if it has none.
pub(crate) fn first_folder(folders: &Value) -> String {
    let folder = word(&folders[0]).unwrap_or_default();
    // On Windows it may be the path of a URI, such as `/c:/app`.
    let bare = folder.strip_prefix('/').filter(|rest| ForeignPath::new(rest).is_absolute());
    bare.filter(|rest| !rest.starts_with('/')).unwrap_or(folder).to_owned()
}

/// A name or an id: text that is not blank, without the space around it.
pub(crate) fn word(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|word| !word.is_empty())
}
