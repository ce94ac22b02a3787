//! A conversation as a sealed file, for demos and tests.

use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use prost::Message;
use prost::bytes::Bytes;

use super::edit::{ADDED, REMOVED};
use super::step_types;
use crate::proto::{self, order::Action, step::Payload};
use crate::sample::Stretch;
use crate::{
    Actor, Body, Change, Conversation, Edit, ModelCall, Options, Status, Step, TodoState, Tool,
    Verdict, seal,
};

/// Seals a conversation in the editor's format, such that [`read`](super::read) gives it back.
///
/// Steps that do not [stand](Step::stands) and the ids of model calls are left out, credits are
/// rounded, and a plan keeps either its to-do list or its text. It is meant for demos and tests:
/// the editor has never been given such a file.
pub fn write(conversation: &Conversation, options: &Options) -> Vec<u8> {
    let Conversation { id, aliases, title, project, branch, started, updated, .. } = conversation;
    let standing: Vec<_> = conversation.steps.iter().filter(|step| step.stands()).collect();
    let mut steps = steps(&standing, 0);
    if let Some(stamp) = steps.last_mut().and_then(|step| step.stamp.as_mut()) {
        stamp.completed = time(*updated);
    }
    let workspace = proto::Workspace {
        folder_uri: project.as_deref().map(uri).unwrap_or_default(),
        branch: optional(branch),
        ..Default::default()
    };
    let trajectory = proto::Trajectory {
        cascade_id: bytes(aliases.iter().nth_back(1).unwrap_or(id)),
        trajectory_id: bytes(aliases.last().unwrap_or(id)),
        steps,
        generations: conversation.calls.iter().map(generation).collect(),
        origin: Some(proto::Origin { workspaces: vec![workspace], created: time(*started) }),
        renamed_title: optional(title),
    };
    seal(&trajectory.encode_to_vec(), options)
}

/// Deeper steps become the run of the step before them.
fn steps(mut rest: &[&Step], depth: u8) -> Vec<proto::Step> {
    let mut written = Vec::new();
    while let [first, others @ ..] = rest {
        let mut step = step(first);
        rest = others;
        if let (Some(Payload::Response(response)), [next, others @ ..]) = (&mut step.payload, rest)
            && let (Body::Thinking { .. }, Body::Reply { text }) = (&first.body, &next.body)
            && (&first.id, first.at, first.status, first.depth)
                == (&next.id, next.at, next.status, next.depth)
        {
            response.shown = bytes(text);
            rest = others;
        }
        let (nested, others) = rest.split_at(rest.iter().take_while(|it| it.depth > depth).count());
        if !nested.is_empty() {
            step.runs
                .push(proto::Trajectory { steps: steps(nested, depth + 1), ..Default::default() });
        }
        rest = others;
        written.push(step);
    }
    written
}

fn step(step: &Step) -> proto::Step {
    let (type_name, mut payload) = payload(&step.body);
    let mut call = match &step.body {
        Body::Other(tool) => call(tool),
        _ => proto::ToolCall::default(),
    };
    match &mut payload {
        Some(Payload::Response(response)) => response.message_id = optional(&step.id),
        _ => call.id = optional(&step.id),
    }
    let source = match step.actor {
        Actor::Agent => 2,
        Actor::User => 4,
        Actor::System => 5,
    };
    let status = match step.status {
        Status::Running => 2,
        Status::Done => 3,
        Status::Cleared => 5,
        Status::Canceled => 6,
        Status::Failed => 7,
    };
    let stamp =
        proto::Stamp { created: time(step.at), source, call: Some(call), ..Default::default() };
    let kind = step_types::number(type_name).unwrap_or(0);
    proto::Step { kind, status, stamp: Some(stamp.into()), payload, ..Default::default() }
}

/// A payload of the variant and message with this name, with these fields set.
macro_rules! payload {
    ($name:ident { $($field:ident $(: $value:expr)?),* }) => {
        Payload::$name(Box::new(proto::$name { $($field $(: $value)?,)* ..Default::default() }))
    };
}

