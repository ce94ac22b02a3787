//! What there is to show of a conversation, whatever the format.

use std::borrow::Cow;
use std::collections::BTreeSet;

use eddy_recall::quote::{self, one_line};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use trajectory_format::{
    Actor, Agent, Body, Change, Conversation, Kind, Status, Step, Todo, TodoState, Verdict,
};

/// A conversation without control characters, in turns.
pub(crate) struct Outline<'a> {
    pub title: String,
    /// Each with its label.
    pub facts: Vec<(&'static str, String)>,
    pub turns: Vec<Turn<'a>>,
}

/// A prompt, or all that happened between two.
pub(crate) struct Turn<'a> {
    pub by_user: bool,
    pub speaker: &'a str,
    pub time: Option<String>,
    pub entries: Vec<Entry<'a>>,
}

/// One step.
pub(crate) struct Entry<'a> {
    pub number: usize,
    pub kind: Kind,
    /// On one line.
    pub subject: String,
    pub marks: Vec<String>,
    pub failed: bool,
    pub stands: bool,
    pub parts: Vec<Part<'a>>,
}

/// A piece of a step's content. None is empty.
pub(crate) enum Part<'a> {
    /// Markdown.
    Prose(Cow<'a, str>),
    /// What a tool was given, and its language.
    Input(&'static str, Cow<'a, str>),
    Output(Cow<'a, str>),
    Diff(Cow<'a, str>),
    Todos(Vec<(TodoState, String)>),
}

impl<'a> Outline<'a> {
    pub fn of(conversation: &'a Conversation, zone: &TimeZone) -> Self {
        let mut turns: Vec<Turn<'_>> = Vec::new();
        for (number, step) in conversation.steps.iter().enumerate() {
            let (by_user, entry) = (step.kind() == Kind::Prompt, Entry::of(number, step));
            match turns.last_mut() {
                Some(turn) if !turn.by_user && !by_user => turn.entries.push(entry),
                _ => turns.push(Turn {
                    by_user,
                    speaker: if by_user { "You" } else { agent_name(&conversation.agent) },
                    time: step.at.filter(|_| by_user).map(|time| minute(time, zone)),
                    entries: vec![entry],
                }),
            }
        }
        Self { title: title(conversation), facts: facts(conversation, zone), turns }
    }
}

impl<'a> Entry<'a> {
    fn of(number: usize, step: &'a Step) -> Self {
        let (subject, exit_code) = match &step.body {
            Body::Command(run) => (one_line(&run.command), run.exit_code),
            body => {
                let parts = subject(body).into_iter().flatten().filter(|part| !part.is_empty());
                (one_line(&parts.collect::<Vec<_>>().join(" · ")), None)
            }
        };
        let exit = exit_code.map(|code| format!("exit {code}"));
        Self {
            number,
            kind: step.kind(),
            subject,
            marks: exit.into_iter().chain(marks(step).flatten().map(str::to_owned)).collect(),
            failed: exit_code.is_some_and(|code| code != 0)
                || step.status == Status::Failed
                || step.kind() == Kind::Error,
            stands: step.stands(),
            parts: parts(&step.body),
        }
    }

    /// Whether it is said to the other side, and so needs no label.
    pub fn is_message(&self) -> bool {
        matches!(self.kind, Kind::Prompt | Kind::Reply)
    }

    /// The kind, with a capital.
    pub fn label(&self) -> String {
        let (first, rest) = self.kind.name().split_at(1);
        first.to_uppercase() + rest
    }
}

fn parts(body: &Body) -> Vec<Part<'_>> {
    fn filled(text: &str) -> Option<Cow<'_, str>> {
        Some(quote::plain(text)).filter(|text| !text.trim().is_empty())
    }
    let parts = match body {
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Thinking { text }
        | Body::Summary { text }
        | Body::Memory { text } => [filled(text).map(Part::Prose), None],
        Body::Error { text } => [filled(text).map(Part::Output), None],
        Body::Command(run) => [
            filled(&run.command).map(|line| Part::Input("sh", line)),
            filled(&run.output).map(Part::Output),
        ],
        Body::Edit(edit) => [filled(&edit.diff).map(Part::Diff), None],
        Body::Read(read) => [filled(&read.content).map(Part::Output), None],
        Body::Search(lookup) | Body::Web(lookup) => {
            [filled(&lookup.output).map(Part::Output), None]
        }
        Body::Plan { text, todos } => {
            let item = |todo: &Todo| (todo.state, one_line(&todo.text));
            let list = (!todos.is_empty()).then(|| Part::Todos(todos.iter().map(item).collect()));
            [filled(text).map(Part::Prose), list]
        }
        Body::Unknown(_) => Default::default(),
        Body::Tool(call) | Body::Other(call) => {
            let arguments = (!call.arguments.is_null())
                .then(|| quote::plain(&format!("{:#}", call.arguments)).into_owned());
            [
                arguments.map(|json| Part::Input("json", json.into())),
                filled(&call.output).map(Part::Output),
            ]
        }
    };
    parts.into_iter().flatten().collect()
}

