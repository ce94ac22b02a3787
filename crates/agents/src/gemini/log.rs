//! Reads a chat one row at a time.

use std::collections::HashMap;
use std::hash::BuildHasher;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use trajectory_format::builder::{self, Builder, Meta, References, Slot};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Agent, Body, Link, ModelCall, Options, Status, Step, Usage};

use super::project::{CHATS, Project};
use super::tools::{Call, INJECTED};
use crate::logs::json::{Json, record};
use crate::logs::pieces::Resumable;
use crate::logs::steps::{self, CallResult};
use crate::logs::tags;

/// Gemini CLI puts these words in the model's mouth after a summary.
const AFTER_SUMMARY: &str = "Got it. Thanks for the additional context!";

record! {
    /// A header, a message or a change.
    #[serde(rename_all = "camelCase")]
    struct Row {
        session_id, project_hash, start_time, last_updated, summary, kind, directories, messages,
        id, r#type, timestamp, content, display_content, thoughts, tool_calls, tokens, model,
        #[serde(rename = "$set")] set,
        #[serde(rename = "$patch")] patch,
        #[serde(rename = "$rewindTo")] rewind_to,
    }
}
record! { struct Thought { subject, description } }
record! { struct Tokens { input, output, cached, thoughts, tool } }

pub struct Log<'a> {
    path: &'a Utf8Path,
    options: &'a Options<'a>,
    builder: Builder,
    project: Project,
    is_sub_agent: bool,
    messages: HashMap<String, Slot>,
    /// The calls of each message, by their place in it.
    calls: HashMap<(Slot, usize), Slot>,
    /// The latest message that has said each text, by its hash.
    said: HashMap<u64, Slot>,
    /// Whether the messages that a summary has spared are being written again, under new ids.
    is_rewriting: bool,
    /// Whether the last message was the user's, so that the one before has had its last change.
    is_between_messages: bool,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    /// As the header gives it.
    id: String,
    root: Option<String>,
    is_sub_agent: bool,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        if row.r#type.is_set() || row.id.is_set() {
            self.message(&row, false);
            return Ok(());
        }
        self.builder.tally.row(None);
        if let Some(slot) = self.slot_of(row.rewind_to) {
            self.builder.rewind(slot);
        } else if row.set.is_set() {
            self.header(&row.set.parse(), true);
        } else if row.patch.is_set() {
            // It drops or shortens messages for the model. What the user saw of them stays.
            self.is_rewriting = false;
        } else if let Some(operation) =
            json.strip_prefix("{\"$").filter(|_| !row.rewind_to.is_set())
        {
            self.builder
                .tally
                .unknown(&format!("${}", operation.split('"').next().unwrap_or_default()));
        } else {
            self.header(&row, false);
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Log<'a> {
    pub fn new(agent: Agent, path: &'a Utf8Path, options: &'a Options) -> Self {
        Self {
            path,
            options,
            builder: Builder::new(agent).naming_every_step(),
            project: Project::of(path),
            is_sub_agent: false,
            messages: HashMap::new(),
            calls: HashMap::new(),
            said: HashMap::new(),
            is_rewriting: false,
            is_between_messages: false,
        }
    }

    fn slot_of(&mut self, message: Json) -> Option<Slot> {
        let id = message.string()?;
        self.builder.references.ask(&id);
        self.messages.get(&id).copied()
    }

    fn name_slot(&mut self, message: Option<String>, slot: Slot) {
        if let Some(id) = message {
            self.builder.references.give(&id);
            self.messages.insert(id, slot);
        }
    }

    fn header(&mut self, header: &Row, is_change: bool) {
        if header.messages.is_set() || header.kind.is_set() {
            self.builder.references.ask(References::START);
        }
        let head = &mut self.builder.head;
        if let Some(id) = header.session_id.string() {
            head.id = id;
        }
        head.title = header.summary.string().or(head.title.take());
        head.started = head.started.or(header.start_time.time());
        head.updated = header.last_updated.time().max(head.updated);
        head.folders.extend(header.directories.texts().map(String::from));
        if let Some(hash) = header.project_hash.string() {
            self.project.learn_hash(hash);
        }
        self.is_sub_agent |= header.kind.text() == "subagent";
        for message in header.messages.items() {
            self.message(&message.parse(), is_change);
        }
    }

    /// `is_history` is set for the list that replaces all messages after they were compressed or
    /// masked. It holds worse copies, some under new ids, so only what is new in it is taken.
    fn message(&mut self, message: &Row, is_history: bool) {
        let meta =
            Meta { id: message.id.string(), at: message.timestamp.time(), ..Meta::default() };
        let kind = message.r#type.text();
        self.builder.tally.row(meta.at);
        match &*kind {
            "" => return self.builder.tally.incomplete("message", "type"),
            "user" | "gemini" if !message.content.is_present() && !message.tool_calls.is_set() => {
                return self.builder.tally.incomplete(&kind, "content");
            }
            "user" | "gemini" | "error" => {}
            "info" | "warning" => return,
            _ => return self.builder.tally.unknown(&kind),
        }
        let known = self.slot_of(message.id);
        self.is_between_messages = kind == "user";
        if is_history && known.is_some() {
            return;
        }
        let texts: Vec<_> = message.content.texts().collect();
        let own_texts = texts.iter().map(|text| tags::strip(text, INJECTED).trim());
        let hashes: Vec<_> = own_texts
            .filter(|text| !text.is_empty())
            .map(|text| self.said.hasher().hash_one(text))
            .collect();
        let is_repeat = hashes.iter().all(|hash| self.said.contains_key(hash));
        self.is_rewriting &= is_repeat && !message.tokens.is_set();
        if self.is_rewriting {
            if let Some(hash) = hashes.first() {
                self.name_slot(meta.id, self.said[hash]);
            }
            return;
        }

        let slot = known.unwrap_or_else(|| self.builder.add(meta.clone(), []));
        self.name_slot(meta.id.clone(), slot);
        self.said.extend(hashes.into_iter().map(|hash| (hash, slot)));
        let content = texts.concat();
        if kind == "gemini" && content == AFTER_SUMMARY {
            return self.end_summary(slot);
        }
        if !(is_repeat && is_history) {
            let typed = message.display_content.texts().reduce(|all, text| all + text);
            let text = typed.as_deref().unwrap_or(&content);
            let steps = match &*kind {
                "user" => Vec::from_iter(self.user(text)),
                "gemini" => answer(message.thoughts, text),
                _ => Vec::from_iter(steps::error(text)),
            };
            if self.builder.head.opening.is_none() && !steps.is_empty() {
                self.builder.head.opening = builder::opening(meta.id.as_deref(), meta.at);
            }
            self.builder.set(slot, steps);
        }
        for (place, call) in message.tool_calls.items().into_iter().enumerate() {
            self.call(&call.parse(), (slot, place), &meta);
        }
        if message.tokens.is_set() {
            self.count(message, slot, meta);
        }
    }

    /// The message before this slot was a summary, even if the model left out its tag.
    fn end_summary(&mut self, slot: Slot) {
        self.builder.references.ask(References::START);
        self.is_rewriting = true;
        if let Some(before) = slot.checked_sub(1)
            && let [Step { body: Body::Prompt { text }, .. }] = self.builder.steps(before)
        {
            let summary = Vec::from_iter(steps::summary(text));
            self.builder.set(before, summary);
        }
    }

    fn user(&mut self, text: &str) -> Option<Step> {
        if tags::opening(text) == Some("session_context") {
            self.builder.head.folders.extend(self.project.learn_from_context(text));
        }
        if matches!(tags::opening(text), Some("state_snapshot" | "scratchpad"))
            && let Some(snapshot) = tags::inside(text, "state_snapshot")
        {
            return steps::summary(snapshot);
        }
        if let Some(rest) = text.strip_prefix("I ran the following shell command:\n```sh\n")
            && let Some((command, output)) =
                rest.split_once("\n```\n\nThis produced the following result:\n```\n")
        {
            let output = output.strip_suffix("\n```").unwrap_or(output);
            let result = match output
                .strip_prefix("Command exited with code ")
                .and_then(|rest| rest.split_once('.'))
            {
                Some((code, output)) => CallResult::exited(code.parse().ok(), output.trim_start()),
                None => CallResult::exited(None, output),
            };
            return Some(steps::by_user(result.command(command, self.project.root.clone())));
        }
        let text = tags::strip(text, INJECTED);
        let typed =
            text.split_once("--- Content from referenced ").map_or(text, |(typed, _)| typed);
        let is_nudge = matches!(typed, "Please continue." | "System: Please continue.")
            || typed.starts_with("System: Potential loop detected.");
        steps::prompt(typed).filter(|_| !is_nudge)
    }

    fn call(&mut self, call: &Call, place: (Slot, usize), meta: &Meta) {
        let meta =
            Meta { id: call.id.string(), at: call.timestamp.time().or(meta.at), ..Meta::default() };
        self.builder.tally.row(meta.at);
        let slot = *self.calls.entry(place).or_insert_with(|| self.builder.add(meta, []));
        let steps = self.builder.steps(slot);
        // Once a call has ended, a later copy can only have had its output masked.
        if steps.is_empty() || call.is_question() || steps[0].status == Status::Running {
            self.builder.set(slot, call.steps(&mut self.project, self.options));
        }
    }

    fn count(&mut self, message: &Row, slot: Slot, meta: Meta) {
        let Tokens { input, output, cached, thoughts, tool } = message.tokens.parse();
        let usage = Usage {
            input_tokens: input.count().saturating_sub(cached.count()).saturating_add(tool.count()),
            output_tokens: output.count().saturating_add(thoughts.count()),
            cache_read_tokens: cached.count(),
            ..Usage::default()
        };
        let id = meta.id.filter(|id| builder::is_global(id));
        let call = ModelCall { id, at: meta.at, model: message.model.string(), usage };
        self.builder.count(slot.to_string(), call);
    }
}

