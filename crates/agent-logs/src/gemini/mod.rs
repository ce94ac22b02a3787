//! Gemini CLI: a header, then each message again whenever it has changed.
//!
//! Older versions keep the same header and messages in one JSON document.

mod document;
mod project;
mod tools;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::hash::BuildHasher;
use std::io;

use camino::Utf8Path;
use trajectory_format::{Agent, Conversation, ModelCall, Options, Status, Step, Usage};

use self::project::Project;
use self::tools::Call;
use crate::draft::{self, Draft, Slot, Stamp};
use crate::json::{self, Json, record};
use crate::steps::{self, Outcome};
use crate::{Reader, tags};

pub const READER: Reader = Reader {
    agent: Agent::new("gemini"),
    version: 1,
    // project/chats/session
    depth: 3,
    variable: "GEMINI_CLI_HOME",
    defaults: &[&[]],
    folders: &[&[".gemini", "tmp"]],
    is_log: |folders, name| {
        folders.get(1) == Some(&CHATS) && (name.ends_with(".jsonl") || name.ends_with(".json"))
    },
    read,
    resume: &["gemini", "--resume"],
};

const CHATS: &str = "chats";
/// Elements that Gemini CLI or a hook adds to a message.
const INJECTED: &[&str] = &["session_context", "hook_context", "system_note"];

fn read(path: &Utf8Path, options: &Options) -> io::Result<Option<Conversation>> {
    let file = File::open(path)?;
    let mut log = Log::new(path, options);
    let visit = |row: &str| serde_json::from_str(row).map(|row| log.row(&row));
    match path.extension() {
        Some(ending) if ending.eq_ignore_ascii_case("json") => document::for_each_row(file, visit)?,
        _ => json::for_each_row(file, visit)?,
    }
    Ok(log.finish(path))
}

record! {
    /// A header, a message or a change.
    #[serde(rename_all = "camelCase")]
    struct Row {
        session_id, project_hash, start_time, last_updated, summary, kind, messages,
        id, r#type, timestamp, content, display_content, thoughts, tool_calls, tokens, model,
        #[serde(rename = "$set")] set,
        #[serde(rename = "$rewindTo")] rewind_to,
    }
}
record! { struct Thought { subject, description } }
record! { struct Tokens { input, output, cached, thoughts, tool } }

struct Log<'a> {
    options: &'a Options<'a>,
    draft: Draft,
    project: Project,
    is_sub_agent: bool,
    messages: HashMap<String, Slot>,
    /// The calls of each message, by their place in it.
    calls: HashMap<(Slot, usize), Slot>,
    /// Hashes of what has been said.
    said: HashSet<u64>,
}

impl<'a> Log<'a> {
    fn new(path: &Utf8Path, options: &'a Options) -> Self {
        Self {
            options,
            draft: Draft::new(Agent::new("gemini")),
            project: Project::of(path),
            is_sub_agent: false,
            messages: HashMap::new(),
            calls: HashMap::new(),
            said: HashSet::new(),
        }
    }

