//! Steps that the tools of every agent come down to.

use serde_json::{Value, json};
use trajectory_format::{
    Actor, Body, Change, Command, Edit, Lookup, Origin, Read, Status, Step, Todo, Tool, Verdict,
};

use trajectory_format::builder;
use trajectory_format::json::{field, list};

/// What came of a call.
pub struct CallResult {
    pub output: String,
    pub status: Status,
    /// Set only for a command that ran to its end.
    pub exit_code: Option<i32>,
}

impl CallResult {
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
        self.described_command(command, "", cwd)
    }

    /// A command with the agent's own words for what it does.
    pub fn described_command(self, command: &str, description: &str, cwd: Option<String>) -> Step {
        let Self { output, status, exit_code } = self;
        let (command, description) = (command.to_owned(), description.trim().to_owned());
        with(status, Body::Command(Command { command, cwd, output, exit_code, description }))
    }

    /// An edit that was not written is only proposed, whatever it set out to do. One that was has no
    /// verdict, since the agent may not have asked.
    pub fn edit(&self, path: String, diff: String, change: Change) -> Step {
        let (change, verdict) = match self.status {
            Status::Done => (change, None),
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
    Step::new(body).with_status(status)
}

/// Marks a command that the user ran from the agent's input line.
pub fn by_user(step: Step) -> Step {
    step.with_actor(Actor::User)
}

pub fn prompt(text: &str) -> Option<Step> {
    builder::prompt(text.trim().to_owned()).map(Step::new)
}

/// A prompt that the user may not have written.
pub fn prompt_from(origin: Origin, text: &str) -> Option<Step> {
    prompt(text).map(|step| step.with_origin(origin))
}

pub fn reply(text: &str) -> Option<Step> {
    builder::reply(text.trim().to_owned()).map(Step::new)
}

pub fn thinking(text: &str) -> Option<Step> {
    builder::thinking(text.trim().to_owned()).map(Step::new)
}

pub fn summary(text: &str) -> Option<Step> {
    trimmed(text).map(|text| Step::new(Body::Summary { text }))
}

pub fn error(text: &str) -> Option<Step> {
    trimmed(text).map(|text| by_system(Body::Error { text }))
}

/// The record of a commit. `action` is such as `committed` or `amended`.
pub fn commit(hash: &str, action: &str) -> Option<Step> {
    record(Tool::COMMIT, json!({ "action": action }), hash)
}

/// The record of a pull request. `action` is such as `created`, or empty if it is not known.
pub fn pull_request(url: &str, action: &str) -> Option<Step> {
    let number = url.rsplit('/').next().and_then(|last| last.parse::<u64>().ok());
    let mut arguments = json!({ "number": number });
    if !action.is_empty() {
        arguments["action"] = action.into();
    }
    record(Tool::PULL_REQUEST, arguments, url)
}

fn record(name: &str, arguments: Value, output: &str) -> Option<Step> {
    let (name, output) = (name.to_owned(), trimmed(output)?);
    Some(by_system(Body::Tool(Tool { server: None, name, arguments, output })))
}

fn by_system(body: Body) -> Step {
    Step::new(body).with_actor(Actor::System)
}

fn trimmed(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// A reply with the questions and their options, then a prompt with the answers.
///
/// An answer is filed under the text, the id or the number of its question.
pub fn interview(questions: &Value, answers: &Value) -> Vec<Step> {
    let mut answered = Vec::new();
    for (number, question) in list(questions).iter().enumerate() {
        let keys = [field(question, &["question"]), field(question, &["id"]), &number.to_string()];
        if let Some(answer) = keys.iter().find_map(|key| answers.get(key)) {
            let chosen = list(answer).iter().chain(list(&answer["answers"]));
            answered.extend(chosen.chain([answer]).filter_map(Value::as_str));
        }
    }
    builder::questions(questions)
        .map(Step::new)
        .into_iter()
        .chain(prompt(&answered.join("\n")))
        .collect()
}