impl Resumable for Log<'_> {
    type State = State;

    fn is_at_rest(&mut self) -> bool {
        self.is_between_messages && !self.is_rewriting && self.project.root.is_some()
    }

    fn suspend(&mut self) -> State {
        let (id, root) = (self.builder.head.id.clone(), self.project.root.clone());
        State { id, root, is_sub_agent: self.is_sub_agent }
    }

    fn resume(&mut self, state: State) {
        // The file that names the root has changed, and with it the paths of earlier steps.
        if self.project.root.is_some() && self.project.root != state.root {
            self.builder.references.ask(References::START);
        }
        (self.builder.head.id, self.project.root) = (state.id, state.root);
        self.is_sub_agent = state.is_sub_agent;
    }

    fn into_builder(mut self) -> Builder {
        self.project.learn_from_registry();
        let head = &mut self.builder.head;
        head.project.clone_from(&self.project.root);
        head.project_hash = self.project.hash.clone().filter(|_| head.project.is_none());
        if head.id.is_empty() {
            head.id = self.path.file_stem().unwrap_or_default().to_owned();
        }
        let mut folders = self.path.iter().rev().skip(1);
        let session = folders.next().filter(|_| folders.next() == Some(CHATS));
        if let Some(session) = session {
            // A sub-agent's id is unique only within its session.
            head.id = format!("{}-of-{session}", head.id);
            head.parent = Some(Link { agent: head.agent.clone(), id: session.to_owned() });
        }
        let depth = (self.is_sub_agent || session.is_some()).into();
        // The summary of a sub-agent is its result. Its task makes a better title.
        head.title.take_if(|_| depth > 0);
        for slot in 0..self.builder.next_slot() {
            self.builder.meta(slot).depth = depth;
            self.builder
                .steps(slot)
                .iter_mut()
                .for_each(|step| self.project.anchor(&mut step.body));
        }
        self.builder
    }
}

fn answer(thoughts: Json, text: &str) -> Vec<Step> {
    let thoughts = thoughts.items().into_iter().map(|thought| {
        let Thought { subject, description } = thought.parse();
        [subject.text(), description.text()].join("\n")
    });
    let thinking = steps::thinking(&Vec::from_iter(thoughts).join("\n\n"));
    thinking.into_iter().chain(steps::reply(text)).collect()
}
