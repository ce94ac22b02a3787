//! Claude Code: a row for each block of a message, linked to the row before it by `parentUuid`.

mod input;
mod tools;
mod turns;

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::File;
use std::io;

use camino::Utf8Path;
use trajectory_format::{Agent, Body, Conversation, ModelCall, Options, Status, Step, Usage};

use self::input::Input;
use self::tools::{Call, Tools};
use self::turns::Turns;
use crate::Reader;
use crate::draft::{self, Draft, Slot, Stamp};
use crate::json::{self, Json, record};
use crate::steps::{self, Outcome};

pub const READER: Reader = Reader {
    agent: Agent::new("claude"),
    version: 1,
    // project/session/subagents/workflows/run
    depth: 5,
    variable: "CLAUDE_CONFIG_DIR",
    defaults: &[&[".claude"], &[".config", "claude"]],
    folders: &[&["projects"]],
    is_log,
    read,
    resume: &["claude", "--resume"],
};

const SUB_AGENT: &str = "agent-";
/// Sub-agents that Claude Code runs for itself, on a copy of the conversation.
const HIDDEN_AGENTS: [&str; 3] = ["acompact", "aprompt_suggestion", "aside_question"];

fn is_log(folders: &[&str], name: &str) -> bool {
    name.ends_with(".jsonl")
        && match name.strip_prefix(SUB_AGENT) {
            Some(agent) => !HIDDEN_AGENTS.iter().any(|hidden| agent.starts_with(hidden)),
            None => folders.len() == 1,
        }
}

fn read(path: &Utf8Path, options: &Options) -> io::Result<Option<Conversation>> {
    let name = path.file_stem().unwrap_or_default();
    let mut log = Log::new(name.strip_prefix(SUB_AGENT), options);
    json::for_each_row(File::open(path)?, |row| {
        serde_json::from_str(row).map(|row| log.row(&row))
    })?;
    Ok(log.finish(name))
}

record! {
    #[serde(rename_all = "camelCase")]
    struct Row {
        r#type, uuid, parent_uuid, timestamp, session_id, cwd, git_branch,
        message: Option<Message<'a>>, tool_use_result, origin, attachment,
        is_sidechain, is_meta, is_compact_summary, is_api_error_message,
        custom_title, ai_title, summary, leaf_uuid, operation, content,
        #[serde(rename = "costUSD")] cost_usd,
    }
}
record! { struct Message { id, model, content, usage } }
record! { struct Block { r#type, text, thinking, id, name, input, tool_use_id, content, is_error } }
record! { struct Origin { kind } }
record! { #[serde(rename_all = "camelCase")] struct Attachment { r#type, prompt, origin, is_meta } }
record! {
    struct Tokens { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens }
}

struct Log<'a> {
    options: &'a Options<'a>,
    sub_agent: Option<&'a str>,
    draft: Draft,
    turns: Turns,
    tools: Tools,
    session: Option<String>,
    /// Calls that wait for their result, by id.
    pending: HashMap<String, (Slot, Call)>,
    /// Commands that went on in the background, by id.
    background: HashMap<String, Slot>,
    /// The user's own command, until its output arrives.
    own_command: Option<Slot>,
    /// What the user typed while the agent was busy.
    queue: VecDeque<String>,
    /// Prompts that left the queue in mid-turn. Some versions record them nowhere else.
    unqueued: Vec<Slot>,
    ai_title: Option<String>,
    /// Titles with the row that each is about, which may be in another log.
    summaries: Vec<(String, String)>,
    has_prompt: bool,
}

impl<'a> Log<'a> {
    fn new(sub_agent: Option<&'a str>, options: &'a Options) -> Self {
        Self {
            options,
            sub_agent,
            draft: Draft::new(Agent::new("claude")),
            turns: Turns::default(),
            tools: Tools::default(),
            session: None,
            pending: HashMap::new(),
            background: HashMap::new(),
            own_command: None,
            queue: VecDeque::new(),
            unqueued: Vec::new(),
            ai_title: None,
            summaries: Vec::new(),
            has_prompt: false,
        }
    }

