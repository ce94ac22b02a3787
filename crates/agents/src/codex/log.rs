//! Reads a thread one row at a time.

use std::mem;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use trajectory_format::builder::{self, Builder, Meta, References, Slot};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Agent, Body, Link, Options, Origin, Step};

use super::copied::Copied;
use super::messages;
use super::rows::{Payload, Row, is_left_out};
use super::tools::{self, Tools};
use super::usage::Requests;
use crate::logs::json::{Json, record};
use crate::logs::pieces::Resumable;
use crate::logs::{self, steps, tags};

record! { struct Git { branch, repository_url } }
record! { struct Launcher { subagent, internal } }
record! { struct SubAgent { thread_spawn } }
record! { struct Base { end_ordinal_exclusive } }
record! { struct Goal { objective } }

/// The name that a piece gives while the prompt that was made of a goal may still be repeated.
const GOAL: &str = "goal";

pub struct Log<'a> {
    /// The thread that the file is named after, for a log without a header.
    named_thread: &'a str,
    builder: Builder,
    tools: Tools<'a>,
    thread: Thread,
    /// The prompts of this piece that have not been rolled back.
    prompts: Vec<Slot>,
    /// The number of each row that has filled a slot and stands, with that slot.
    ordinals: Vec<(u64, Slot)>,
    /// The prompt that was made of the goal.
    goal_prompt: Option<Slot>,
}

