//! Joins each call of a tool with its output and its events.
//!
//! A call and its output are what the model saw. Some versions add an event when the tool ends,
//! which knows more, and is the only record of a tool that a script has called.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use serde::{Deserialize, Serialize};
use trajectory_format::builder::{Builder, Meta, Slot};
use trajectory_format::json::field;
use trajectory_format::{Body, Options, Status, Step};

use super::calls::{self, Call};
use super::edits::Edits;
use super::rows::Payload;
use super::scripts::{self, Printed, Scripted};
use super::shell;
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};
use crate::logs::{self, tags};

record! { struct Action { query, queries, url, pattern } }
record! { struct Hit { title, url, snippet } }

/// A script of the `exec` tool that has not ended.
struct Script {
    /// The script's own slot, which it fills only if nothing else shows what it did.
    slot: Slot,
    call: Call,
    /// The slot of the command that each of its calls starts or polls.
    commands: Vec<Slot>,
    /// Whether it calls tools whose results it may print too.
    has_other_calls: bool,
    /// Whether what it does has steps of its own.
    is_shown: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    pub cwd: Option<String>,
    /// Whether the last call of this turn waits for its output.
    pub is_busy: bool,
    /// The addresses of the pull requests that have a step.
    pull_requests: BTreeSet<String>,
    /// How many turns and web searches there have been.
    turns: usize,
    searches: usize,
}

pub struct Tools<'a> {
    pub state: State,
    options: &'a Options<'a>,
    /// Every call, by id.
    slots: HashMap<String, Slot>,
    /// Calls that have neither output nor event yet.
    pending: HashMap<Slot, Call>,
    /// Commands that outlived their call, by the id of their process.
    processes: HashMap<String, Slot>,
    /// Commands that an event has given their whole output.
    ended: HashSet<Slot>,
    /// Scripts by the id of the call that waits for them.
    scripts: HashMap<String, Script>,
    /// Scripts that outlived their call, by the id of their cell.
    cells: HashMap<String, Script>,
    /// Commands that this turn's scripts spell out and no event has reported, by command line.
    scripted: HashMap<String, VecDeque<Slot>>,
    /// The last web search, and the type of the row that told of it. Its event and its call have
    /// no id in common in most versions.
    search: Option<(Slot, String)>,
}

