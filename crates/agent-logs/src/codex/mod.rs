//! Codex CLI: a "rollout" of what the model was sent, mixed with events that the user was shown.
//!
//! Rows are `{timestamp, type, payload}`. The oldest logs have a header and then bare payloads.

mod copied;
mod edits;
mod shell;
mod tools;

use std::fs::File;
use std::io::{self, Read};

use camino::Utf8Path;
use trajectory_format::{Agent, Conversation, ModelCall, Options, Status, Step, Usage};

use self::copied::Copied;
use self::tools::Tools;
use crate::draft::{self, Draft, Slot, Stamp};
use crate::json::{self, Json, record};
use crate::steps::{self, Outcome};
use crate::{Reader, paths, tags};

pub const READER: Reader = Reader {
    agent: Agent::new("codex"),
    version: 1,
    // year/month/day
    depth: 3,
    variable: "CODEX_HOME",
    defaults: &[&[".codex"]],
    folders: &[&["sessions"], &["archived_sessions"]],
    is_log: |_, name| name.starts_with("rollout-") && stem(name).is_some(),
    read,
    resume: &["codex", "resume"],
};

fn stem(name: &str) -> Option<&str> {
    name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")
}

fn read(path: &Utf8Path, options: &Options) -> io::Result<Option<Conversation>> {
    let file = File::open(path)?;
    let file: Box<dyn Read> = match path.extension() {
        Some("zst") => Box::new(zstd::Decoder::new(file)?),
        _ => Box::new(file),
    };
    let mut log = Log::new(options);
    json::for_each_row(file, |line| {
        let row: Row = serde_json::from_str(line)?;
        match &row.payload {
            Some(payload) => log.row(&row, payload),
            None => log.row(&row, &serde_json::from_str(line)?),
        }
        Ok(())
    })?;
    let name = path.file_name().unwrap_or_default();
    Ok(log.finish(stem(name).unwrap_or(name)))
}

record! { struct Row { r#type, timestamp, ordinal, payload: Option<Payload<'a>> } }
record! {
    /// The fields of every payload, and of the items in `item_completed` events.
    struct Payload {
        r#type, id, timestamp, cwd, git, source, forked_from_id, subagent_history_start_ordinal,
        agent_path,
        turn_id, model, thread_name, num_turns, info, item, error,
        role, content, summary, message,
        call_id, name, namespace, arguments, input, output, action, query, results,
        command, status, success, aggregated_output, exit_code, changes,
        invocation, server, tool, result,
    }
}
record! { struct Git { branch } }
record! { struct Source { subagent, internal } }
record! { struct SubAgent { thread_spawn } }
record! { struct Info { total_token_usage, last_token_usage } }
record! { struct Tokens { input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens } }

struct Log<'a> {
    options: &'a Options<'a>,
    draft: Draft,
    tools: Tools<'a>,
    copied: Copied,
    depth: u8,
    is_hidden: bool,
    model: Option<String>,
    /// Input, cached, cache-write and output tokens so far.
    totals: [u64; 4],
    /// The prompts that have not been rolled back.
    prompts: Vec<Slot>,
    /// Whether events tell what the user typed. Without them it is told from the model's input.
    has_prompt_events: bool,
}

impl<'a> Log<'a> {
    fn new(options: &'a Options) -> Self {
        Self {
            options,
            draft: Draft::new(Agent::new("codex")),
            tools: Tools::new(options),
            copied: Copied::default(),
            depth: 0,
            is_hidden: false,
            model: None,
            totals: [0; 4],
            prompts: Vec::new(),
            has_prompt_events: false,
        }
    }