#[expect(clippy::needless_update, reason = "the macro does not know which fields are left")]
fn payload(body: &Body) -> (&str, Option<Payload>) {
    let (type_name, payload) = match body {
        Body::Prompt { text } => ("user_input", payload!(Prompt { typed: bytes(text) })),
        Body::Reply { text } => ("planner_response", payload!(Response { shown: bytes(text) })),
        Body::Thinking { text } => {
            ("planner_response", payload!(Response { thinking: bytes(text) }))
        }
        Body::Summary { text } => ("checkpoint", payload!(Checkpoint { summary: bytes(text) })),
        Body::Error { text } => {
            let failure = Some(proto::Failure { for_user: bytes(text), ..Default::default() });
            ("error_message", payload!(ErrorNotice { failure }))
        }
        Body::Memory { text } => {
            let content = Some(proto::TextFirst { text: bytes(text) });
            let memory = Some(proto::Memory { content, ..Default::default() });
            ("memory", payload!(MemoryChange { memory, action: 1 }))
        }
        Body::Command(it) => {
            let output = Some(proto::Output { full: bytes(&it.output), ..Default::default() });
            let (line, cwd) = (bytes(&it.command), optional(&it.cwd));
            ("run_command", payload!(RunCommand { line, cwd, output, exit_code: it.exit_code }))
        }
        Body::Edit(edit) => {
            let proto::CodeAction { order, outcome, verdict } = code_action(edit);
            match edit.change {
                Change::Proposed => {
                    ("propose_code", payload!(Proposal { order, outcome, verdict }))
                }
                _ => ("code_action", payload!(CodeAction { order, outcome, verdict })),
            }
        }
        Body::Read(it) => {
            let (first, last) = it.lines.unwrap_or_default();
            let (first_line, last_line) = (first.saturating_sub(1), last.saturating_sub(1));
            let (uri, content) = (uri(&it.path), bytes(&it.content));
            ("view_file", payload!(ViewFile { uri, first_line, last_line, content }))
        }
        Body::Search(it) => {
            let (query, uri, output) = (bytes(&it.query), uri(&it.target), bytes(&it.output));
            ("grep_search", payload!(Grep { query, uri, output }))
        }
        Body::Web(it) if it.query.is_empty() => {
            let page = Some(proto::Page { summary: bytes(&it.output), ..Default::default() });
            ("read_url_content", payload!(FetchPage { url: bytes(&it.target), page }))
        }
        Body::Web(it) => {
            let [query, domain, summary] = [&it.query, &it.target, &it.output].map(|it| bytes(it));
            ("search_web", payload!(WebSearch { query, domain, summary }))
        }
        Body::Tool(tool) => {
            let (server, output) = (optional(&tool.server), bytes(&tool.output));
            ("mcp_tool", payload!(McpCall { server, call: Some(call(tool)), output }))
        }
        Body::Plan { text, todos } if todos.is_empty() => {
            let change = proto::PlanChange { after: Some(proto::PlanText { text: bytes(text) }) };
            ("brain_update", payload!(PlanUpdate { changes: vec![change] }))
        }
        Body::Plan { todos, .. } => {
            let state = |state| match state {
                TodoState::Pending => 1,
                TodoState::InProgress => 2,
                TodoState::Completed => 3,
            };
            let items = todos
                .iter()
                .map(|it| proto::TodoItem { text: bytes(&it.text), state: state(it.state) });
            ("todo_list", payload!(TodoList { items: items.collect() }))
        }
        Body::Other(tool) => return (&tool.name, None),
        Body::Unknown(it) => return (&it.kind, None),
    };
    (type_name, Some(payload))
}

fn code_action(edit: &Edit) -> proto::CodeAction {
    let stretch = Stretch::of(&edit.diff);
    let created = edit.change == Change::Created;
    let mut applied = proto::Applied { uri: uri(&edit.path), created, ..Default::default() };
    match stretch.whole_files().filter(|[_, after]| !after.is_empty()) {
        Some([before, after]) => (applied.before, applied.after) = (before.into(), after.into()),
        None => {
            let sides = [(&stretch.before, REMOVED), (&stretch.after, ADDED)];
            let lines = sides.into_iter().flat_map(|(side, change)| {
                side.lines().map(move |line| proto::HunkLine { text: bytes(line), change })
            });
            let body = Some(proto::HunkLines { lines: lines.collect() });
            applied.hunk = Some(proto::Hunk { lines_above: stretch.lines_above as i32, body });
        }
    }
    let deletion = (edit.change == Change::Deleted).then(|| Action::Delete(Default::default()));
    let verdict = match edit.verdict {
        None => 0,
        Some(Verdict::Accepted) => 1,
        Some(Verdict::Rejected) => 2,
    };
    let outcome = Some(proto::Outcome { applied: Some(applied) });
    proto::CodeAction { order: Some(proto::Order { action: deletion }), outcome, verdict }
}

fn generation(call: &ModelCall) -> proto::Generation {
    let usage = call.usage;
    let tokens = proto::Tokens {
        input: usage.input_tokens,
        output: usage.output_tokens,
        cache_write: usage.cache_write_tokens,
        cache_read: usage.cache_read_tokens,
        ..Default::default()
    };
    let request = proto::Request {
        model: optional(&call.model),
        model_number: 0,
        start: Some(proto::RequestStart { at: time(call.at) }),
        tokens: Some(tokens),
        dollars: usage.cost_usd as f32,
        credits: usage.credits.round() as i32,
        acu: usage.acu,
    };
    proto::Generation { request: Some(request), step_indices: Vec::new() }
}

fn call(tool: &Tool) -> proto::ToolCall {
    let json = tool.arguments.to_string().into();
    proto::ToolCall { name: bytes(&tool.name), json, ..Default::default() }
}

/// A `file:` URI for an absolute Unix path. Readers take any other path as it is.
fn uri(path: &str) -> Bytes {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    match path.starts_with('/') {
        true => format!("file://{}", utf8_percent_encode(path, ESCAPED)).into(),
        false => bytes(path),
    }
}

fn time(at: Option<Timestamp>) -> Option<proto::Time> {
    at.map(|at| proto::Time { seconds: at.as_second(), nanos: at.subsec_nanosecond() })
}

fn bytes(text: &str) -> Bytes {
    Bytes::copy_from_slice(text.as_bytes())
}

fn optional(text: &Option<String>) -> Bytes {
    text.as_deref().map(bytes).unwrap_or_default()
}
