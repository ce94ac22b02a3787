//! Reads a thread one row at a time.

use jiff::Timestamp;
use trajectory_format::builder::{self, Builder, Meta, Slot};
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Agent, Body, Error, Link, Options, Origin, Reading, Step};

use super::copied::Copied;
use super::messages;
use super::rows::{Payload, Row, is_left_out};
use super::tools::Tools;
use super::usage::Requests;
use crate::logs::json::{Json, record};
use crate::logs::{self, steps, tags};

record! { struct Git { branch, repository_url } }
record! { struct Launcher { subagent, internal } }
record! { struct SubAgent { thread_spawn } }
record! { struct Base { end_ordinal_exclusive } }
record! { struct Goal { objective } }

pub struct Log<'a> {
    options: &'a Options<'a>,
    /// The thread that the file is named after, for a log without a header.
    named_thread: &'a str,
    builder: Builder,
    tools: Tools<'a>,
    requests: Requests,
    copied: Copied,
    depth: u8,
    is_hidden: bool,
    /// Who sends the prompts: a program, if one started the thread.
    sender: Origin,
    /// The prompts that have not been rolled back.
    prompts: Vec<Slot>,
    /// Whether events tell what the user typed. Without them it is told from the model's input.
    has_prompt_events: bool,
    /// The number of each row that has filled a slot and stands, with that slot.
    ordinals: Vec<(u64, Slot)>,
    /// The objective of the thread's goal, and the prompt that was made of it.
    goal: (String, Option<Slot>),
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = serde_json::from_str(json)?;
        let first_slot = self.builder.next_slot();
        match &row.payload {
            Some(payload) => self.take(&row, payload),
            None => self.take(&row, &serde_json::from_str(json)?),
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
            options,
            named_thread,
            builder: Builder::new(agent).naming_every_step(),
            tools: Tools::new(options),
            requests: Requests::default(),
            copied: Copied::default(),
            depth: 0,
            is_hidden: false,
            sender: Origin::Typed,
            prompts: Vec::new(),
            has_prompt_events: false,
            ordinals: Vec::new(),
            goal: Default::default(),
        }
    }

    /// The time of the last row that a fork has copied.
    pub fn copied_until(&self) -> Option<Timestamp> {
        self.copied.until
    }

    fn take(&mut self, row: &Row, payload: &Payload) {
        let at = row.timestamp.time();
        self.builder.tally.row(at);
        let is_copy = self.copied.includes(row, payload, at);
        let meta =
            Meta { at, folder: self.tools.cwd.clone(), depth: self.depth, ..Meta::default() };
        // A sub-agent is kept with its parent, so it needs no copy of the parent's turns.
        let is_kept = !(self.is_hidden || (is_copy && self.depth > 0));
        let call = match (&*row.r#type.text(), &*payload.r#type.text()) {
            ("session_meta" | "", _) if payload.id.is_set() => return self.header(payload),
            ("token_usage_record", _) => self.requests.record(payload, at),
            (_, "token_count") => {
                let original = self.builder.head.forked_from.as_ref().filter(|_| is_copy);
                let thread = original.map_or(&self.builder.head.id, |link| &link.id);
                self.requests.event(payload.info, thread, at)
            }
            _ if !is_kept => None,
            ("compacted", _) => {
                self.summary(&payload.message.text(), meta);
                self.requests.compacted()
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
                self.requests.model = payload.model.string().or(self.requests.model.take());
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
            (_, "agent_message") if self.depth > 0 => {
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
        let is_empty = self.builder.next_slot() == 0;
        let head = &mut self.builder.head;
        let link = |id: Json| id.string().map(|id| Link { agent: head.agent.clone(), id });
        if head.id == header.id.text() {
            return self.rewind_to(header.history_base.parse());
        }
        if !head.id.is_empty() {
            if is_empty {
                self.copied.begin();
                head.forked_from = head.forked_from.take().or(link(header.id));
            }
            return;
        }
        // Codex also runs threads for itself, to vet commands and to write its memories.
        let Launcher { subagent, internal } = header.source.parse();
        let spawn = subagent.parse::<SubAgent>().thread_spawn;
        let is_shown = subagent.text() == "review" || spawn.is_set();
        self.is_hidden = internal.is_set() || (subagent.is_set() && !is_shown);
        self.depth = subagent.is_set().into();
        let originator = header.originator.text();
        if matches!(&*header.source.text(), "exec" | "mcp") || originator.starts_with("codex_sdk") {
            self.sender = Origin::Program;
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
        self.copied = Copied::new(header);
        self.move_to(&header.cwd.text());
    }

    /// A later file of the thread carries on from a row of the files before it.
    fn rewind_to(&mut self, base: Base) {
        let Some(end) = base.end_ordinal_exclusive.number::<u64>() else { return };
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
            self.tools.cwd = Some(folder);
        }
    }

    fn event(&mut self, event: &Payload, meta: Meta) {
        match &*event.r#type.text() {
            kind @ ("user_message" | "UserMessage") => {
                let message = event.message.or(event.content);
                if !message.is_set() {
                    return self.builder.tally.incomplete(kind, "message");
                }
                if !self.has_prompt_events {
                    self.forget_guessed_prompts();
                }
                self.has_prompt_events = true;
                self.prompt(&message.joined(), meta);
            }
            "thread_rolled_back" => {
                let turns = event.num_turns.number().unwrap_or(0);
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
        if let Some(slot) = self.goal.1.take().filter(|_| text.contains(&self.goal.0)) {
            self.builder.set(slot, Vec::new());
        }
        self.prompts.push(self.builder.add(meta, messages::prompt(text, self.sender)));
    }

    /// A goal that the user sets starts turns that have no prompt. Its progress repeats the event.
    fn goal(&mut self, objective: &str, meta: Meta) {
        if objective != self.goal.0 {
            let step = steps::prompt_from(self.sender, objective).filter(|_| !self.tools.is_busy);
            self.goal = (objective.to_owned(), self.add(meta, step));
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
                        _ if self.has_prompt_events || messages::is_injected(&text) => {}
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

    pub fn finish(mut self) -> Result<Reading, Error> {
        self.tools.finish(&mut self.builder);
        let head = &mut self.builder.head;
        if head.id.is_empty() {
            self.named_thread.clone_into(&mut head.id);
        }
        if self.depth > 0 {
            head.forked_from = None;
        }
        self.builder.finish(self.options)
    }
}