    fn row(&mut self, row: &Row, payload: &Payload) {
        let stamp = Stamp { id: None, at: row.timestamp.time(), depth: self.depth };
        let is_copy = self.copied.includes(row, payload, stamp.at);
        match (&*row.r#type.text(), &*payload.r#type.text()) {
            ("session_meta" | "", _) if payload.id.is_set() => self.header(payload),
            (_, "token_count") => self.tokens(payload.info, &stamp, is_copy),
            _ if is_copy || self.is_hidden => {}
            ("turn_context", _) => {
                self.model = payload.model.string().or(self.model.take());
                self.move_to(&payload.cwd.text());
            }
            ("compacted", _) => self.add(stamp, steps::summary(summary(&payload.message.text()))),
            ("event_msg", "item_completed") => self.event(&payload.item.parse(), stamp),
            ("event_msg", _) => self.event(payload, stamp),
            (_, "message") => self.message(payload, stamp),
            (_, "reasoning") => {
                let text = [payload.summary.joined(), payload.content.joined()].join("\n");
                self.add(stamp, steps::thinking(&text));
            }
            // A task from another agent. Its text is missing where it was encrypted.
            (_, "agent_message") if self.depth > 0 => {
                let text = payload.content.joined();
                let task = text.split_once("\nPayload:").map_or(&*text, |(_, task)| task);
                self.add(stamp, steps::prompt(task));
            }
            _ => self.tools.item(payload, stamp, &mut self.draft),
        }
    }

    fn add(&mut self, stamp: Stamp, step: Option<Step>) {
        if step.is_some() {
            self.draft.add(stamp, step);
        }
    }

    fn header(&mut self, header: &Payload) {
        let head = &mut self.draft.head;
        if !head.id.is_empty() {
            if head.id != header.id.text() && self.draft.next_slot() == 0 {
                self.copied.begin();
            }
            return;
        }
        head.id = header.id.text().into_owned();
        head.started = header.timestamp.time();

        head.branch = header.git.parse::<Git>().branch.string();
        self.copied = Copied::new(header);
        self.move_to(&header.cwd.text());
        // Codex also runs threads for itself, to vet commands and to write its memories.
        let Source { subagent, internal } = header.source.parse();
        let is_shown =
            subagent.text() == "review" || subagent.parse::<SubAgent>().thread_spawn.is_set();
        self.is_hidden = internal.is_set() || (subagent.is_set() && !is_shown);
        self.depth = subagent.is_set().into();
        self.draft.head.title =
            header.agent_path.string().filter(|_| is_shown).map(draft::sub_agent_title);
    }

    fn move_to(&mut self, folder: &str) {
        if let Some(folder) = paths::folder(None, folder.trim()) {
            self.draft.head.project.get_or_insert_with(|| folder.clone());
            self.tools.cwd = Some(folder);
        }
    }

    fn event(&mut self, event: &Payload, stamp: Stamp) {
        match &*event.r#type.text() {
            "user_message" | "UserMessage" => {
                if !self.has_prompt_events {
                    self.forget_guessed_prompts();
                }
                self.has_prompt_events = true;
                self.prompt(&event.message.or(event.content).joined(), stamp);
            }
            "thread_rolled_back" => {
                let turns = event.num_turns.number().unwrap_or(0);
                let kept = self.prompts.len().saturating_sub(turns);
                if let Some(first) = self.prompts.drain(kept..).next() {
                    self.draft.rewind(first);
                }
            }
            "thread_name_updated" => self.draft.head.title = event.thread_name.string(),
            "error" => self.add(stamp, steps::error(&event.message.text())),
            "task_complete" => {
                self.add(stamp, steps::error(&event.error.parse::<Payload>().message.text()));
            }
            _ => self.tools.event(event, stamp, &mut self.draft),
        }
    }

    /// Drops the unanswered messages that were taken for prompts before the first event came.
    fn forget_guessed_prompts(&mut self) {
        let mut end = self.draft.next_slot();
        while let Some(slot) = self.prompts.pop_if(|slot| *slot + 1 == end) {
            self.draft.steps(slot).clear();
            end = slot;
        }
    }

    fn prompt(&mut self, text: &str, stamp: Stamp) {
        // The editor extension puts its open files above what was typed.
        let typed = text
            .split_once("## My request for Codex:")
            .filter(|_| text.trim_start().starts_with('#'));
        self.prompts
            .push(self.draft.add(stamp, steps::prompt(typed.map_or(text, |(_, typed)| typed))));
    }

