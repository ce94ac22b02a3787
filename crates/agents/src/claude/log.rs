//! Reads a log one row at a time.

use std::collections::HashMap;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::json;
use trajectory_format::builder::{self, Builder, Meta, Slot};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Agent, Body, Link, Options, Origin, Status, Step};

use super::input::{self, Input};
use super::queue::{self, Queue};
use super::rows::{Attachment, Block, LEFT_OUT, LEFT_OUT_BLOCKS, Message, Progress, Row, Sender};
use super::side_files::{SUB_AGENT, SideFiles};
use super::tools::{self, Tools};
use super::turns::{self, Turns};
use super::usage::Requests;
use crate::logs::json::Json;
use crate::logs::pieces::Resumable;
use crate::logs::steps::{self, CallResult};

/// The name that a piece gives while the user's own command waits for its output.
const OWN_COMMAND: &str = "own command";

pub struct Log<'a> {
    /// The file's name without its extension.
    name: &'a str,
    builder: Builder,
    turns: Turns,
    tools: Tools<'a>,
    queue: Queue,
    requests: Requests,
    facts: Facts,
    /// The user's own command, until its output arrives.
    own_command: Option<Slot>,
    /// Whether a sub-agent has a log of its own, by its id.
    has_own_log: HashMap<String, bool>,
    /// Whether the last row was a prompt or a result, after which a new message begins.
    is_between_messages: bool,
}

