//! The rows of a pi session.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use trajectory_format::builder::{Builder, Meta, References};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Agent, ForeignPath, ModelCall, Options, Status, Step, Usage};

use super::tree::Tree;
use crate::calls::{Call, Dialogue, SHELL, Vocabulary, number_after};
use crate::logs::json::{Json, record};
use crate::logs::pieces::Resumable;
use crate::logs::steps::{self, CallResult};

static VOCABULARY: Vocabulary = Vocabulary {
    tools: &[(SHELL, &["bash"]), ("edit", &["edit"]), ("list", &["ls"]), ("glob", &["find"])],
    arguments: &[("old_string", &["oldText"]), ("new_string", &["newText"])],
    unwrap,
    ..Vocabulary::SHARED
};

record! {
    #[serde(rename_all = "camelCase")]
    struct Row {
        r#type, id, parent_id, timestamp, message, summary, name, usage,
        cwd, parent_session, branched_from,
    }
}
record! {
    #[serde(rename_all = "camelCase")]
    struct Message {
        role, content, summary, model, usage, response_id, stop_reason, error_message,
        tool_call_id, is_error, command, output, exit_code, cancelled,
    }
}
record! { struct Block { r#type, text, thinking, id, name, arguments } }
record! {
    #[serde(rename_all = "camelCase")]
    struct Tokens { input, output, cache_read, cache_write, cost }
}

pub struct Log<'a> {
    dialogue: Dialogue<'a>,
    tree: Tree,
    /// The model of the latest reply. A compaction does not name its own.
    model: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    tip: Option<String>,
    model: Option<String>,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        let at = row.timestamp.time();
        self.builder().tally.row(at);
        // A row's id is too short to tell it from the rows of other sessions, and version 1 has none.
        let id = format!("{}.{}", row.id.text(), at.unwrap_or_default().as_millisecond());
        let meta = Meta { id: Some(id), at, ..Meta::default() };
        let first_slot = self.builder().next_slot();
        match &*row.r#type.text() {
            "session" => {
                self.header(&row);
                return Ok(());
            }
            "message" => self.message(row.message.parse(), &meta),
            "compaction" | "branch_summary" => {
                self.dialogue.say(&meta, steps::summary(&row.summary.text()));
                self.count(row.usage, None, &meta);
            }
            "session_info" => self.builder().head.title = row.name.string(),
            "model_change" | "thinking_level_change" | "label" | "custom" | "custom_message" => {}
            kind => self.builder().tally.unknown(kind),
        }
        let slots = first_slot..self.builder().next_slot();
        self.tree.add(row.id.string(), row.parent_id, slots, &mut self.dialogue.builder.references);
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.dialogue.builder
    }
}

impl<'a> Log<'a> {
    pub fn new(agent: &Agent, path: &Utf8Path, options: &'a Options) -> Self {
        let dialogue = Dialogue::new(agent, &id_in_name(path.as_str()), &VOCABULARY, options);
        Self { dialogue, tree: Tree::default(), model: None }
    }

    fn header(&mut self, row: &Row) {
        self.builder().references.ask(References::START);
        let original = row.parent_session.or(row.branched_from).string();
        let original = self.dialogue.link(original.as_deref().map(id_in_name));
        let head = &mut self.builder().head;
        if let Some(id) = row.id.string() {
            head.id = id;
        }
        (head.project, head.forked_from) = (row.cwd.string(), original);
    }

    fn message(&mut self, message: Message, meta: &Meta) {
        match &*message.role.text() {
            role @ ("user" | "assistant") if !message.content.is_set() => {
                self.builder().tally.incomplete(role, "content");
            }
            "user" => self.dialogue.say(meta, prompt(&message.content.joined())),
            "assistant" => self.answer(&message, meta),
            "toolResult" => {
                let status = if message.is_error.is_true() { Status::Failed } else { Status::Done };
                let result = CallResult::new(status, message.content.joined());
                self.dialogue.result(&message.tool_call_id.text(), result);
            }
            "bashExecution" => {
                let result = match message.cancelled.is_true() {
                    true => CallResult::new(Status::Canceled, message.output.text()),
                    false => CallResult::exited(message.exit_code.number(), message.output.text()),
                };
                let cwd = self.builder().head.project.clone();
                let step = steps::by_user(result.command(&message.command.text(), cwd));
                self.dialogue.say(meta, Some(step));
            }
            "branchSummary" | "compactionSummary" => {
                self.dialogue.say(meta, steps::summary(&message.summary.text()));
            }
            // Extensions add these for the model.
            "custom" | "hookMessage" | "system" => {}
            "" => self.builder().tally.incomplete("message", "role"),
            role => self.builder().tally.unknown(role),
        }
    }