    fn row(&mut self, row: &Row) {
        let uuid = row.uuid.text();
        if self.turns.knows(&uuid) {
            return;
        }
        let is_nested = self.sub_agent.is_some() || row.is_sidechain.is_true();
        let stamp =
            Stamp { id: row.uuid.string(), at: row.timestamp.time(), depth: is_nested.into() };
        let first_slot = self.draft.next_slot();
        let mut starts_turn = false;
        match (&*row.r#type.text(), &row.message) {
            ("user", Some(message)) => starts_turn = self.user(row, message, stamp) && !is_nested,
            ("assistant", Some(message)) => self.assistant(row, message, &stamp),
            ("attachment", _) => self.attachment(&row.attachment.parse(), stamp),
            ("queue-operation", _) => self.queue(row, stamp),
            ("custom-title", _) => self.draft.head.title = row.custom_title.string(),
            ("ai-title", _) => self.ai_title = row.ai_title.string(),
            ("summary", _) => {
                self.summaries.extend(row.leaf_uuid.string().zip(row.summary.string()))
            }
            _ => {}
        }
        self.turns.add(&uuid, row.parent_uuid, starts_turn, first_slot..self.draft.next_slot());
        if row.message.is_some() {
            let head = &mut self.draft.head;
            head.project = head.project.take().or_else(|| row.cwd.string());
            head.branch =
                row.git_branch.string().filter(|name| name != "HEAD").or(head.branch.take());
            self.session = row.session_id.string().or(self.session.take());
        }
    }

    /// Returns whether the row is something that the user typed.
    fn user(&mut self, row: &Row, message: &Message, stamp: Stamp) -> bool {
        let mut texts = Vec::new();
        for item in message.content.items() {
            let block: Block = item.parse();
            match &*block.r#type.text() {
                "tool_result" => self.result(&block, row.tool_use_result),
                _ if item.is_text() => texts.push(item.text()),
                _ => texts.push(block.text.text()),
            }
        }
        if row.is_compact_summary.is_true() {
            self.link_copies(row, &stamp);
            self.draft.add(stamp, steps::summary(input::summary(&texts.join("\n"))));
            return false;
        }
        let is_typed = !row.is_meta.is_true() && is_human(row.origin);
        match Input::of(&texts) {
            Input::Prompt(text) if is_typed => {
                if !self.has_prompt {
                    self.link_copies(row, &stamp);
                }
                self.has_prompt = true;
                self.draft.add(stamp, steps::prompt(&text));
                return true;
            }
            Input::Command(command) => {
                let step = Outcome::pending().command(&command, row.cwd.string());
                self.own_command = Some(self.draft.add(stamp, [steps::by_user(step)]));
                return true;
            }
            Input::Output(output) => {
                if let Some(slot) = self.own_command.take()
                    && let [Step { body: Body::Command(command), status, .. }] =
                        &mut self.draft.steps(slot)[..]
                {
                    (command.output, *status) = (output, Status::Done);
                }
            }
            Input::Exit { call, code } => self.exit(&call, code),
            Input::Prompt(_) | Input::Nothing => {}
        }
        false
    }

    /// A copy of a log starts at its first prompt or at a summary. Some keep the old session's id.
    fn link_copies(&mut self, row: &Row, stamp: &Stamp) {
        if stamp.depth == 0 {
            self.draft
                .head
                .aliases
                .extend(stamp.alias().into_iter().chain(row.session_id.string()));
        }
    }

    fn assistant(&mut self, row: &Row, message: &Message, stamp: &Stamp) {
        if row.is_api_error_message.is_true() {
            self.draft.add(stamp.clone(), steps::error(&message.content.joined()));
            return;
        }
        for item in message.content.items() {
            let block: Block = item.parse();
            let step = match &*block.r#type.text() {
                "thinking" => steps::thinking(&block.thinking.text()),
                "tool_use" => {
                    self.call(&block, row, stamp);
                    None
                }
                _ => Some(if item.is_text() { item } else { block.text }.text())
                    .filter(|text| text != "No response requested." && text != "(no content)")
                    .and_then(|text| steps::reply(&text)),
            };
            if step.is_some() {
                self.draft.add(stamp.clone(), step);
            }
        }
        let model = message.model.string();
        if message.usage.is_set() && model.as_deref() != Some("<synthetic>") {
            let tokens: Tokens = message.usage.parse();
            let usage = Usage {
                input_tokens: tokens.input_tokens.count(),
                output_tokens: tokens.output_tokens.count(),
                cache_read_tokens: tokens.cache_read_input_tokens.count(),
                cache_write_tokens: tokens.cache_creation_input_tokens.count(),
                cost_usd: row
                    .cost_usd
                    .number()
                    .filter(|n| (0.0..f64::MAX).contains(n))
                    .unwrap_or(0.0),
                ..Usage::default()
            };
            let key = message.id.or(row.uuid).string();
            let id = key.clone().filter(|id| draft::is_global(id));
            let key = key.unwrap_or_else(|| self.draft.head.calls.len().to_string());
            self.draft.count(key, ModelCall { id, at: stamp.at, model, usage });
        }
    }

