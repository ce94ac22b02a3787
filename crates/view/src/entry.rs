//! What there is to show of one step, whatever the format.

use std::borrow::Cow;

use eddy_quote::{one_line, plain};
use serde_json::Value;
use trajectory_format::{Body, Kind, Step, Todo, TodoState, Tool};

use crate::fields;
use crate::marks::{Mark, Tone};

/// How much of a sub-agent's task stands in the subject.
const TASK_CHARS: usize = 80;

/// One step, without control characters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// Its number in the conversation.
    pub number: usize,
    /// Its kind.
    pub kind: Kind,
    /// The name of its kind, also of one that this version does not know.
    pub name: String,
    /// What it is about, on one line: a command line, a path, a query or a tool.
    pub subject: String,
    /// What sets it apart.
    pub marks: Vec<Mark>,
    /// Whether it is neither reverted nor on a side branch.
    pub stands: bool,
    /// How deep it is nested in runs of sub-agents; 0 in the conversation itself.
    pub depth: u8,
    /// Its content.
    pub parts: Vec<Part<'a>>,
}

/// A piece of a step's content. None is empty.
#[derive(Clone, Debug)]
pub enum Part<'a> {
    /// Markdown.
    Prose(Cow<'a, str>),
    /// A command line.
    Command(Cow<'a, str>),
    /// What a tool was given, as names and values. A value may have several lines.
    Fields(Vec<(String, String)>),
    /// What a command or tool gave back.
    Output(Cow<'a, str>),
    /// A unified diff.
    Diff(Cow<'a, str>),
    /// A to-do list, each item on one line.
    Todos(Vec<(TodoState, String)>),
}

impl<'a> Entry<'a> {
    /// Outlines the step that has this number, by itself. For steps in order, there is
    /// [`StepReader`](crate::StepReader).
    pub fn of(number: usize, step: &'a Step) -> Self {
        let name = match &step.body {
            Body::Unknown(unknown) => eddy_quote::line(&unknown.kind, 40),
            body => body.kind().name().to_owned(),
        };
        Self {
            number,
            kind: step.kind(),
            name,
            subject: subject(&step.body),
            marks: Mark::all_of(step),
            stands: step.stands(),
            depth: step.depth,
            parts: parts(&step.body),
        }
    }

    /// The same entry, with a copy of the text that it borrows from its step.
    pub fn into_owned(self) -> Entry<'static> {
        let owned = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        let parts = self.parts.into_iter().map(|part| match part {
            Part::Prose(text) => Part::Prose(owned(text)),
            Part::Command(text) => Part::Command(owned(text)),
            Part::Output(text) => Part::Output(owned(text)),
            Part::Diff(text) => Part::Diff(owned(text)),
            Part::Fields(fields) => Part::Fields(fields),
            Part::Todos(todos) => Part::Todos(todos),
        });
        let Self { number, kind, name, subject, marks, stands, depth, .. } = self;
        Entry { number, kind, name, subject, marks, stands, depth, parts: parts.collect() }
    }

    /// Whether it failed, or is an error.
    pub fn has_failed(&self) -> bool {
        self.kind == Kind::Error || self.marks.iter().any(|mark| mark.tone == Tone::Bad)
    }

    /// Whether it is said to the other side, and so needs no label.
    pub fn is_message(&self) -> bool {
        matches!(self.kind, Kind::Prompt | Kind::Reply)
    }

    /// The subject, unless the content begins with it anyway.
    pub fn caption(&self) -> &str {
        if self.kind == Kind::Command { "" } else { &self.subject }
    }

    /// The name of its kind, with a capital.
    pub(crate) fn label(&self) -> String {
        let (first, rest) = self.name.split_at(self.name.ceil_char_boundary(1));
        first.to_uppercase() + rest
    }
}

fn subject(body: &Body) -> String {
    let lines = |(first, last)| format!("lines {first}-{last}");
    let parts: [Cow<'_, str>; 2] = match body {
        Body::Command(run) => [(&run.command).into(), "".into()],
        Body::Edit(edit) => [(&edit.path).into(), "".into()],
        Body::Read(read) => [(&read.path).into(), read.lines.map(lines).unwrap_or_default().into()],
        Body::Search(lookup) | Body::Web(lookup) => {
            [(&lookup.query).into(), (&lookup.target).into()]
        }
        Body::Tool(call) if let Some(task) = task_of(call) => {
            let about = call.arguments["description"].as_str().unwrap_or(task);
            [(&call.name).into(), eddy_quote::line(about, TASK_CHARS).into()]
        }
        Body::Plan { text, todos } if todos.is_empty() && text.trim().is_empty() => {
            return "no text was recorded".to_owned();
        }
        Body::Plan { todos, .. } if !todos.is_empty() => {
            let done = todos.iter().filter(|todo| todo.state == TodoState::Completed);
            return format!("{} of {} done", done.count(), todos.len());
        }
        Body::Tool(call) | Body::Other(call) => {
            [call.server.as_deref().unwrap_or_default().into(), (&call.name).into()]
        }
        _ => return String::new(),
    };
    let parts = parts.iter().map(|part| one_line(part)).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join(" · ")
}

/// What a call asks of a sub-agent, if it starts one. Its output is then the sub-agent's report.
fn task_of(call: &Tool) -> Option<&str> {
    let name = call.name.to_lowercase();
    let starts_agent = call.server.is_none() && (name == "task" || name.ends_with("agent"));
    call.arguments["prompt"].as_str().filter(|_| starts_agent)
}

fn parts(body: &Body) -> Vec<Part<'_>> {
    fn filled(text: &str) -> Option<Cow<'_, str>> {
        Some(plain(text)).filter(|text| !text.trim().is_empty())
    }
    let arguments = |value: &Value| {
        Some(fields::of(value)).filter(|fields| !fields.is_empty()).map(Part::Fields)
    };
    let parts = match body {
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Thinking { text }
        | Body::Summary { text }
        | Body::Memory { text } => [filled(text).map(Part::Prose), None],
        Body::Error { text } => [filled(text).map(Part::Output), None],
        Body::Command(run) => {
            [filled(&run.command).map(Part::Command), filled(&run.output).map(Part::Output)]
        }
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
        Body::Tool(call) if let Some(task) = task_of(call) => {
            let mut others = fields::of(&call.arguments);
            others.retain(|(name, _)| name != "prompt" && name != "description");
            let others = (!others.is_empty()).then_some(Part::Fields(others));
            let [task, report] = [task, &call.output].map(|text| filled(text).map(Part::Prose));
            return [others, task, report].into_iter().flatten().collect();
        }
        Body::Tool(call) | Body::Other(call) => {
            let output = fields::unpacked(&call.output).map(Cow::Owned);
            [arguments(&call.arguments), output.or_else(|| filled(&call.output)).map(Part::Output)]
        }
        Body::Unknown(unknown) => [arguments(&unknown.fields.clone().into()), None],
        _ => [None, None],
    };
    parts.into_iter().flatten().collect()
}
