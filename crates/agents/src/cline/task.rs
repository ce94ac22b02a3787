//! A task of an extension, which has two files.
//!
//! What was said, and the tokens, come from the rows that the user was shown. Calls come from the
//! messages that the model was sent, which alone have their results. A row opens each request, and
//! so ties the two together.

use std::collections::HashMap;
use std::ops::Range;

use camino::Utf8Path;
use serde_json::{Value, json};
use trajectory_format::builder::{self, Builder, Meta, Slot};
use trajectory_format::{
    Agent, Body, Change, Error, ModelCall, Options, Origin, Reading, Status, Step, Usage,
};

use super::messages::{self, Message};
use super::{session, task_record};
use crate::logs::json::{Json, record};
use crate::logs::{self, steps, tags};
use crate::sources::read_side_file;

pub const SENT_MESSAGES: &str = "api_conversation_history.json";
const REQUEST: &str = "api_req_started";

/// How the names of rows start that repeat a call or its result, or that are bookkeeping.
const PASSED_OVER: [&str; 24] = [
    "api_req_",
    "auto_approval_",
    "browser_action",
    "checkpoint_",
    "clineignore_",
    "codebase_search_",
    "command_",
    "compaction",
    "condense",
    "conditional_rules_",
    "deleted_api_",
    "diff_error",
    "error_retry",
    "hook",
    "image",
    "info",
    "load_mcp_",
    "mcp_",
    "mistake_limit_",
    "resume_",
    "rooignore_",
    "shell_integration_",
    "sliding_window_",
    "subagent",
];
/// The same, by their whole names.
const PASSED_OVER_NAMES: [&str; 9] = [
    "new_task",
    "report_bug",
    "subtask_result",
    "summarize_task",
    "task_progress",
    "too_many_tools_warning",
    "use_subagents",
    "user_edit_todos",
    "user_feedback_diff",
];

record! {
    #[serde(rename_all = "camelCase")]
    struct Row {
        ts, say, ask, text, partial, conversation_history_index, model_info, api_protocol,
        context_condense,
    }
}
record! {
    /// The JSON in the text of a row, and other objects that a row may have.
    #[serde(rename_all = "camelCase")]
    struct Content {
        tokens_in, tokens_out, cache_reads, cache_writes, cost, api_protocol, model_id,
        tool, path, summary, content,
    }
}

struct Task<'a> {
    builder: Builder,
    options: &'a Options<'a>,
    /// The answer to the current request, until its calls have been added.
    answer: Option<&'a Message<'a>>,
    /// Whether the messages have lost that answer.
    lacks_answer: bool,
    /// The slots of its calls.
    calls: Range<Slot>,
    /// The meta of the latest row.
    meta: Meta,
}

/// Takes the rows that were shown, and the path of their file.
pub fn read(
    bytes: &[u8],
    path: &Utf8Path,
    agent: Agent,
    options: &Options,
) -> Result<Reading, Error> {
    let sent = read_side_file(&path.with_file_name(SENT_MESSAGES));
    logs::document(bytes, |shown| {
        let read = |sent: Json| {
            let mut builder = Builder::new(agent.clone()).naming_every_step();
            let messages = messages::read(&sent.items(), usize::MAX, &mut builder.tally);
            task_record::describe(&mut builder.head, path.parent().unwrap_or(path), &messages);
            let rows: Vec<Row> = shown.items().into_iter().map(Json::parse).collect();
            let meta = Meta { depth: builder.head.parent.is_some().into(), ..Meta::default() };
            Task { builder, options, answer: None, lacks_answer: false, calls: 0..0, meta }
                .read(&rows, &messages)
        };
        match logs::document(sent.as_bytes(), read) {
            Err(Error::Decode(_)) => read(Json::default()).map(|mut reading| {
                reading.skipped.torn += u32::from(!sent.is_empty());
                reading
            }),
            result => result,
        }
    })
}

impl<'a> Task<'a> {
    fn read(mut self, rows: &[Row], messages: &'a [Message]) -> Result<Reading, Error> {
        let requests: Vec<_> = rows.iter().filter(|row| row.say.text() == REQUEST).collect();
        if requests.is_empty() && !messages.is_empty() {
            for message in messages {
                session::add(message, Origin::Typed, &mut self.builder, self.options);
            }
            return self.builder.finish(self.options);
        }
        let mut answers = answers(&requests, messages);
        let (mut request, mut model) = (0, None);
        for (number, row) in rows.iter().enumerate() {
            let kind = row.say.or(row.ask).text();
            if kind == REQUEST {
                self.add_calls();
                let place = answers.remove(&request);
                let asked = place.and_then(|place| messages.get(place.checked_sub(1)?));
                model = asked.and_then(task_record::model).or(model);
                // The latest answer is saved only when it is complete.
                self.lacks_answer = place.is_none() && request + 1 < requests.len();
                (self.answer, request) = (place.map(|place| &messages[place]), request + 1);
            }
            self.meta.at = row.ts.time().or(self.meta.at);
            self.builder.tally.row(self.meta.at);
            model = row.model_info.parse::<Content>().model_id.string().or(model);
            self.row(if number == 0 && kind == "text" { "task" } else { &kind }, row, &model);
            self.builder.check_limits()?;
        }
        // Earlier rows can keep this mark for ever.
        if rows.last().is_some_and(|row| row.partial.is_true() && row.text.is_text())
            && let Some(last) = self.builder.next_slot().checked_sub(1)
        {
            self.builder.steps(last).iter_mut().for_each(|step| step.status = Status::Running);
        }
        self.add_calls();
        self.builder.finish(self.options)
    }