/// What a step is about, for the line that heads it.
pub fn subject(body: &Body) -> [Option<String>; 2] {
    match body {
        Body::Command(run) => [run.exit_code.map(|code| format!("exit {code}")), run.cwd.clone()],
        Body::Edit(edit) => [Some(edit.path.clone()), None],
        Body::Read(read) => [
            Some(read.path.clone()),
            read.lines.map(|(first, last)| format!("lines {first}-{last}")),
        ],
        Body::Search(lookup) | Body::Web(lookup) => {
            [Some(lookup.query.clone()), Some(lookup.target.clone())]
        }
        Body::Tool(call) | Body::Other(call) => [call.server.clone(), Some(call.name.clone())],
        _ => [None, None],
    }
}

/// What sets a step apart from a plain, finished one.
pub fn marks(step: &Step) -> impl Iterator<Item = Option<&'static str>> {
    let edit = if let Body::Edit(edit) = &step.body { Some(edit) } else { None };
    let change = edit.and_then(|edit| match edit.change {
        Change::Modified => None,
        Change::Created => Some("new file"),
        Change::Deleted => Some("deleted"),
        Change::Proposed => Some("only proposed"),
    });
    let verdict = edit
        .and_then(|edit| edit.verdict)
        .map(|verdict| if verdict == Verdict::Accepted { "accepted" } else { "rejected" });
    let status = match step.status {
        Status::Done => None,
        Status::Running => Some("unfinished"),
        Status::Failed => Some("failed"),
        Status::Canceled => Some("canceled"),
        Status::Cleared => Some("cleared"),
    };
    let by_user = step.actor == Actor::User && !matches!(step.body, Body::Prompt { .. });
    let flags = [
        (by_user, "by the user"),
        (step.depth > 0, "sub-agent"),
        (step.reverted, "reverted"),
        (step.side_branch, "side branch"),
    ];
    [change, verdict, status].into_iter().chain(flags.map(|(set, mark)| set.then_some(mark)))
}

fn facts(conversation: &Conversation, zone: &TimeZone) -> Vec<(&'static str, String)> {
    let models: BTreeSet<_> =
        conversation.calls.iter().filter_map(|call| call.model.as_deref()).collect();
    let usage = conversation.usage();
    let tokens = (usage.input_tokens > 0 || usage.output_tokens > 0)
        .then(|| format!("{} in, {} out", usage.input_tokens, usage.output_tokens));
    let facts = [
        ("Agent", Some(agent_name(&conversation.agent).to_owned())),
        ("Project", conversation.project.clone()),
        ("Branch", conversation.branch.clone()),
        ("Started", conversation.started.map(|time| minute(time, zone))),
        ("Models", Some(Vec::from_iter(models).join(", "))),
        ("Tokens", tokens),
        ("Id", Some(conversation.id.clone())),
    ];
    let facts = facts.into_iter().filter_map(|(label, value)| Some((label, one_line(&value?))));
    facts.filter(|(_, value)| !value.is_empty()).collect()
}

pub(crate) fn title(conversation: &Conversation) -> String {
    Some(quote::line(&conversation.heading(), 200))
        .filter(|title| !title.is_empty())
        .unwrap_or_else(|| "Untitled".to_owned())
}

pub(crate) fn agent_name(agent: &Agent) -> &str {
    match agent.name() {
        "cascade" => "Cascade",
        "devin" => "Devin",
        "claude" => "Claude Code",
        "codex" => "Codex",
        "gemini" => "Gemini",
        other => other,
    }
}

fn minute(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time).strftime("%F %R").to_string()
}