/// What the rows say of the whole session.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Facts {
    /// The session of the first message and of the last, which differ in a resumed copy.
    sessions: Option<(String, String)>,
    /// The session that a fork names as its original.
    original: Option<String>,
    /// Whether a program started Claude Code, through the SDK or with `--print`.
    is_headless: bool,
    custom_title: Option<String>,
    ai_title: Option<String>,
    /// The last title that is about a row of this log.
    summary: Option<String>,
    /// The later titles, with the row that each is about, which may be in another log.
    summaries: Vec<(String, String)>,
    /// Whether the user's own command waits for its output in an earlier piece.
    awaits_output: bool,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    facts: Facts,
    turns: turns::State,
    tools: tools::State,
    queue: Queue,
    prompts: usize,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        let (uuid, at) = (row.uuid.text(), row.timestamp.time());
        self.builder.tally.row(at);
        if self.turns.knows(&uuid) {
            return Ok(());
        }
        if row.message.is_some() {
            self.is_between_messages = row.r#type.text() == "user";
            self.note_session(&row);
        }
        let is_nested = self.name.starts_with(SUB_AGENT) || row.is_sidechain.is_true();
        let (id, folder) = (row.uuid.string(), row.cwd.string());
        let meta = Meta { id, at, folder, depth: is_nested.into(), side_branch: false };
        let first_slot = self.builder.next_slot();
        let starts_turn = self.take(&row, meta) && !is_nested;
        self.requests.turn += usize::from(starts_turn);
        self.turns.add(&uuid, row.parent_uuid, starts_turn, first_slot, &mut self.builder);
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Log<'a> {
    pub fn new(agent: Agent, path: &'a Utf8Path, options: &'a Options) -> Self {
        Self {
            name: path.file_stem().unwrap_or_default(),
            builder: Builder::new(agent).naming_every_step(),
            turns: Turns::new(),
            tools: Tools::new(SideFiles::of(path), options),
            queue: Queue::default(),
            requests: Requests::default(),
            facts: Facts::default(),
            own_command: None,
            has_own_log: HashMap::new(),
            is_between_messages: false,
        }
    }

    fn note_session(&mut self, row: &Row) {
        let head = &mut self.builder.head;
        head.project = head.project.take().or_else(|| row.cwd.string());
        head.branch = row.git_branch.string().filter(|name| name != "HEAD").or(head.branch.take());
        if let Some(session) = row.session_id.string() {
            self.facts.sessions.get_or_insert_with(|| (session.clone(), String::new())).1 =
                session.clone();
        }
        if self.facts.original.is_none() {
            self.facts.original = row.forked_from.parse::<Row>().session_id.string();
        }
        let entrypoint = row.entrypoint.text();
        self.facts.is_headless = entrypoint.starts_with("sdk-")
            || matches!(&*entrypoint, "mcp" | "claude-code-github-action");
    }

    /// Returns whether the row starts a turn.
    fn take(&mut self, row: &Row, meta: Meta) -> bool {
        let message = row.message.as_ref().filter(|message| message.content.is_present());
        match (&*row.r#type.text(), message) {
            ("user", Some(message)) => return self.user(row, message, meta),
            ("assistant", Some(message)) => self.assistant(row, message, &meta),
            (kind @ ("user" | "assistant"), None) => self.builder.tally.incomplete(kind, "message"),
            ("progress", _) => self.progress(row.data.as_ref(), meta),
            ("attachment", _) => self.attachment(&row.attachment.parse(), meta),
            ("queue-operation", _) => {
                if let Some(text) = self.queue.apply(row) {
                    let slot = self.input(Input::of(&[text.into()]), Json::default(), meta);
                    self.queue.taken.extend(slot);
                }
            }
            ("system", _) if row.subtype.text() == "away_summary" => {
                let recap = row.content.text();
                let recap = recap.trim_end_matches("(disable recaps in /config)");
                self.builder.add(meta, steps::summary(recap));
            }
            ("pr-link", _) => self.tools.link(&row.pr_url.text(), meta, &mut self.builder),
            ("file-history-snapshot", _) => self.turns.note_checkpoint(&mut self.builder),
            ("custom-title", _) => self.facts.custom_title = row.custom_title.string(),
            ("ai-title", _) => self.facts.ai_title = row.ai_title.string(),
            ("summary", _) => {
                self.builder.references.ask(row.leaf_uuid.text());
                self.facts.summaries.extend(row.leaf_uuid.string().zip(row.summary.string()))
            }
            ("", _) => self.builder.tally.incomplete("row", "type"),
            (kind, _) if kind == "system" || LEFT_OUT.contains(&kind) => {}
            (kind, _) => self.builder.tally.unknown(kind),
        }
        false
    }

    fn user(&mut self, row: &Row, message: &Message, meta: Meta) -> bool {
        let mut texts = Vec::new();
        for block in message.blocks() {
            match &*block.r#type.text() {
                "tool_result" => self.tools.result(&block, row.tool_use_result, &mut self.builder),
                _ => texts.extend(self.text_of(&block).map(Json::text)),
            }
        }
        if row.is_compact_summary.is_true() {
            if meta.depth == 0 && self.builder.head.opening.is_some() {
                self.builder.head.restarts.extend(builder::opening(meta.id.as_deref(), meta.at));
            }
            self.note_opening(&meta);
            self.builder.add(meta, steps::summary(input::summary(&texts.join("\n"))));
            return false;
        }
        for (sender, text) in texts.iter().flat_map(|text| input::teammate_messages(text)) {
            let result = CallResult::new(Status::Done, text);
            self.builder
                .add(meta.clone(), [result.tool("teammate_message", json!({ "from": sender }))]);
        }
        match Input::of(&texts) {
            // The text of a command or a skill, which is no part of the history.
            Input::Prompt(..) if row.is_meta.is_true() => false,
            Input::Prompt(text, origin) => {
                self.note_opening(&meta);
                let origin = if row.plan_content.is_set() { Origin::Plan } else { origin };
                self.input(Input::Prompt(text, origin), row.origin, meta).is_some()
            }
            input => self.input(input, row.origin, meta).is_some(),
        }
    }

    /// Returns the slot of the prompt or command that the input is.
    fn input(&mut self, input: Input, sender: Json, meta: Meta) -> Option<Slot> {
        match input {
            Input::Prompt(text, origin) => {
                let is_program = match &*sender.parse::<Sender>().kind.text() {
                    "" => self.facts.is_headless,
                    kind => !matches!(kind, "human" | "cli" | "user" | "channel"),
                };
                let origin = if is_program { Origin::Program } else { origin };
                return Some(self.builder.add(meta, steps::prompt_from(origin, &text)));
            }
            Input::Command(command) => {
                let step = CallResult::pending().command(&command, meta.folder.clone());
                self.own_command = Some(self.builder.add(meta, [steps::by_user(step)]));
                self.facts.awaits_output = false;
                return self.own_command;
            }
            Input::Output(output) => {
                if self.facts.awaits_output {
                    self.builder.references.ask(OWN_COMMAND);
                }
                if let Some(slot) = self.own_command.take()
                    && let [Step { body: Body::Command(command), status, .. }] =
                        self.builder.steps(slot)
                {
                    (command.output, *status) = (output, Status::Done);
                }
            }
            Input::TaskEnd(end) => self.tools.end_task(end, meta, &mut self.builder),
            Input::Nothing => {}
        }
        None
    }

    /// A copy of a log starts at its first prompt or at a summary.
    fn note_opening(&mut self, meta: &Meta) {
        if meta.depth == 0 && self.builder.head.opening.is_none() {
            self.builder.head.opening = builder::opening(meta.id.as_deref(), meta.at);
        }
    }

    fn assistant(&mut self, row: &Row, message: &Message, meta: &Meta) {
        if row.is_api_error_message.is_true() {
            self.builder.add(meta.clone(), steps::error(&message.content.joined()));
            return;
        }
        for block in message.blocks() {
            let step = match &*block.r#type.text() {
                "thinking" => steps::thinking(&block.thinking.text()),
                // Tools that run on the model's server have their result in the same message.
                kind if kind.ends_with("tool_use") => {
                    self.tools.call(&block, meta, &mut self.builder);
                    None
                }
                kind if kind.ends_with("tool_result") => {
                    self.tools.result(&block, Json::default(), &mut self.builder);
                    None
                }
                _ => (self.text_of(&block).map(Json::text))
                    .filter(|text| text != "No response requested." && text != "(no content)")
                    .and_then(|text| steps::reply(&text)),
            };
            if step.is_some() {
                self.builder.add(meta.clone(), step);
            }
        }
        self.requests.count(row, message, meta.at, &mut self.builder);
    }

    /// The text of a block. One that should have some, or is of an unknown kind, is counted.
    fn text_of<'j>(&mut self, block: &Block<'j>) -> Option<Json<'j>> {
        match &*block.r#type.text() {
            _ if block.text.is_text() => return Some(block.text),
            "text" => self.builder.tally.incomplete("text block", "text"),
            kind if LEFT_OUT_BLOCKS.contains(&kind) => {}
            kind => self.builder.tally.unknown(&format!("block {kind}")),
        }
        None
    }

    /// A sub-agent's messages are repeated in its parent's log, which may be their only record.
    fn progress(&mut self, progress: Option<&Progress>, meta: Meta) {
        let Some(progress) = progress.filter(|it| it.r#type.text() == "agent_progress") else {
            return;
        };
        let has_own_log = (self.has_own_log.entry(progress.agent_id.text().into_owned()))
            .or_insert_with_key(|agent| self.tools.files.has_log_of(agent));
        if *has_own_log {
            return;
        }
        let row: Row = progress.message.parse();
        if matches!(&*row.r#type.text(), "user" | "assistant") {
            let at = row.timestamp.time().or(meta.at);
            self.builder.tally.row(at);
            self.take(&row, Meta { id: row.uuid.string(), at, depth: meta.depth + 1, ..meta });
        }
    }

    fn attachment(&mut self, attachment: &Attachment, meta: Meta) {
        if attachment.r#type.text() != "queued_command" {
            return;
        }
        match Input::of(&Vec::from_iter(attachment.prompt.texts())) {
            Input::Prompt(..) if attachment.is_meta.is_true() => {}
            input => drop(self.input(input, attachment.origin, meta)),
        }
    }

    fn choose_summary(&mut self) {
        let Facts { summary, summaries, .. } = &mut self.facts;
        if let Some(last) = summaries.iter().rposition(|(leaf, _)| self.turns.knows(leaf)) {
            *summary = summaries.drain(..=last).next_back().map(|(_, title)| title);
        }
    }
}

