//! Codex's tools as steps.
//!
//! A call and its output are what the model saw. Some versions add an event when the tool ends,
//! which knows more, and is the only record of a tool that a script has called.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use serde_json::{Value, json};
use trajectory_format::{Body, Options, Status, Step};

use super::edits::{BEGIN_PATCH, Edits};
use super::{Payload, shell};
use crate::draft::{Draft, Slot, Stamp};
use crate::json::{Json, argument, record};
use crate::steps::{self, Outcome};
use crate::{paths, tags};

record! { struct Action { query, queries, url, pattern } }
record! { struct Hit { title, url, snippet } }
record! {
    struct McpResult { #[serde(rename = "Ok")] ok, #[serde(rename = "Err")] err, content, #[serde(rename = "isError")] is_error }
}

struct Call {
    name: String,
    arguments: Value,
    cwd: Option<String>,
}

/// A script of the `exec` tool that has not ended.
struct Script {
    id: String,
    /// The slots of the commands that it spells out.
    commands: Range<Slot>,
    /// Whether one command is all that it does, so that its output is the command's.
    is_one_command: bool,
    /// Whether what it does has steps of its own.
    is_shown: bool,
}

pub struct Tools<'a> {
    pub cwd: Option<String>,
    options: &'a Options<'a>,
    /// Every call, by id.
    slots: HashMap<String, Slot>,
    /// Calls that have neither output nor event yet.
    pending: HashMap<Slot, Call>,
    /// Commands that outlived their call, by the id of their process.
    processes: HashMap<String, Slot>,
    /// Commands that an event has given their whole output.
    ended: HashSet<Slot>,
    script: Option<Script>,
    /// Commands that this turn's scripts spell out and no event has reported, by command line.
    scripted: HashMap<String, VecDeque<Slot>>,
    /// The last web search, and the type of the row that told of it. Its event and its call have
    /// no id in common in most versions.
    search: Option<(Slot, String)>,
}