    fn answer(&mut self, message: &Message, meta: &Meta) {
        let stop_reason = message.stop_reason.text();
        for item in message.content.items() {
            let block: Block = item.parse();
            match &*block.r#type.text() {
                "text" | "" => self.dialogue.say(meta, steps::reply(&block.text.or(item).text())),
                "thinking" => self.dialogue.say(meta, steps::thinking(&block.thinking.text())),
                "toolCall" => {
                    let meta = Meta { id: block.id.string(), ..meta.clone() };
                    self.dialogue.call(meta, &block.name.text(), block.arguments.arguments());
                    if matches!(&*stop_reason, "aborted" | "error") {
                        let never_ran = CallResult::new(Status::Canceled, "");
                        self.dialogue.result(&block.id.text(), never_ran);
                    }
                }
                kind => self.builder().tally.unknown(kind),
            }
        }
        if stop_reason == "error" {
            self.dialogue.say(meta, steps::error(&message.error_message.text()));
        }
        self.model = message.model.string();
        self.count(message.usage, message.response_id.string(), meta);
    }

    fn count(&mut self, tokens: Json, response_id: Option<String>, meta: &Meta) {
        let tokens: Tokens = tokens.parse();
        let usage = Usage {
            input_tokens: tokens.input.count(),
            output_tokens: tokens.output.count(),
            cache_read_tokens: tokens.cache_read.count(),
            cache_write_tokens: tokens.cache_write.count(),
            cost_usd: tokens.cost.get("total").cost(),
            ..Usage::default()
        };
        if usage != Usage::default() {
            let id = response_id.or(meta.id.clone());
            let call = ModelCall { id: id.clone(), at: meta.at, model: self.model.clone(), usage };
            let key = id.unwrap_or_default();
            self.builder().references.claim(&key);
            self.builder().count(key, call);
        }
    }
}

impl Resumable for Log<'_> {
    type State = State;
    const MAY_CUT_TITLES: bool = true;

    fn is_at_rest(&mut self) -> bool {
        !self.dialogue.is_waiting()
    }

    fn suspend(&mut self) -> State {
        State { tip: self.tree.tip.clone(), model: self.model.clone() }
    }

    fn resume(&mut self, state: State) {
        (self.tree, self.model) = (Tree::after(state.tip), state.model);
    }

    fn into_builder(mut self) -> Builder {
        self.tree.set_left_branches_aside(&mut self.dialogue.builder);
        self.dialogue.into_builder()
    }
}

/// A log is named `<time>_<id>.jsonl`.
fn id_in_name(path: &str) -> String {
    let path = ForeignPath::new(path);
    let name = path.name().trim_end_matches(".jsonl");
    name.split_once('_').map_or(name, |(_, id)| id).to_owned()
}

/// pi puts a skill's text in the place of the command that the user typed.
fn prompt(text: &str) -> Option<Step> {
    let skill = text.strip_prefix("<skill name=\"").and_then(|rest| {
        Some(format!(
            "/skill:{} {}",
            rest.split_once('"')?.0,
            rest.split_once("</skill>")?.1.trim()
        ))
    });
    steps::prompt(skill.as_deref().unwrap_or(text))
}

/// Only a failure states its exit code, on its last line.
fn unwrap(call: &Call, result: CallResult) -> CallResult {
    if call.name != SHELL {
        return result;
    }
    let (before, last_line) = result.output.rsplit_once('\n').unwrap_or(("", &result.output));
    let own = |output: &str| match output.trim_end() {
        "(no output)" => String::new(),
        output => output.to_owned(),
    };
    match (result.status, number_after(last_line, "Command exited with code ")) {
        (Status::Done, _) => CallResult::exited(Some(0), own(&result.output)),
        (_, Some(code)) => CallResult::exited(Some(code), own(before)),
        _ if last_line.ends_with(" aborted") => CallResult::new(Status::Canceled, own(before)),
        _ => result,
    }
}