impl Resumable for Log<'_> {
    type State = State;

    fn is_at_rest(&mut self) -> bool {
        self.is_between_messages
            && self.builder.head.project.is_some()
            && self.builder.next_slot() >= queue::NEAR_SLOTS
            && !self.tools.is_waiting(self.builder.next_slot())
    }

    fn suspend(&mut self) -> State {
        self.choose_summary();
        if self.own_command.is_some() {
            self.builder.references.give(OWN_COMMAND);
            self.facts.awaits_output = true;
        }
        State {
            facts: self.facts.clone(),
            turns: self.turns.suspend(),
            tools: self.tools.suspend(),
            queue: self.queue.clone(),
            prompts: self.requests.turn,
        }
    }

    fn resume(&mut self, state: State) {
        (self.facts, self.queue, self.requests.turn) = (state.facts, state.queue, state.prompts);
        self.turns.resume(state.turns);
        self.tools.resume(state.tools);
    }

    fn into_builder(mut self) -> Builder {
        self.choose_summary();
        self.queue.drop_repeats(&mut self.builder);
        self.tools.finish(&mut self.builder);
        self.turns.set_rewound_aside(&mut self.builder);

        let Facts { sessions, original, custom_title, ai_title, summary, .. } = self.facts;
        let head = &mut self.builder.head;
        let link = |id| Link { agent: head.agent.clone(), id };
        let (first_session, session) = sessions.unzip();
        head.id = match (self.name.strip_prefix(SUB_AGENT), session) {
            // A sub-agent's name is unique only within its session.
            (Some(agent), Some(session)) => {
                head.parent = Some(link(session.clone()));
                format!("{agent}-of-{session}")
            }
            // The name is what `--resume` takes, unless someone has renamed the file.
            (None, Some(session)) if self.name.len() != session.len() => session,
            _ => self.name.to_owned(),
        };
        if head.parent.is_none() {
            head.forked_from = original.or(first_session).map(link);
        }
        head.title = custom_title.or(ai_title).or(summary).or(head.title.take());
        self.builder
    }
}