/// What the rows say of the whole thread.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Thread {
    requests: Requests,
    copied: Copied,
    depth: u8,
    is_hidden: bool,
    /// Who sends the prompts: a program, if one started the thread.
    sender: Origin,
    /// Whether events tell what the user typed. Without them it is told from the model's input.
    has_prompt_events: bool,
    /// The objective of the thread's goal.
    goal: String,
    /// Whether the goal's prompt lies in an earlier piece.
    has_earlier_goal: bool,
    /// How many prompts of earlier pieces have not been rolled back.
    earlier_prompts: usize,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        let first_slot = self.builder.next_slot();
        match &row.payload {
            Some(payload) => self.take(&row, payload),
            None => self.take(&row, &from_str(json)?),
        }
        if let Some(ordinal) =
            row.ordinal.number().filter(|_| self.builder.next_slot() > first_slot)
        {
            self.ordinals.push((ordinal, first_slot));
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Log<'a> {
    pub fn new(agent: Agent, named_thread: &'a str, options: &'a Options) -> Self {
        Self {
            named_thread,
            builder: Builder::new(agent).naming_every_step(),
            tools: Tools::new(options),
            thread: Thread::default(),
            prompts: Vec::new(),
            ordinals: Vec::new(),
            goal_prompt: None,
        }
    }

    /// The time of the last row that a fork has copied.
    pub fn copied_until(&self) -> Option<Timestamp> {
        self.thread.copied.until
    }

    fn take(&mut self, row: &Row, payload: &Payload) {
        let at = row.timestamp.time();
        self.builder.tally.row(at);
        let is_copy = self.thread.copied.includes(row, payload, at);
        let meta = Meta {
            at,
            folder: self.tools.state.cwd.clone(),
            depth: self.thread.depth,
            ..Meta::default()
        };
        // A sub-agent is kept with its parent, so it needs no copy of the parent's turns.
        let is_kept = !(self.thread.is_hidden || (is_copy && self.thread.depth > 0));
        let call = match (&*row.r#type.text(), &*payload.r#type.text()) {
            ("session_meta" | "", _) if payload.id.is_set() => return self.header(payload),
            ("token_usage_record", _) => self.thread.requests.record(payload, at),
            (_, "token_count") => {
                let original = self.builder.head.forked_from.as_ref().filter(|_| is_copy);
                let thread = original.map_or(&self.builder.head.id, |link| &link.id);
                self.thread.requests.event(payload.info, thread, at)
            }
            _ if !is_kept => None,
            ("compacted", _) => {
                self.summary(&payload.message.text(), meta);
                self.thread.requests.compacted()
            }
            _ => return self.content(row, payload, meta),
        };
        if is_kept {
            self.builder.head.calls.extend(call);
        }
    }

    fn content(&mut self, row: &Row, payload: &Payload, meta: Meta) {
        match (&*row.r#type.text(), &*payload.r#type.text()) {
            ("", _) if row.record_type.is_set() => {}
            ("", _) => self.builder.tally.incomplete("row", "type"),
            ("session_meta", _) => self.builder.tally.incomplete("session_meta", "id"),
            (kind @ ("event_msg" | "response_item"), inner)
                if inner.is_empty() || inner == kind =>
            {
                self.builder.tally.incomplete(kind, "payload");
            }
            ("turn_context", _) => {
                self.thread.requests.model =
                    payload.model.string().or(self.thread.requests.model.take());
                self.move_to(&payload.cwd.text());
            }
            ("event_msg", "item_completed") => self.event(&payload.item.parse(), meta),
            ("event_msg", _) => self.event(payload, meta),
            (_, "message") => self.message(payload, meta),
            (_, "reasoning") => {
                let text = [payload.summary.joined(), payload.content.joined()].join("\n");
                self.add(meta, steps::thinking(&text));
            }
            // A task from another agent. Its text is missing where it was encrypted.
            (_, "agent_message") if self.thread.depth > 0 => {
                let text = payload.content.joined();
                let task = text.split_once("\nPayload:").map_or(&*text, |(_, task)| task);
                self.add(meta, steps::prompt(task));
            }
            (outer, inner) => {
                let kind = if outer == "response_item" { inner } else { outer };
                if !self.tools.item(payload, meta, &mut self.builder) && !is_left_out(kind) {
                    self.builder.tally.unknown(kind);
                }
            }
        }
    }

    fn add(&mut self, meta: Meta, step: Option<Step>) -> Option<Slot> {
        step.map(|step| self.builder.add(meta, [step]))
    }

    fn header(&mut self, header: &Payload) {
        let is_empty = self.builder.all_slots() == 0;
        let head = &mut self.builder.head;
        let link = |id: Json| id.string().map(|id| Link { agent: head.agent.clone(), id });
        if head.id == header.id.text() {
            return self.rewind_to(header.history_base.parse());
        }
        if !head.id.is_empty() {
            if is_empty {
                self.thread.copied.begin();
                head.forked_from = head.forked_from.take().or(link(header.id));
            }
            return;
        }
        // Codex also runs threads for itself, to vet commands and to write its memories.
        let Launcher { subagent, internal } = header.source.parse();
        let spawn = subagent.parse::<SubAgent>().thread_spawn;
        let is_shown = subagent.text() == "review" || spawn.is_set();
        self.thread.is_hidden = internal.is_set() || (subagent.is_set() && !is_shown);
        self.thread.depth = subagent.is_set().into();
        let originator = header.originator.text();
        if matches!(&*header.source.text(), "exec" | "mcp") || originator.starts_with("codex_sdk") {
            self.thread.sender = Origin::Program;
        }

        head.forked_from = link(header.forked_from_id);
        if is_shown {
            let parent = header.parent_thread_id.or(spawn.parse::<Payload>().parent_thread_id);
            head.parent = link(parent.or(header.forked_from_id));
            head.title = header.agent_path.string().map(|path| builder::sub_agent_title(&path));
        }
        let Git { branch, repository_url } = header.git.parse();
        (head.branch, head.remote) = (branch.string(), repository_url.string());
        head.folders =
            header.runtime_workspace_roots.texts().map(|root| logs::resolve(None, &root)).collect();
        (head.id, head.started) = (header.id.text().into_owned(), header.timestamp.time());
        self.thread.copied = Copied::new(header);
        self.move_to(&header.cwd.text());
    }

    /// A later file of the thread carries on from a row of the files before it.
    fn rewind_to(&mut self, base: Base) {
        let Some(end) = base.end_ordinal_exclusive.number::<u64>() else { return };
        self.builder.references.ask(References::START);
        let mut first = self.builder.next_slot();
        while let Some((_, slot)) = self.ordinals.pop_if(|(ordinal, _)| *ordinal >= end) {
            first = slot;
        }
        self.prompts.retain(|slot| *slot < first);
        self.builder.rewind(first);
    }

    fn move_to(&mut self, folder: &str) {
        if let Some(folder) = logs::folder(None, folder.trim()) {
            self.builder.head.project.get_or_insert_with(|| folder.clone());
            self.tools.state.cwd = Some(folder);
        }
    }

    fn event(&mut self, event: &Payload, meta: Meta) {
        match &*event.r#type.text() {
            kind @ ("user_message" | "UserMessage") => {
                let message = event.message.or(event.content);
                if !message.is_set() {
                    return self.builder.tally.incomplete(kind, "message");
                }
                if !self.thread.has_prompt_events {
                    self.forget_guessed_prompts();
                }
                self.thread.has_prompt_events = true;
                self.prompt(&message.joined(), meta);
            }
            "thread_rolled_back" => {
                let turns = event.num_turns.number().unwrap_or(0);
                let number =
                    (self.thread.earlier_prompts + self.prompts.len()).saturating_sub(turns);
                self.builder.references.ask(format_args!("prompt {number}"));
                let kept = self.prompts.len().saturating_sub(turns);
                if let Some(first) = self.prompts.drain(kept..).next() {
                    self.builder.rewind(first);
                }
            }
            "thread_goal_updated" => self.goal(&event.goal.parse::<Goal>().objective.text(), meta),
            "thread_name_updated" => self.builder.head.title = event.thread_name.string(),
            "error" => drop(self.add(meta, steps::error(&event.message.text()))),
            "task_complete" | "turn_complete" => {
                self.add(meta, steps::error(&event.error.parse::<Payload>().message.text()));
            }
            kind => {
                if !self.tools.event(event, meta, &mut self.builder) && !is_left_out(kind) {
                    self.builder.tally.unknown(kind);
                }
            }
        }
    }

    /// Drops the unanswered messages that were taken for prompts before the first event came.
    fn forget_guessed_prompts(&mut self) {
        let mut end = self.builder.next_slot();
        while let Some(slot) = self.prompts.pop_if(|slot| *slot + 1 == end) {
            self.builder.set(slot, Vec::new());
            end = slot;
        }
    }

    fn prompt(&mut self, text: &str, meta: Meta) {
        // An app logs `/goal …` as a message too.
        if mem::take(&mut self.thread.has_earlier_goal) && text.contains(&self.thread.goal) {
            self.builder.references.ask(GOAL);
        }
        if let Some(slot) = self.goal_prompt.take().filter(|_| text.contains(&self.thread.goal)) {
            self.builder.set(slot, Vec::new());
        }
        self.prompts.push(self.builder.add(meta, messages::prompt(text, self.thread.sender)));
    }

    /// A goal that the user sets starts turns that have no prompt. Its progress repeats the event.
    fn goal(&mut self, objective: &str, meta: Meta) {
        if objective != self.thread.goal {
            let step = steps::prompt_from(self.thread.sender, objective)
                .filter(|_| !self.tools.state.is_busy);
            self.goal_prompt = self.add(meta, step);
            (self.thread.goal, self.thread.has_earlier_goal) = (objective.to_owned(), false);
        }
    }

    fn message(&mut self, message: &Payload, meta: Meta) {
        match &*message.role.text() {
            "" => self.builder.tally.incomplete("message", "role"),
            _ if !message.content.is_present() => {
                self.builder.tally.incomplete("message", "content")
            }
            "assistant" => {
                let text = message.content.joined();
                let (mut steps, url) = messages::reply(&text);
                steps.extend(url.and_then(|url| self.tools.pull_request(url)));
                self.builder.add(meta, steps);
            }
            "user" => {
                let mut typed = Vec::new();
                for text in message.content.texts() {
                    match tags::opening(&text) {
                        Some("user_shell_command") => {
                            self.tools.own_command(&text, &meta, &mut self.builder)
                        }
                        Some("environment_context") => {
                            self.move_to(messages::working_folder(&text))
                        }
                        _ if self.thread.has_prompt_events || messages::is_injected(&text) => {}
                        _ => typed.push(text),
                    }
                }
                if !typed.is_empty() {
                    self.prompt(&typed.join("\n"), meta);
                }
            }
            "developer" | "system" => {}
            role => self.builder.tally.unknown(&format!("message of {role}")),
        }
    }

    /// The model writes a summary as a reply, and the row of the compaction repeats it.
    fn summary(&mut self, message: &str, meta: Meta) {
        let mut summary = messages::summary(message).to_owned();
        if let Some(last) = self.builder.next_slot().checked_sub(1).filter(|_| !message.is_empty())
            && let [Step { body: Body::Reply { text }, .. }] = self.builder.steps(last)
            && (summary.is_empty() || summary.trim() == text)
        {
            summary = text.clone();
            self.builder.set(last, Vec::new());
        }
        self.add(meta, steps::summary(&summary));
    }
}

