//! Reads a session one event at a time. The events of sub-agents lie among the others.

use serde::{Deserialize, Serialize};
use trajectory_format::builder::{self, Builder, Meta};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Agent, Options, Origin, Step};

use super::tools::Tools;
use super::usage::Counter;
use crate::logs::json::{Json, record};
use crate::logs::pieces::Resumable;
use crate::logs::{steps, tags};

/// The families of events of which the rest is bookkeeping, or repeats what is read.
const BOOKKEEPING: [&str; 10] = [
    "session",
    "system",
    "hook",
    "model",
    "subagent",
    "skill",
    "permission",
    "external_tool",
    "tool_search",
    "abort",
];

record! {
    #[serde(rename_all = "camelCase")]
    struct Event { r#type, data, id, timestamp, agent_id }
}
record! {
    #[serde(rename_all = "camelCase")]
    struct Data {
        context, title, selected_model, new_model, model, parent_tool_call_id,
        content, source, is_autopilot_continuation, reasoning_text, output_tokens, api_call_id,
        summary, summary_content, compaction_tokens_used, message, kind, usage, model_metrics,
    }
}
record! {
    #[serde(rename_all = "camelCase")]
    struct Context { cwd, branch, repository, repository_host, host_type }
}

pub struct Log<'a> {
    pub builder: Builder,
    /// The title in the file beside the log. It counts until an event gives one.
    pub side_title: Option<String>,
    tools: Tools<'a>,
    state: State,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    counter: Counter,
    has_own_title: bool,
    cwd: Option<String>,
    /// The latest reasoning, which both a message and an event of its own may hold.
    thought: String,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let event: Event = from_str(json)?;
        let data: Data = event.data.parse();
        let is_nested = event.agent_id.is_set() || data.parent_tool_call_id.is_set();
        let meta = Meta {
            id: event.id.string(),
            at: event.timestamp.time(),
            folder: self.state.cwd.clone().or_else(|| self.builder.head.project.clone()),
            depth: is_nested.into(),
            side_branch: false,
        };
        self.builder.tally.row(meta.at);
        let steps = self.event(&event.r#type.text(), event.data, &data, &meta);
        if !steps.is_empty() {
            let head = &mut self.builder.head;
            head.opening = head.opening.take().or(builder::opening(meta.id.as_deref(), meta.at));
            self.builder.add(meta, steps);
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Log<'a> {
    pub fn new(agent: Agent, options: &'a Options) -> Self {
        Self {
            builder: Builder::new(agent).naming_every_step(),
            side_title: None,
            tools: Tools::new(options),
            state: State::default(),
        }
    }

    /// Takes in an event, and returns what it says.
    fn event(&mut self, kind: &str, raw: Json, data: &Data, meta: &Meta) -> Vec<Step> {
        let Self { builder, tools, state: State { counter, has_own_title, .. }, .. } = self;
        let mut said = Vec::new();
        match kind {
            "user.message" | "assistant.message" if !data.content.is_present() => {
                builder.tally.incomplete(kind, "content");
            }
            // What a sub-agent is told is in the arguments of the call that tells it.
            "user.message" if meta.depth > 0 => {}
            "user.message" => said.extend(prompt(data)),
            "assistant.message" => {
                let model = data.model.string();
                counter.answer(data.output_tokens, data.api_call_id, model, meta, builder);
                said.extend(self.thinking(data.reasoning_text));
                said.extend(steps::reply(&data.content.text()));
            }
            "assistant.reasoning" => said.extend(self.thinking(data.content)),
            "assistant.turn_start" | "assistant.turn_end" | "assistant.intent" => {}
            "tool.execution_start" => tools.start(&raw.parse(), meta, builder),
            "tool.execution_complete" => tools.complete(&raw.parse(), builder),
            "tool.user_requested" => tools.request(&raw.parse(), meta, builder),
            "system.notification" => tools.notice(&data.kind.parse(), builder),
            "session.start" | "session.resume" | "session.context_changed" => {
                counter.model = data.selected_model.string().or(counter.model.take());
                self.move_to(&data.context.or(raw).parse());
            }
            "session.model_change" if meta.depth == 0 => counter.model = data.new_model.string(),
            "session.title_changed" => {
                (builder.head.title, *has_own_title) = (data.title.string(), true)
            }
            "session.usage_record" => counter.record(data.usage, meta, builder),
            "session.shutdown" => counter.totals(data.model_metrics, meta, builder),
            "session.compaction_complete" => {
                counter.compaction(data.compaction_tokens_used, meta, builder);
                let text = data.summary_content.text();
                said.extend(steps::summary(tags::inside(&text, "summary").unwrap_or(&text)));
            }
            "session.task_complete" => said.extend(steps::reply(&data.summary.text())),
            "session.error" => said.extend(steps::error(&data.message.text())),
            "" => builder.tally.incomplete("event", "type"),
            _ if BOOKKEEPING.contains(&kind.split('.').next().unwrap_or(kind)) => {}
            _ => builder.tally.unknown(kind),
        }
        said
    }

    fn thinking(&mut self, text: Json) -> Option<Step> {
        self.state.thought = text.string().filter(|text| *text != self.state.thought)?;
        steps::thinking(&self.state.thought)
    }

    fn move_to(&mut self, context: &Context) {
        let (Some(cwd), head) = (context.cwd.string(), &mut self.builder.head) else { return };
        if self.state.cwd.is_none() {
            head.project = Some(cwd.clone());
            let usual = (context.host_type.text() == "github").then(|| "github.com".to_owned());
            let address =
                context.repository_host.string().or(usual).zip(context.repository.string());
            head.remote = address.map(|(host, repository)| format!("https://{host}/{repository}"));
        }
        if head.project.as_ref() == Some(&cwd) {
            head.branch = context.branch.string().or(head.branch.take());
        }
        self.state.cwd = Some(cwd);
    }
}

impl Resumable for Log<'_> {
    type State = State;
    const MAY_CUT_TITLES: bool = true;

    fn is_at_rest(&mut self) -> bool {
        self.state.cwd.is_some() && !self.tools.is_waiting(&self.builder)
    }

    fn suspend(&mut self) -> State {
        self.state.clone()
    }

    fn resume(&mut self, state: State) {
        self.state = state;
    }

    fn into_builder(mut self) -> Builder {
        if !self.state.has_own_title {
            self.builder.head.title = self.side_title;
        }
        self.tools.finish(&mut self.builder);
        self.builder
    }
}

/// Elements that Copilot adds to a message.
pub const INJECTED: &[&str] = &["system_reminder", "system_notification", "reminder"];

fn prompt(message: &Data) -> Option<Step> {
    let (text, source) = (message.content.text(), message.source.text());
    let text = tags::strip(&text, INJECTED);
    let is_injected = source == "system" || source.starts_with("skill");
    if is_injected || message.is_autopilot_continuation.is_true() {
        return None;
    }
    let is_typed = matches!(&*source, "" | "user");
    steps::prompt_from(if is_typed { Origin::Typed } else { Origin::Program }, text)
}
