//! Reads a session's messages, each followed by its parts.
//!
//! A fork gives its copies new ids and keeps their times, so ids are made of the times.

use jiff::Timestamp;
use trajectory_format::builder::{Builder, Meta};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Error, ModelCall, Options, Origin, Reading, Status, Step, Usage};

use super::tools::{self, State};
use crate::logs::json::{Json, record};
use crate::logs::{steps, tags, titles};

/// What OpenCode tells the model before a command that the user ran.
const RUN_BY_USER: &str = "The following tool was executed by the user";

record! {
    /// A message, which has a `role`, or a part, which has a `type`.
    struct Row {
        role, time, path, summary, error, tokens, cost, #[serde(rename = "modelID")] model,
        r#type, text, synthetic, ignored, prompt, tool, state, #[serde(rename = "callID")] call_id,
    }
}
record! { struct Time { created, start, end } }
record! { struct Folders { cwd } }
record! { struct Failure { name, data } }
record! { struct FailureData { message } }
record! { struct Tokens { total, input, output, reasoning, cache } }
record! { struct Cache { read, write } }

/// The message whose parts are being read.
#[derive(Default)]
struct Message {
    at: Option<Timestamp>,
    folder: Option<String>,
    model: Option<String>,
    /// Neither is set for a message that could not be read.
    is_prompt: bool,
    is_answer: bool,
    is_summary: bool,
    is_run_by_user: bool,
    error: Option<Step>,
    /// Its own total, which counts only if no part records a request.
    usage: Option<Usage>,
}

pub struct Messages<'a> {
    pub builder: Builder,
    /// Whether the user has taken back the rows from here on.
    pub is_undone: bool,
    options: &'a Options<'a>,
    message: Message,
    next_is_run_by_user: bool,
}

impl RowReader for Messages<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        match row.role.is_set() {
            true => self.start_message(&row),
            false => self.part(&row),
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Messages<'a> {
    pub fn new(builder: Builder, options: &'a Options) -> Self {
        let (builder, message) = (builder.naming_every_step(), Message::default());
        Self { builder, is_undone: false, options, message, next_is_run_by_user: false }
    }

    fn start_message(&mut self, row: &Row) {
        let (role, at) = (row.role.text(), row.time.parse::<Time>().created.time());
        self.builder.tally.row(at);
        if !matches!(&*role, "user" | "assistant") {
            return self.builder.tally.unknown(&role);
        }
        let Failure { name, data } = row.error.parse();
        let error = steps::error(&data.parse::<FailureData>().message.or(name).text());
        self.message = Message {
            at,
            folder: row.path.parse::<Folders>().cwd.string(),
            model: row.model.string(),
            is_prompt: role == "user",
            is_answer: role == "assistant",
            is_summary: row.summary.is_true(),
            is_run_by_user: std::mem::take(&mut self.next_is_run_by_user),
            error: error.filter(|_| name.text() != "MessageAbortedError"),
            usage: Some(usage(row)),
        };
    }

    pub fn end_message(&mut self) {
        if let Some(error) = self.message.error.take() {
            self.builder.add(self.meta(None, None), [error]);
        }
        if let Some(usage) = self.message.usage.take() {
            self.count(usage);
        }
        self.message = Message::default();
    }

    fn part(&mut self, part: &Row) {
        let (kind, time) = (part.r#type.text(), part.time.parse::<Time>());
        self.builder.tally.row(time.start.time());
        let step = match &*kind {
            "text" | "reasoning" if !part.text.is_text() => {
                return self.builder.tally.incomplete(&kind, "text");
            }
            "text" => self.text(part),
            "reasoning" => steps::thinking(&part.text.text()),
            "subtask" => steps::prompt_from(Origin::Program, &part.prompt.text()),
            "tool" => return self.call(part),
            "step-finish" => {
                self.message.usage = None;
                return self.count(usage(part));
            }
            "step-start" | "snapshot" | "patch" | "file" | "agent" | "retry" | "compaction" => {
                return;
            }
            "" => return self.builder.tally.incomplete("row", "role or type"),
            _ => return self.builder.tally.unknown(&kind),
        };
        let is_streaming = time.start.is_set() && !time.end.is_set() && self.message.is_answer;
        let status = if is_streaming { Status::Running } else { Status::Done };
        self.builder.add(self.meta(None, None), step.map(|step| step.with_status(status)));
    }

    fn text(&mut self, part: &Row) -> Option<Step> {
        let text = part.text.text();
        if part.synthetic.is_true() || part.ignored.is_true() {
            self.next_is_run_by_user |= text == RUN_BY_USER;
            None
        } else if self.message.is_prompt {
            steps::prompt(&unquoted(tags::strip(&text, &["eddy-history", "system-reminder"])))
        } else if self.message.is_summary {
            steps::summary(&text)
        } else {
            steps::reply(&text).filter(|_| self.message.is_answer)
        }
    }

    fn call(&mut self, part: &Row) {
        if !part.tool.is_text() || !part.state.is_set() {
            return self.builder.tally.incomplete("tool", "tool or state");
        }
        let state: State = part.state.parse();
        let cwd = self.message.folder.clone().or_else(|| self.builder.head.project.clone());
        let mut steps = tools::steps(&part.tool.text(), &state, cwd, self.options);
        if self.message.is_run_by_user {
            steps = steps.into_iter().map(steps::by_user).collect();
        }
        let meta = self.meta(part.call_id.string(), state.time.parse::<Time>().start.time());
        self.builder.add(meta, steps);
    }

    fn meta(&self, id: Option<String>, at: Option<Timestamp>) -> Meta {
        Meta {
            id,
            at: at.or(self.message.at),
            folder: self.message.folder.clone(),
            depth: self.builder.head.parent.is_some().into(),
            side_branch: self.is_undone,
        }
    }

    fn count(&mut self, usage: Usage) {
        let Message { at, model, .. } = &self.message;
        let Usage { input_tokens, cache_read_tokens, output_tokens, .. } = usage;
        let id = at.map(|at| format!("{at}.{input_tokens}.{cache_read_tokens}.{output_tokens}"));
        self.builder.add_call(ModelCall { id, at: *at, model: model.clone(), usage });
    }

    pub fn finish(mut self) -> Result<Reading, Error> {
        self.end_message();
        self.builder.finish(self.options).map(titles::without_cut_prompt)
    }
}

fn usage(row: &Row) -> Usage {
    let Tokens { total, input, output, reasoning, cache } = row.tokens.parse();
    let Cache { read, write } = cache.parse();
    // Older versions count reasoning in `output` too. Only the total tells.
    let rest = [input, output, read, write].map(Json::count).into_iter();
    let reasoning = rest.fold(total.count(), u64::saturating_sub).min(reasoning.count());
    Usage {
        input_tokens: input.count(),
        output_tokens: output.count().saturating_add(reasoning),
        cache_read_tokens: read.count(),
        cache_write_tokens: write.count(),
        cost_usd: row.cost.cost(),
        ..Usage::default()
    }
}

/// `opencode run` puts quotes around an argument that has a space.
fn unquoted(text: &str) -> String {
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains(' ') && !inner.replace("\\\"", "").contains('"') => {
            inner.replace("\\\"", "\"")
        }
        _ => text.to_owned(),
    }
}