impl Resumable for Log<'_> {
    type State = (Thread, tools::State);

    fn is_at_rest(&mut self) -> bool {
        let Some(last) = self.builder.next_slot().checked_sub(1) else { return false };
        // A later row may show that the last step was a summary, or no prompt.
        let may_be_dropped =
            matches!(self.builder.steps(last), [Step { body: Body::Reply { .. }, .. }])
                || (!self.thread.has_prompt_events && self.prompts.last() == Some(&last));
        let head = &self.builder.head;
        !(may_be_dropped || self.tools.is_waiting() || self.thread.copied.is_copying)
            && head.project.is_some()
            && !head.id.is_empty()
    }

    fn suspend(&mut self) -> Self::State {
        let mut thread = self.thread.clone();
        thread.earlier_prompts += self.prompts.len();
        for number in self.thread.earlier_prompts..thread.earlier_prompts {
            self.builder.references.give(format_args!("prompt {number}"));
        }
        if self.goal_prompt.is_some() {
            self.builder.references.give(GOAL);
            thread.has_earlier_goal = true;
        }
        (thread, self.tools.suspend(&mut self.builder))
    }

    fn resume(&mut self, (thread, tools): Self::State) {
        self.thread = thread;
        self.tools.resume(tools);
    }

    fn into_builder(mut self) -> Builder {
        self.tools.finish(&mut self.builder);
        let head = &mut self.builder.head;
        if head.id.is_empty() {
            self.named_thread.clone_into(&mut head.id);
        }
        if self.thread.depth > 0 {
            head.forked_from = None;
        }
        self.builder
    }
}