    fn row(&mut self, kind: &str, row: &Row, model: &Option<String>) {
        let text = row.text.text();
        let content = || Json::new(&text).parse::<Content>();
        let said = match kind {
            "" => return self.builder.tally.incomplete("row", "say or ask"),
            "task" | "user_feedback" => {
                self.add_calls();
                steps::prompt(&text)
            }
            "text" => steps::reply(tags::strip(&text, &["thinking"])),
            "reasoning" => steps::thinking(&text),
            "completion_result" | "plan_completion_result" if row.say.is_set() => {
                steps::reply(text.strip_suffix("HAS_CHANGES").unwrap_or(&text))
            }
            "completion_result" => None,
            "followup" | "plan_mode_respond" | "act_mode_respond" => question(&text),
            "error" | "api_req_failed" => steps::error(&text),
            REQUEST | "subagent_usage" => return self.count(&content(), row, model),
            "condense_context" => {
                let condensed: Content = row.context_condense.parse();
                self.count(&condensed, row, model);
                steps::summary(&condensed.summary.text())
            }
            "tool" | "command" | "use_mcp_server" if self.lacks_answer => {
                return self.builder.tally.unknown("call without its message");
            }
            "tool" | "command" | "use_mcp_server" => {
                self.add_calls();
                self.shown_tool(&content())
            }
            _ if PASSED_OVER_NAMES.contains(&kind) => None,
            _ if PASSED_OVER.iter().any(|start| kind.starts_with(start)) => None,
            _ => return self.builder.tally.unknown(kind),
        };
        self.builder.add(self.meta.clone(), said);
    }

    fn add_calls(&mut self) {
        let Some(answer) = self.answer.take() else { return };
        let first = self.builder.next_slot();
        for tool_use in answer.uses.iter().filter(|tool_use| !tool_use.is_talk()) {
            let steps = tool_use.steps(self.builder.head.project.as_deref(), self.options);
            self.builder.add(Meta { id: tool_use.id.clone(), ..self.meta.clone() }, steps);
        }
        self.calls = first..self.builder.next_slot();
    }

    /// Only the row tells whether a file was new.
    fn shown_tool(&mut self, shown: &Content) -> Option<Step> {
        if shown.tool.text() == "newFileCreated" {
            let path = logs::resolve(self.builder.head.project.as_deref(), &shown.path.text());
            for slot in self.calls.clone() {
                if let [Step { body: Body::Edit(edit), status: Status::Done, .. }] =
                    self.builder.steps(slot)
                    && edit.path == path
                {
                    edit.change = Change::Created;
                }
            }
        }
        steps::summary(&shown.content.text()).filter(|_| shown.tool.text() == "summarizeTask")
    }

    fn count(&mut self, used: &Content, row: &Row, model: &Option<String>) {
        let [input, read, write] =
            [used.tokens_in, used.cache_reads, used.cache_writes].map(Json::count);
        // Roo Code, which names the protocol, counts cached tokens as input too, but did not always.
        let includes_cache = used.api_protocol.or(row.api_protocol).is_set();
        let fresh = input.checked_sub(read.saturating_add(write)).filter(|_| includes_cache);
        let usage = Usage {
            input_tokens: fresh.unwrap_or(input),
            output_tokens: used.tokens_out.count(),
            cache_read_tokens: read,
            cache_write_tokens: write,
            cost_usd: used.cost.cost(),
            ..Usage::default()
        };
        let at = self.meta.at;
        let id = at.map(|at| format!("{}.{at}", self.builder.head.id));
        self.builder.add_call(ModelCall { id, at, model: model.clone(), usage });
    }
}

/// The place of each answer among the messages, by the number of its request. Requests that failed
/// have none.
fn answers(requests: &[&Row], messages: &[Message]) -> HashMap<usize, usize> {
    let index = |row: &Row| row.conversation_history_index.number::<i64>();
    let places = messages.iter().enumerate().filter(|(_, message)| message.is_answer);
    let mut answers = HashMap::new();
    for (number, (place, message)) in places.enumerate() {
        let later = match message.row.ts.time() {
            Some(at) => requests.partition_point(|row| row.ts.time() <= Some(at)),
            // The row is shown before the message that asks is added.
            None if requests.first().is_some_and(|row| index(row).is_some()) => {
                requests.partition_point(|row| index(row) <= Some(place as i64 - 2))
            }
            None => number + 1,
        };
        // A later answer to one request is a notice, such as that of an interruption.
        answers.entry(later.saturating_sub(1)).or_insert(place);
    }
    answers
}

/// A question or a plan, which is JSON with its options, or in early versions plain text.
fn question(text: &str) -> Option<Step> {
    let asked: Value = Json::new(text).parse();
    let Some(question) = asked.get("question").or(asked.get("response")) else {
        return steps::reply(text);
    };
    let options =
        asked.get("suggest").unwrap_or(&asked["options"]).as_array().into_iter().flatten();
    let options: Vec<_> = options.map(|option| option.get("answer").unwrap_or(option)).collect();
    builder::questions(&json!([{ "question": question, "options": options }])).map(Step::new)
}