    fn row(&mut self, row: &Row) {
        if let Some(&slot) = self.messages.get(&*row.rewind_to.text()) {
            self.draft.rewind(slot);
        } else if row.r#type.is_set() {
            self.message(row, false);
        } else if row.set.is_set() {
            self.header(&row.set.parse(), true);
        } else {
            self.header(row, false);
        }
    }

    fn header(&mut self, header: &Row, is_change: bool) {
        let head = &mut self.draft.head;
        if let Some(id) = header.session_id.string() {
            head.id = id;
        }
        head.title = header.summary.string().or(head.title.take());
        head.started = head.started.or(header.start_time.time());
        head.updated = header.last_updated.time().or(head.updated);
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
        let stamp = Stamp { id: message.id.string(), at: message.timestamp.time(), depth: 0 };
        let known = self.messages.get(&*message.id.text()).copied();
        if is_history && known.is_some() {
            return;
        }
        let slot = known.unwrap_or_else(|| self.draft.add(stamp.clone(), []));
        self.messages.extend(stamp.id.clone().map(|id| (id, slot)));
        let content: String = message.content.texts().collect();
        let is_new = self.said.insert(self.said.hasher().hash_one(content.trim()));
        if is_new || !is_history {
            let typed = message.display_content.texts().reduce(|all, text| all + text);
            let text = typed.as_deref().unwrap_or(&content);
            let steps = match &*message.r#type.text() {
                "user" => Vec::from_iter(self.user(text)),
                "gemini" => answer(message.thoughts, text),
                "error" => Vec::from_iter(steps::error(text)),
                _ => Vec::new(),
            };
            if self.draft.head.aliases.is_empty() && !steps.is_empty() {
                self.draft.head.aliases.extend(stamp.alias());
            }
            *self.draft.steps(slot) = steps;
        }
        for (place, call) in message.tool_calls.items().into_iter().enumerate() {
            self.call(&call.parse(), (slot, place), &stamp);
        }
        if message.tokens.is_set() {
            self.count(message, slot, stamp);
        }
    }

    fn user(&mut self, text: &str) -> Option<Step> {
        if tags::opening(text) == Some("session_context") {
            self.project.learn_from_context(text);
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
            let outcome =
                Outcome::new(Status::Done, output.strip_suffix("\n```").unwrap_or(output));
            return Some(steps::by_user(outcome.command(command, self.project.root.clone())));
        }
        let text = tags::strip(text, INJECTED);
        let typed =
            text.split_once("--- Content from referenced ").map_or(text, |(typed, _)| typed);
        let is_nudge = matches!(typed, "Please continue." | "System: Please continue.")
            || typed.starts_with("System: Potential loop detected.");
        steps::prompt(typed).filter(|_| !is_nudge)
    }

    fn call(&mut self, call: &Call, place: (Slot, usize), stamp: &Stamp) {
        let stamp =
            Stamp { id: call.id.string(), at: call.timestamp.time().or(stamp.at), depth: 0 };
        let slot = *self.calls.entry(place).or_insert_with(|| self.draft.add(stamp, []));
        let steps = self.draft.steps(slot);
        // Once a call has ended, a later copy can only have had its output masked.
        if steps.is_empty() || call.is_question() || steps[0].status == Status::Running {
            *steps = call.steps(&mut self.project, self.options);
        }
    }

    fn count(&mut self, message: &Row, slot: Slot, stamp: Stamp) {
        let Tokens { input, output, cached, thoughts, tool } = message.tokens.parse();
        let usage = Usage {
            input_tokens: input.count().saturating_sub(cached.count()).saturating_add(tool.count()),
            output_tokens: output.count().saturating_add(thoughts.count()),
            cache_read_tokens: cached.count(),
            ..Usage::default()
        };
        let id = stamp.id.filter(|id| draft::is_global(id));
        let call = ModelCall { id, at: stamp.at, model: message.model.string(), usage };
        self.draft.count(slot.to_string(), call);
    }

    fn finish(mut self, path: &Utf8Path) -> Option<Conversation> {
        let head = &mut self.draft.head;
        head.project.clone_from(&self.project.root);
        if head.id.is_empty() {
            head.id = path.file_stem().unwrap_or_default().to_owned();
        }
        let mut folders = path.iter().rev().skip(1);
        let session = folders.next().filter(|_| folders.next() == Some(CHATS));
        if let Some(session) = session {
            head.id = draft::sub_agent_id(&head.id, session);
        }
        if self.is_sub_agent || session.is_some() {
            self.draft.nest();
        }
        let mut conversation = self.draft.finish(self.options)?;
        conversation.steps.iter_mut().for_each(|step| self.project.anchor(&mut step.body));
        Some(conversation)
    }
}

fn answer(thoughts: Json, text: &str) -> Vec<Step> {
    let thoughts = thoughts.items().into_iter().map(|thought| {
        let Thought { subject, description } = thought.parse();
        [subject.text(), description.text()].join("\n")
    });
    let thinking = steps::thinking(&Vec::from_iter(thoughts).join("\n\n"));
    // Gemini CLI puts these words in the model's mouth after a summary.
    let reply = steps::reply(text).filter(|_| text != "Got it. Thanks for the additional context!");
    thinking.into_iter().chain(reply).collect()
}
