//! Steps that the tools of every agent come down to.

use serde_json::Value;
use trajectory_format::{
    Actor, Body, Change, Command, Edit, Lookup, Read, Status, Step, Todo, TodoState, Tool, Verdict,
};

use crate::json::{argument, list};

/// What came of a call.
pub struct Outcome {
    pub output: String,
    pub status: Status,
    /// Set only for a command that ran to its end.
    pub exit_code: Option<i32>,
}

impl Outcome {
    pub fn new(status: Status, output: impl Into<String>) -> Self {
        Self { output: output.into(), status, exit_code: None }
    }

    /// The log has no result, so far.
    pub fn pending() -> Self {
        Self::new(Status::Running, "")
    }

    pub fn exited(exit_code: Option<i32>, output: impl Into<String>) -> Self {
        Self { exit_code, ..Self::new(Status::Done, output) }
    }

    pub fn command(self, command: &str, cwd: Option<String>) -> Step {
        let Self { output, status, exit_code } = self;
        with(status, Body::Command(Command { command: command.to_owned(), cwd, output, exit_code }))
    }

    /// An edit that was not written is only proposed, whatever it set out to do.
    pub fn edit(&self, path: String, diff: String, change: Change) -> Step {
        let (change, verdict) = match self.status {
            Status::Done => (change, Some(Verdict::Accepted)),
            Status::Canceled => (Change::Proposed, Some(Verdict::Rejected)),
            _ => (Change::Proposed, None),
        };
        with(self.status, Body::Edit(Edit { path, diff, change, verdict }))
    }

    pub fn read(self, path: String, lines: Option<(u32, u32)>) -> Step {
        with(self.status, Body::Read(Read { path, lines, content: self.output }))
    }

    /// A [`Body::Search`] or a [`Body::Web`].
    pub fn lookup(self, kind: fn(Lookup) -> Body, query: &str, target: &str) -> Step {
        let (query, target) = (query.to_owned(), target.to_owned());
        with(self.status, kind(Lookup { query, target, output: self.output }))
    }

    /// A call by name. `mcp__server__name` is a tool of that MCP server.
    pub fn tool(self, name: &str, arguments: Value) -> Step {
        match name.strip_prefix("mcp__").unwrap_or(name).split_once("__") {
            Some((server, name)) => self.tool_of(Some(server), name, arguments),
            None => self.tool_of(None, name, arguments),
        }
    }

    pub fn tool_of(self, server: Option<&str>, name: &str, arguments: Value) -> Step {
        let (server, name) = (server.map(str::to_owned), name.to_owned());
        with(self.status, Body::Tool(Tool { server, name, arguments, output: self.output }))
    }

    pub fn plan(&self, text: &str, todos: Vec<Todo>) -> Step {
        with(self.status, Body::Plan { text: text.trim().to_owned(), todos })
    }
}

fn with(status: Status, body: Body) -> Step {
    Step { status, ..Step::new(body) }
}

/// Marks a command that the user ran from the agent's input line.
pub fn by_user(step: Step) -> Step {
    Step { actor: Actor::User, ..step }
}

pub fn prompt(text: &str) -> Option<Step> {
    said(text, |text| Body::Prompt { text })
}

pub fn reply(text: &str) -> Option<Step> {
    said(text, |text| Body::Reply { text })
}

pub fn thinking(text: &str) -> Option<Step> {
    said(text, |text| Body::Thinking { text })
}

pub fn summary(text: &str) -> Option<Step> {
    said(text, |text| Body::Summary { text })
}

pub fn error(text: &str) -> Option<Step> {
    said(text, |text| Body::Error { text }).map(|step| Step { actor: Actor::System, ..step })
}

fn said(text: &str, body: fn(String) -> Body) -> Option<Step> {
    let text = text.trim();
    (!text.is_empty()).then(|| Step::new(body(text.to_owned())))
}

pub fn todo_state(status: &str) -> TodoState {
    match status {
        "in_progress" => TodoState::InProgress,
        "completed" | "cancelled" => TodoState::Completed,
        _ => TodoState::Pending,
    }
}

/// A to-do list whose items have their text in the field `text`.
pub fn todos(items: &Value, text: &str) -> Vec<Todo> {
    let todo = |item: &Value| {
        let state = todo_state(argument(item, &["status"]));
        Some(Todo { text: item[text].as_str()?.to_owned(), state })
    };
    list(items).iter().filter_map(todo).collect()
}

/// A reply with the questions and their options, then a prompt with the answers.
///
/// An answer is filed under the text, the id or the number of its question.
pub fn interview(questions: &Value, answers: &Value) -> Vec<Step> {
    let (mut asked, mut answered) = (Vec::new(), Vec::new());
    for (number, question) in list(questions).iter().enumerate() {
        let text = argument(question, &["question"]);
        asked.push(text.to_owned());
        let labels = list(&question["options"]).iter().map(|option| argument(option, &["label"]));
        asked.extend(labels.map(|label| format!("- {label}")));
        let keys = [text, argument(question, &["id"]), &number.to_string()];
        if let Some(answer) = keys.iter().find_map(|key| answers.get(key)) {
            let chosen = list(answer).iter().chain(list(&answer["answers"]));
            answered.extend(chosen.chain([answer]).filter_map(Value::as_str));
        }
    }
    reply(&asked.join("\n")).into_iter().chain(prompt(&answered.join("\n"))).collect()
}