impl<'a> Tools<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            cwd: None,
            options,
            slots: HashMap::new(),
            pending: HashMap::new(),
            processes: HashMap::new(),
            ended: HashSet::new(),
            script: None,
            scripted: HashMap::new(),
            search: None,
        }
    }

    /// Takes in a call or an output.
    pub fn item(&mut self, item: &Payload, stamp: Stamp, draft: &mut Draft) {
        let stamp = Stamp { id: item.call_id.or(item.id).string(), ..stamp };
        let (name, arguments) = match &*item.r#type.text() {
            "function_call" | "custom_tool_call" => (name(item), arguments(item)),
            "local_shell_call" => ("shell".to_owned(), item.action.arguments()),
            "web_search_call" => return self.search(item, stamp, draft),
            "function_call_output" | "custom_tool_call_output" => {
                return self.output(&item.call_id.text(), &item.output.joined(), draft);
            }
            _ => return,
        };
        let id = stamp.id.clone().unwrap_or_else(|| format!("call-{}", draft.next_slot()));
        if self.slots.contains_key(&id) {
            return;
        }
        let slot = draft.add(stamp.clone(), []);
        self.slots.insert(id.clone(), slot);
        if name == "exec" {
            self.start_script(id, argument(&arguments, &["input"]), &stamp, draft);
        }
        let folder = argument(&arguments, &["workdir", "working_directory"]);
        let cwd = paths::folder(self.cwd.as_deref(), folder);
        self.pending.insert(slot, Call { name, arguments, cwd });
    }

    fn start_script(&mut self, id: String, code: &str, stamp: &Stamp, draft: &mut Draft) {
        let first = draft.next_slot();
        for (line, folder) in shell::in_script(code) {
            let step =
                Outcome::pending().command(&line, paths::folder(self.cwd.as_deref(), &folder));
            let slot = draft.add(stamp.clone(), [step]);
            self.scripted.entry(line).or_default().push_back(slot);
        }
        let commands = first..draft.next_slot();
        let is_one_command = commands.len() == 1 && code.matches("tools.").count() == 1;
        self.script = Some(Script { id, commands, is_one_command, is_shown: is_one_command });
    }

    fn output(&mut self, id: &str, text: &str, draft: &mut Draft) {
        let Some((slot, call)) =
            self.slots.get(id).and_then(|slot| self.pending.remove_entry(slot))
        else {
            return;
        };
        let (outcome, process) = shell::unframe(text);
        if let Some(script) = self.script.take_if(|script| script.id == id) {
            let output = if script.is_one_command { &*outcome.output } else { "" };
            for command in script.commands {
                self.add_output(command, Outcome::new(outcome.status, output), draft);
            }
            if script.is_shown {
                return;
            }
        }
        let polled = call.arguments["session_id"].to_string();
        if call.name == "write_stdin"
            && let Some(&command) = self.processes.get(polled.trim_matches('"'))
        {
            return self.add_output(command, outcome, draft);
        }
        self.processes.extend(process.map(|process| (process, slot)));
        *draft.steps(slot) = self.describe(call, outcome);
    }

    fn add_output(&self, slot: Slot, outcome: Outcome, draft: &mut Draft) {
        if !self.ended.contains(&slot)
            && let [Step { body: Body::Command(command), status, .. }] = &mut draft.steps(slot)[..]
        {
            command.output.push_str(&outcome.output);
            command.exit_code = outcome.exit_code.or(command.exit_code);
            *status = outcome.status;
        }
    }

    fn describe(&self, call: Call, mut outcome: Outcome) -> Vec<Step> {
        let Call { name, arguments, cwd } = call;
        let line = shell::command_line(arguments.get("cmd").unwrap_or(&arguments["command"]));
        let is_shell =
            matches!(&*name, "shell" | "shell_command" | "exec_command" | "container.exec");
        let is_patch = is_shell && line.starts_with("apply_patch") && line.contains(BEGIN_PATCH);
        let is_done = outcome.status == Status::Done;
        if is_patch || name == "apply_patch" {
            if is_done
                && outcome
                    .exit_code
                    .map_or(!outcome.output.starts_with("Success"), |code| code != 0)
            {
                outcome.status = Status::Failed;
            }
            let patch = if is_patch { &line } else { argument(&arguments, &["input", "patch"]) };
            return Edits::new(cwd.as_deref(), self.options).patch(patch).steps(&outcome);
        }
        vec![match &*name {
            _ if is_shell => outcome.command(&line, cwd),
            "update_plan" => {
                let todos = steps::todos(&arguments["plan"], "step");
                outcome.plan(argument(&arguments, &["explanation"]), todos)
            }
            "view_image" | "read_file" | "list_dir" => {
                let path = argument(&arguments, &["path", "file_path", "dir_path"]);
                outcome.read(paths::resolve(cwd.as_deref(), path), None)
            }
            "grep_files" => {
                let folder = paths::resolve(cwd.as_deref(), argument(&arguments, &["path"]));
                outcome.lookup(Body::Search, argument(&arguments, &["pattern"]), &folder)
            }
            "request_user_input" => {
                let answers: Value = Json::new(&outcome.output).parse();
                return steps::interview(&arguments["questions"], &answers["answers"]);
            }
            _ => outcome.tool(&name, arguments),
        }]
    }

    /// Takes in an event, or the item of an `item_completed` event.
    pub fn event(&mut self, event: &Payload, stamp: Stamp, draft: &mut Draft) {
        let stamp = Stamp { id: event.call_id.or(event.id).string(), ..stamp };
        let mut slot = stamp.id.as_ref().and_then(|id| self.slots.get(id)).copied();
        let status = match &*event.status.text() {
            "declined" => Status::Canceled,
            "failed" => Status::Failed,
            _ if event.success.is_set() && !event.success.is_true() => Status::Failed,
            _ => Status::Done,
        };
        let steps = match &*event.r#type.text() {
            "task_started" => return self.scripted.clear(),
            "web_search_end" | "WebSearch" | "Extension" if event.query.is_set() => {
                return self.search(event, stamp, draft);
            }
            // The user's own commands and polls of a running one have another record.
            "exec_command_end" | "CommandExecution"
                if !matches!(&*event.source.text(), "user_shell" | "unified_exec_interaction") =>
            {
                let line = shell::command_line(&event.command.arguments());
                slot = slot.or_else(|| self.scripted.get_mut(&line)?.pop_front());
                let output = event.aggregated_output.text();
                let outcome = match event.exit_code.number() {
                    Some(code) if status != Status::Canceled => Outcome::exited(Some(code), output),
                    _ => Outcome::new(status, output),
                };
                vec![outcome.command(&line, paths::folder(self.cwd.as_deref(), &event.cwd.text()))]
            }
            "patch_apply_end" | "FileChange" => {
                let edits = Edits::new(self.cwd.as_deref(), self.options).changes(event.changes);
                edits.steps(&Outcome::new(status, ""))
            }
            "mcp_tool_call_end" | "McpToolCall" => vec![mcp_call(event, status)],
            _ => return,
        };
        if steps.is_empty() {
            return;
        }
        if let Some(script) = &mut self.script {
            script.is_shown = true;
        }
        let slot = slot.unwrap_or_else(|| draft.add(stamp.clone(), []));
        self.slots.extend(stamp.id.map(|id| (id, slot)));
        self.pending.remove(&slot);
        self.ended.insert(slot);
        *draft.steps(slot) = steps;
    }

    fn search(&mut self, search: &Payload, stamp: Stamp, draft: &mut Draft) {
        let Action { query, queries, url, pattern } = search.action.parse();
        let target = url.text();
        let query = query.or(queries).or(pattern);
        let query = if target.is_empty() { query.or(search.query) } else { query }.joined();
        let hits = search.results.items().into_iter().map(|hit| {
            let Hit { title, url, snippet } = hit.parse();
            [title, url, snippet].map(Json::text).join("\n")
        });
        let output = Vec::from_iter(hits).join("\n\n");
        let is_repeat = self.search.take().is_some_and(|(slot, told_by)| {
            told_by != search.r#type.text()
                && matches!(&draft.steps(slot)[..], [Step { body: Body::Web(last), .. }]
                if last.query == query && last.target == target)
        });
        if !is_repeat {
            let step = Outcome::new(Status::Done, output).lookup(Body::Web, &query, &target);
            self.search = Some((draft.add(stamp, [step]), search.r#type.text().into_owned()));
        }
    }

    /// Takes in a command that the user ran with `!`.
    pub fn own_command(&self, text: &str, stamp: &Stamp, draft: &mut Draft) {
        let inside = |tag| tags::inside(text, tag).unwrap_or_default().trim();
        let step = shell::unframe(inside("result")).0.command(inside("command"), self.cwd.clone());
        draft.add(stamp.clone(), [steps::by_user(step)]);
    }

    pub fn finish(mut self, draft: &mut Draft) {
        for (slot, call) in std::mem::take(&mut self.pending) {
            // Whether these need a step of their own is known only from their output.
            if !matches!(&*call.name, "exec" | "write_stdin") {
                *draft.steps(slot) = self.describe(call, Outcome::pending());
            }
        }
    }
}

/// The name of a call, as `mcp__server__tool` if it is an MCP server's.
fn name(call: &Payload) -> String {
    let (namespace, name) = (call.namespace.text(), call.name.text());
    match namespace.starts_with("mcp__") {
        true => format!("{}__{}", namespace.trim_end_matches('_'), name.trim_start_matches('_')),
        false => name.into_owned(),
    }
}

/// The arguments of a call, which are JSON in a string, or free text.
fn arguments(call: &Payload) -> Value {
    let given = call.arguments.or(call.input);
    if !given.is_text() {
        return given.arguments();
    }
    let text = given.text();
    Some(Json::new(&text).arguments())
        .filter(Value::is_object)
        .unwrap_or_else(|| json!({ "input": text }))
}

fn mcp_call(event: &Payload, status: Status) -> Step {
    let invocation: Payload = event.invocation.parse();
    let call = if event.invocation.is_set() { &invocation } else { event };
    let wrapped: McpResult = event.result.parse();
    let error = wrapped.err.or(event.error.parse::<Payload>().message);
    let result = if wrapped.ok.is_set() { wrapped.ok.parse() } else { wrapped };
    let status = if error.is_set() || result.is_error.is_true() { Status::Failed } else { status };
    let outcome = Outcome::new(status, error.or(result.content).joined());
    outcome.tool_of(Some(&call.server.text()), &call.tool.text(), call.arguments.arguments())
}