    fn call(&mut self, block: &Block, row: &Row, stamp: &Stamp) {
        let id = block.id.string().unwrap_or_else(|| format!("call-{}", self.draft.next_slot()));
        if !self.pending.contains_key(&id) {
            let slot = self.draft.add(Stamp { id: Some(id.clone()), ..stamp.clone() }, []);
            let (name, input) = (block.name.text().into_owned(), block.input.arguments());
            self.pending.insert(id, (slot, Call { name, input, cwd: row.cwd.string() }));
        }
    }

    fn result(&mut self, block: &Block, detail: Json) {
        let Some((id, (slot, call))) = self.pending.remove_entry(&*block.tool_use_id.text()) else {
            return;
        };
        let content = block.content.joined();
        let steps =
            self.tools.finished(call, &content, block.is_error.is_true(), detail, self.options);
        if matches!(&steps[..], [Step { body: Body::Command(run), .. }] if run.exit_code.is_none())
        {
            self.background.insert(id, slot);
        }
        *self.draft.steps(slot) = steps;
    }

    fn exit(&mut self, call: &str, code: i32) {
        if let Some(slot) = self.background.remove(call)
            && let [Step { body: Body::Command(command), .. }] = &mut self.draft.steps(slot)[..]
        {
            command.exit_code = Some(code);
        }
    }

    fn attachment(&mut self, attachment: &Attachment, stamp: Stamp) {
        if attachment.r#type.text() != "queued_command" {
            return;
        }
        match Input::of(&Vec::from_iter(attachment.prompt.texts())) {
            Input::Prompt(text) if !attachment.is_meta.is_true() && is_human(attachment.origin) => {
                self.draft.add(stamp, steps::prompt(&text));
            }
            Input::Exit { call, code } => self.exit(&call, code),
            _ => {}
        }
    }

    fn queue(&mut self, row: &Row, stamp: Stamp) {
        match &*row.operation.text() {
            "enqueue" => self.queue.push_back(row.content.joined()),
            "dequeue" => drop(self.queue.pop_front()),
            "remove" => {
                let oldest = self.queue.pop_front().unwrap_or_default();
                match Input::of(&[row.content.string().unwrap_or(oldest).into()]) {
                    Input::Prompt(text) => {
                        self.unqueued.push(self.draft.add(stamp, steps::prompt(&text)));
                    }
                    Input::Exit { call, code } => self.exit(&call, code),
                    _ => {}
                }
            }
            _ => self.queue.clear(),
        }
    }

    /// Drops each prompt from the queue that has a row of its own too.
    fn drop_repeated_prompts(&mut self) {
        let held: Vec<_> =
            self.unqueued.iter().map(|&slot| (slot, self.draft.steps(slot).pop())).collect();
        let text = |step: &Step| match &step.body {
            Body::Prompt { text } => Some(text.clone()),
            _ => None,
        };
        let recorded: HashSet<_> = (0..self.draft.next_slot())
            .filter_map(|slot| self.draft.steps(slot).first().and_then(text))
            .collect();
        for (slot, step) in held {
            let is_new = |step: &Step| text(step).is_some_and(|text| !recorded.contains(&text));
            self.draft.steps(slot).extend(step.filter(is_new));
        }
    }

    fn finish(mut self, file_name: &str) -> Option<Conversation> {
        self.drop_repeated_prompts();
        for (slot, call) in self.pending.into_values() {
            *self.draft.steps(slot) = tools::unfinished(call, self.options);
        }
        for slot in self.turns.rewound() {
            self.draft.set_aside(slot);
        }
        let head = &mut self.draft.head;
        head.id = match (self.sub_agent, self.session) {
            (Some(name), Some(session)) => draft::sub_agent_id(name, &session),
            // The name is what `--resume` takes, unless someone has renamed the file.
            (None, Some(session)) if file_name.len() != session.len() => session,
            _ => file_name.to_owned(),
        };

        let summary = self.summaries.into_iter().rfind(|(leaf, _)| self.turns.knows(leaf));
        head.title = head.title.take().or(self.ai_title).or(summary.map(|(_, title)| title));
        // At its start, Claude Code once sent each sub-agent this word to fill the prompt cache.
        let warm_up = Some(draft::sub_agent_title("Warmup"));
        self.draft.finish(self.options).filter(|conversation| conversation.title != warm_up)
    }
}

/// Whether a message came from the user, and not from a task, a timer or another agent.
fn is_human(origin: Json) -> bool {
    matches!(&*origin.parse::<Origin>().kind.text(), "" | "human" | "cli" | "user" | "channel")
}