    fn message(&mut self, message: &Payload, stamp: Stamp) {
        match &*message.role.text() {
            "assistant" => {
                let text = message.content.joined();
                let text = tags::strip(&text, &["oai-mem-citation"]);
                let plan = tags::inside(text, "proposed_plan");
                let plan = plan.map(|plan| Outcome::new(Status::Done, "").plan(plan, Vec::new()));
                let reply = steps::reply(tags::strip(text, &["proposed_plan"]));
                self.draft.add(stamp, reply.into_iter().chain(plan));
            }
            "user" => {
                let mut typed = Vec::new();
                for text in message.content.texts() {
                    match tags::opening(&text) {
                        Some("user_shell_command") => {
                            self.tools.own_command(&text, &stamp, &mut self.draft)
                        }
                        Some("environment_context") => self.move_to(working_folder(&text)),
                        _ if self.has_prompt_events || is_injected(&text) => {}
                        _ => typed.push(text),
                    }
                }
                if !typed.is_empty() {
                    self.prompt(&typed.join("\n"), stamp);
                }
            }
            _ => {}
        }
    }

    /// The event is repeated whenever rate limits change, so only a new total is a new call.
    fn tokens(&mut self, info: Json, stamp: &Stamp, is_copy: bool) {
        let Info { total_token_usage: total, last_token_usage: last } = info.parse();
        let counts = |tokens: Json| {
            let it: Tokens = tokens.parse();
            [it.input_tokens, it.cached_input_tokens, it.cache_write_input_tokens, it.output_tokens]
                .map(Json::count)
        };
        let before = self.totals;
        if total.is_set() {
            self.totals = counts(total);
        }
        let used = match last.is_set() {
            true => counts(last),
            false => std::array::from_fn(|at| self.totals[at].saturating_sub(before[at])),
        };
        if is_copy || used == [0; 4] || (total.is_set() && self.totals == before) {
            return;
        }
        let [input, cache_read_tokens, cache_write_tokens, output_tokens] = used;
        let input_tokens =
            input.saturating_sub(cache_read_tokens).saturating_sub(cache_write_tokens);
        let usage = Usage {
            input_tokens,
            output_tokens,
            cache_read_tokens,
            cache_write_tokens,
            ..Usage::default()
        };
        let thread = &self.draft.head.id;
        let at = stamp.at.filter(|_| draft::is_global(thread) && total.is_set());
        let id = at.map(|at| format!("{thread}.{}.{}", at.as_millisecond(), self.totals[0]));
        self.draft.head.calls.push(ModelCall {
            id,
            at: stamp.at,
            model: self.model.clone(),
            usage,
        });
    }

    fn finish(mut self, file_name: &str) -> Option<Conversation> {
        self.tools.finish(&mut self.draft);
        if self.draft.head.id.is_empty() {
            // rollout-2025-05-07T17-24-21-<thread>[_<file>]
            let id = file_name.strip_prefix("rollout-").and_then(|rest| rest.get(20..56));
            self.draft.head.id = id.unwrap_or(file_name).to_owned();
        }
        self.draft.finish(self.options)
    }
}

/// Whether Codex wrote this part of a message: it wraps what it adds in a tag like `<a_b>`.
fn is_injected(text: &str) -> bool {
    let is_wrapper = |tag: &str| {
        (tag.contains('_') || matches!(tag, "skill" | "permissions" | "INSTRUCTIONS"))
            && text.contains(&format!("</{tag}"))
    };
    text.starts_with("# AGENTS.md instructions")
        || tags::opening(text)
            .is_some_and(|tag| matches!(tag, "image" | "/image") || is_wrapper(tag))
}

fn working_folder(environment: &str) -> &str {
    let oldest = || environment.split_once("Current working directory:")?.1.lines().next();
    tags::inside(environment, "cwd")
        .filter(|cwd| !cwd.contains('\n'))
        .or_else(oldest)
        .unwrap_or_default()
}

/// A summary without the paragraph that introduces it to the model.
fn summary(text: &str) -> &str {
    let introduced = text.split_once('\n').filter(|_| text.starts_with("Another language model"));
    introduced.map_or(text, |(_, summary)| summary)
}