impl<'a> Tools<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            state: State::default(),
            options,
            slots: HashMap::new(),
            pending: HashMap::new(),
            processes: HashMap::new(),
            ended: HashSet::new(),
            scripts: HashMap::new(),
            cells: HashMap::new(),
            scripted: HashMap::new(),
            search: None,
        }
    }

    /// Whether an output is likely to come.
    pub fn is_waiting(&self) -> bool {
        self.state.is_busy
    }

    pub fn suspend(&self, builder: &mut Builder) -> State {
        let references = &mut builder.references;
        self.processes.keys().for_each(|id| references.give(format_args!("process {id}")));
        self.cells.keys().for_each(|id| references.give(format_args!("cell {id}")));
        for (line, _) in self.scripted.iter().filter(|(_, slots)| !slots.is_empty()) {
            references.give(self.scripted_name(line));
        }
        self.state.clone()
    }

    pub fn resume(&mut self, state: State) {
        self.state = state;
    }

    /// A length stands for the line, which may hold a secret.
    fn scripted_name(&self, line: &str) -> String {
        format!("scripted {} {}", self.state.turns, line.len())
    }

    /// The command that a process was started by.
    fn process(&self, id: &str, builder: &mut Builder) -> Option<Slot> {
        let slot = self.processes.get(id).copied();
        if slot.is_none() {
            builder.references.ask(format_args!("process {id}"));
        }
        slot
    }

    /// Takes in a call or an output, and returns whether the item is one.
    pub fn item(&mut self, item: &Payload, meta: Meta, builder: &mut Builder) -> bool {
        let meta = Meta { id: item.call_id.or(item.id).string(), ..meta };
        match &*item.r#type.text() {
            kind @ ("function_call" | "custom_tool_call") => match item.name.is_set() {
                true => self.call(calls::name(item), calls::arguments(item), meta, builder),
                false => builder.tally.incomplete(kind, "name"),
            },
            "local_shell_call" => {
                self.call("shell".to_owned(), item.action.arguments(), meta, builder)
            }
            "web_search_call" => self.search(item, meta, builder),
            kind @ ("function_call_output" | "custom_tool_call_output") => {
                match item.output.is_present() {
                    true => self.output(&item.call_id.text(), item.output, builder),
                    false => builder.tally.incomplete(kind, "output"),
                }
            }
            _ => return false,
        }
        true
    }

    fn call(
        &mut self,
        name: String,
        arguments: serde_json::Value,
        meta: Meta,
        builder: &mut Builder,
    ) {
        self.state.is_busy = true;
        let id = meta.id.clone().unwrap_or_else(|| format!("call-{}", builder.all_slots()));
        builder.references.claim(&id);
        // An event may have told of the call already. An id that has had its output is free again.
        if self
            .slots
            .get(&id)
            .is_some_and(|slot| self.ended.contains(slot) || self.pending.contains_key(slot))
        {
            return;
        }
        if name == "wait" {
            let cell = id_in(&arguments, "cell_id");
            if let Some(script) = self.cells.remove(&cell) {
                self.scripts.insert(id, script);
                return;
            }
            builder.references.ask(format_args!("cell {cell}"));
        }
        let slot = builder.add(meta.clone(), []);
        let folder = field(&arguments, &["workdir", "working_directory"]);
        let call = Call { cwd: logs::folder(self.state.cwd.as_deref(), folder), name, arguments };
        if call.name == "exec" {
            let script = self.start_script(slot, call, &meta, builder);
            self.scripts.insert(id, script);
        } else {
            self.slots.insert(id, slot);
            self.pending.insert(slot, call);
        }
    }

    fn start_script(
        &mut self,
        slot: Slot,
        call: Call,
        meta: &Meta,
        builder: &mut Builder,
    ) -> Script {
        let calls = scripts::calls(field(&call.arguments, &["input"]));
        let mut script =
            Script { slot, call, commands: Vec::new(), has_other_calls: false, is_shown: false };
        for call in calls {
            match call {
                Scripted::Command(line, folder) => {
                    let folder = logs::folder(self.state.cwd.as_deref(), &folder);
                    let slot =
                        builder.add(meta.clone(), [CallResult::pending().command(&line, folder)]);
                    self.scripted.entry(line).or_default().push_back(slot);
                    script.commands.push(slot);
                }
                Scripted::Poll(process) => match self.process(&process, builder) {
                    Some(command) => script.commands.push(command),
                    None => script.has_other_calls = true,
                },
                Scripted::Plan(text, todos) => {
                    builder
                        .add(meta.clone(), [CallResult::new(Status::Done, "").plan(&text, todos)]);
                    script.is_shown = true;
                }
                Scripted::Other => script.has_other_calls = true,
            }
        }
        script
    }

    fn output(&mut self, id: &str, output: Json, builder: &mut Builder) {
        self.state.is_busy = false;
        builder.references.ask(id);
        if let Some(script) = self.scripts.remove(id) {
            return self.script_output(script, output, builder);
        }
        let Some((slot, call)) =
            self.slots.get(id).and_then(|slot| self.pending.remove_entry(slot))
        else {
            return;
        };
        let (result, process) = shell::unframe(&output.joined());
        if call.name == "write_stdin"
            && let Some(command) = self.process(&id_in(&call.arguments, "session_id"), builder)
        {
            return self.add_output(command, result, builder);
        }
        self.processes.extend(process.map(|process| (process, slot)));
        builder.set(slot, calls::describe(call, result, self.options));
    }

    /// Hands what a script printed to its commands, where it can be told which printed what.
    fn script_output(&mut self, script: Script, output: Json, builder: &mut Builder) {
        let mut pieces = output.items().into_iter().map(Json::joined);
        let header = pieces.next().unwrap_or_default();
        let (CallResult { output: first, status, .. }, cell) = shell::unframe(&header);
        let pieces: Vec<_> =
            Some(first).filter(|it| !it.is_empty()).into_iter().chain(pieces).collect();
        let mut printed = scripts::printed(pieces.iter().map(String::as_str));
        let total = printed.len();
        if script.has_other_calls {
            printed.retain(|piece| piece.is_envelope);
        }
        let is_single = !script.commands.is_empty()
            && script.commands.iter().all(|slot| *slot == script.commands[0]);
        let is_handed_over = is_single || printed.len() == script.commands.len();
        let is_all_shown = is_handed_over && printed.len() == total && !script.commands.is_empty();

        for &command in &script.commands {
            self.add_output(command, CallResult::new(status, ""), builder);
        }
        if is_handed_over {
            for (piece, &command) in printed.into_iter().zip(script.commands.iter().cycle()) {
                let Printed { mut result, process, is_envelope } = piece;
                if !is_envelope && result.exit_code.is_none() && process.is_none() {
                    result.status = status;
                }
                self.processes.extend(process.map(|process| (process, command)));
                self.add_output(command, result, builder);
            }
        }
        let has_unshown_output =
            total > 0 && !is_all_shown && !(script.is_shown && script.commands.is_empty());
        if has_unshown_output || (cell.is_none() && !script.is_shown && script.commands.is_empty())
        {
            let earlier = match builder.steps(script.slot) {
                [Step { body: Body::Tool(tool), .. }] => std::mem::take(&mut tool.output),
                _ => String::new(),
            };
            let result = CallResult::new(status, earlier + &pieces.join("\n"));
            builder.set(script.slot, vec![result.tool("exec", script.call.arguments.clone())]);
        }
        if let Some(cell) = cell {
            self.cells.insert(cell, script);
        }
    }

    fn add_output(&self, slot: Slot, result: CallResult, builder: &mut Builder) {
        if !self.ended.contains(&slot)
            && let [Step { body: Body::Command(command), status, .. }] = builder.steps(slot)
        {
            command.output.push_str(&result.output);
            command.exit_code = result.exit_code.or(command.exit_code);
            *status = if command.exit_code.is_some() { Status::Done } else { result.status };
        }
    }

    /// The record of a pull request that was created, unless it has one.
    pub fn pull_request(&mut self, url: &str) -> Option<Step> {
        steps::pull_request(url, "created")
            .filter(|_| self.state.pull_requests.insert(url.to_owned()))
    }

    /// Takes in an event, or the item of an `item_completed` event, and returns whether it is
    /// about a tool.
    pub fn event(&mut self, event: &Payload, meta: Meta, builder: &mut Builder) -> bool {
        let meta = Meta { id: event.call_id.or(event.id).string(), ..meta };
        let mut slot = meta.id.as_ref().and_then(|id| self.slots.get(id)).copied();
        let status = match &*event.status.text() {
            "declined" => Status::Canceled,
            "failed" => Status::Failed,
            _ if event.success.is_set() && !event.success.is_true() => Status::Failed,
            _ => Status::Done,
        };
        let steps = match &*event.r#type.text() {
            "task_started" | "turn_started" => {
                self.scripted.clear();
                self.state.turns += 1;
                self.state.is_busy = false;
                Vec::new()
            }
            "web_search_end" | "WebSearch" | "Extension" if event.query.is_set() => {
                self.search(event, meta, builder);
                return true;
            }
            // The user's own commands and polls of a running one have another record.
            "exec_command_end" | "CommandExecution"
                if !matches!(&*event.source.text(), "user_shell" | "unified_exec_interaction") =>
            {
                let line = shell::command_line(&event.command.arguments());
                if slot.is_none() {
                    builder.references.ask(self.scripted_name(&line));
                }
                slot = slot.or_else(|| self.scripted.get_mut(&line)?.pop_front());
                let output = event.aggregated_output.text();
                let result = match event.exit_code.number() {
                    Some(code) if status != Status::Canceled => {
                        CallResult::exited(Some(code), output)
                    }
                    _ => CallResult::new(status, output),
                };
                vec![
                    result
                        .command(&line, logs::folder(self.state.cwd.as_deref(), &event.cwd.text())),
                ]
            }
            "patch_apply_end" | "FileChange" => {
                let edits =
                    Edits::new(self.state.cwd.as_deref(), self.options).changes(event.changes);
                edits.steps(&CallResult::new(status, ""))
            }
            "mcp_tool_call_end" | "McpToolCall" => vec![calls::mcp_call(event, status)],
            "exec_command_end" | "CommandExecution" | "web_search_end" | "WebSearch" => Vec::new(),
            _ => return false,
        };
        if steps.is_empty() {
            return true;
        }
        if let Some(id) = &meta.id {
            builder.references.claim(id);
        }
        for script in self.scripts.values_mut() {
            script.is_shown = true;
        }
        let slot = slot.unwrap_or_else(|| builder.add(meta.clone(), []));
        self.slots.extend(meta.id.map(|id| (id, slot)));
        self.pending.remove(&slot);
        self.ended.insert(slot);
        builder.set(slot, steps);
        true
    }

    fn search(&mut self, search: &Payload, meta: Meta, builder: &mut Builder) {
        let Action { query, queries, url, pattern } = search.action.parse();
        let target = url.text();
        let query = query.or(queries).or(pattern);
        let query = if target.is_empty() { query.or(search.query) } else { query }.joined();
        let hits = search.results.items().into_iter().map(|hit| {
            let Hit { title, url, snippet } = hit.parse();
            [title, url, snippet].map(Json::text).join("\n")
        });
        let output = Vec::from_iter(hits).join("\n\n");
        let (number, length) = (self.state.searches, query.len() + target.len());
        self.state.searches += 1;
        builder.references.ask(format_args!("search {number} {length}"));
        let is_repeat = self.search.take().is_some_and(|(slot, told_by)| {
            told_by != search.r#type.text()
                && matches!(&builder.steps(slot)[..], [Step { body: Body::Web(last), .. }]
                if last.query == query && last.target == target)
        });
        if !is_repeat {
            builder.references.give(format_args!("search {} {length}", number + 1));
            let step = CallResult::new(Status::Done, output).lookup(Body::Web, &query, &target);
            self.search = Some((builder.add(meta, [step]), search.r#type.text().into_owned()));
        }
    }

    /// Takes in a command that the user ran with `!`.
    pub fn own_command(&self, text: &str, meta: &Meta, builder: &mut Builder) {
        let inside = |tag| tags::inside(text, tag).unwrap_or_default().trim();
        let step =
            shell::unframe(inside("result")).0.command(inside("command"), self.state.cwd.clone());
        builder.add(meta.clone(), [steps::by_user(step)]);
    }

    pub fn finish(self, builder: &mut Builder) {
        for (slot, call) in self.pending {
            // Whether a poll needs a step of its own is known only from its output.
            if call.name != "write_stdin" {
                builder.set(slot, calls::describe(call, CallResult::pending(), self.options));
            }
        }
    }
}

/// An id, which the model may give as a number or as text.
fn id_in(arguments: &serde_json::Value, key: &str) -> String {
    arguments[key].to_string().trim_matches('"').to_owned()
}
