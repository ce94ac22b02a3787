//! Joins each call of a tool with its result, and with the end of what it left running.

use std::collections::{BTreeSet, HashMap, VecDeque};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use trajectory_format::builder::{Builder, Meta, Slot};
use trajectory_format::{Body, Options, Status, Step};

use super::calls::{self, Call, Detail};
use super::input::{INJECTED, TaskEnd};
use super::rows::Block;
use super::side_files::SideFiles;
use super::tasks::Tasks;
use crate::logs::json::{Json, record};
use crate::logs::pieces::WAIT_SLOTS;
use crate::logs::steps::{self, CallResult};
use crate::logs::tags;

record! { struct GitOperation { commit, pr } }
record! { struct GitResult { sha, kind, url, action } }
record! { struct Polled { task_id, output, #[serde(rename = "exitCode")] exit_code } }

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    tasks: Tasks,
    /// The addresses of the pull requests that have a step.
    pull_requests: BTreeSet<String>,
}

pub struct Tools<'a> {
    pub files: SideFiles,
    options: &'a Options<'a>,
    state: State,
    /// Calls that wait for their result, by id. A gateway may give several calls one id.
    pending: HashMap<String, VecDeque<(Slot, Call)>>,
    /// Calls that went on in the background, by their own id and by that of their task.
    background: HashMap<String, Slot>,
}

impl<'a> Tools<'a> {
    pub fn new(files: SideFiles, options: &'a Options) -> Self {
        Self {
            files,
            options,
            state: State::default(),
            pending: HashMap::new(),
            background: HashMap::new(),
        }
    }

    pub fn suspend(&self) -> State {
        self.state.clone()
    }

    pub fn resume(&mut self, state: State) {
        self.state = state;
    }

    /// Whether a result is likely to come.
    pub fn is_waiting(&self, next_slot: Slot) -> bool {
        self.pending.values().flatten().any(|(slot, _)| slot + WAIT_SLOTS > next_slot)
    }

    pub fn call(&mut self, block: &Block, meta: &Meta, builder: &mut Builder) {
        if !block.name.is_set() || !block.input.is_present() {
            builder.tally.incomplete("tool_use block", "name or input");
        }
        let id = block.id.string().unwrap_or_else(|| format!("call-{}", builder.all_slots()));
        builder.references.claim(&id);
        let (name, input) = (block.name.text().into_owned(), block.input.arguments());
        let call = Call { name, input, cwd: meta.folder.clone() };
        let waiting = self.pending.entry(id.clone()).or_default();
        if waiting.back().is_none_or(|(_, last)| *last != call) {
            waiting.push_back((builder.add(Meta { id: Some(id), ..meta.clone() }, []), call));
        }
    }

    pub fn result(&mut self, block: &Block, detail: Json, builder: &mut Builder) {
        let Some(id) = block.tool_use_id.string() else {
            return builder.tally.incomplete("tool_result block", "tool_use_id");
        };
        builder.references.ask(&id);
        let Some((slot, call)) = self.pending.get_mut(&id).and_then(VecDeque::pop_front) else {
            return;
        };
        if self.pending[&id].is_empty() {
            self.pending.remove(&id);
        }
        let content = block.content.joined();
        let content = tags::strip(&content, INJECTED);
        if block.is_error.is_true() {
            return builder.set(slot, calls::failed(call, content, self.options));
        }
        // The detail of a read repeats the file.
        let mut detail = if call.name == "Read" { Detail::default() } else { detail.parse() };
        let mut result = CallResult::new(Status::Done, content);
        if let Some(whole) = self.saved_output(content, &detail) {
            (result.output, detail.stdout) = (whole, Json::default());
        }
        if detail.is_async.is_true() {
            // It only tells the model to wait for a notice.
            result.output.clear();
        }
        let mut steps = match &*call.name {
            "TaskCreate" => {
                self.state.tasks.create(&call.input, content);
                vec![result.plan("", self.state.tasks.todos())]
            }
            "TaskUpdate" => {
                self.state.tasks.update(&call.input);
                vec![result.plan("", self.state.tasks.todos())]
            }
            "TaskOutput" if self.poll(detail.task, builder) => Vec::new(),
            _ => calls::describe(call, result, &detail, self.options),
        };
        let is_open = matches!(&steps[..], [Step { body: Body::Command(run), .. }] if run.exit_code.is_none());
        if is_open || detail.is_async.is_true() {
            let task = detail.background_task_id.or(detail.agent_id).string();
            for id in task.into_iter().chain([id]) {
                builder.references.give(&id);
                self.background.insert(id, slot);
            }
        }
        steps.extend(self.git_records(detail.git_operation));
        builder.set(slot, steps);
    }

    /// The whole of an output that was too long for the model, which got only its start.
    fn saved_output(&self, content: &str, detail: &Detail) -> Option<String> {
        let notice = content.strip_prefix("<persisted-output>");
        let named = || notice?.split_once("saved to: ")?.1.lines().next().map(str::to_owned);
        self.files.output(&detail.persisted_output_path.string().or_else(named)?)
    }

    fn git_records(&mut self, operation: Json) -> impl Iterator<Item = Step> {
        let GitOperation { commit, pr } = operation.parse();
        let [commit, pr] = [commit, pr].map(Json::parse::<GitResult>);
        self.state.pull_requests.extend(pr.url.string());
        let commit = steps::commit(&commit.sha.text(), &commit.kind.text());
        commit.into_iter().chain(steps::pull_request(&pr.url.text(), &pr.action.text()))
    }

    /// Takes in the pull request that the session is about. The log repeats it often.
    pub fn link(&mut self, url: &str, meta: Meta, builder: &mut Builder) {
        if builder.all_slots() > 0 && self.state.pull_requests.insert(url.to_owned()) {
            builder.add(meta, steps::pull_request(url, ""));
        }
    }

    /// Gives a background task what a poll saw of it, and returns whether the task is known.
    fn poll(&self, task: Json, builder: &mut Builder) -> bool {
        let Polled { task_id, output, exit_code } = task.parse();
        builder.references.ask(task_id.text());
        let Some(&slot) = self.background.get(&*task_id.text()) else { return false };
        let (output, exit_code) = (output.text().into_owned(), exit_code.number());
        update(builder.steps(slot), TaskEnd { output, exit_code, ..TaskEnd::default() });
        true
    }

    pub fn end_task(&mut self, end: TaskEnd, meta: Meta, builder: &mut Builder) {
        builder.references.ask(&end.task);
        builder.references.ask(&end.call);
        match self.background.get(&end.task).or(self.background.get(&end.call)).copied() {
            Some(slot) => update(builder.steps(slot), end),
            // The call lies in an earlier log.
            None if !end.output.is_empty() => {
                let step =
                    CallResult::new(Status::Done, end.output).tool("task_result", Value::Null);
                builder.references.give(&end.task);
                self.background.insert(end.task, builder.add(meta, [step]));
            }
            None => {}
        }
    }

    pub fn finish(self, builder: &mut Builder) {
        for (slot, call) in self.pending.into_values().flatten() {
            // Only the result tells whether the list of tasks has changed.
            if !matches!(&*call.name, "TaskCreate" | "TaskUpdate") {
                let steps =
                    calls::describe(call, CallResult::pending(), &Detail::default(), self.options);
                builder.set(slot, steps);
            }
        }
    }
}

fn update(steps: &mut [Step], end: TaskEnd) {
    let Some(Step { body, status, .. }) = steps.first_mut() else { return };
    match body {
        Body::Command(command) => {
            command.exit_code = end.exit_code.or(command.exit_code);
            if end.output.len() > command.output.len() {
                command.output = end.output;
            }
        }
        // A sub-agent that is resumed reports again.
        Body::Tool(tool) if !tool.output.contains(end.output.trim()) => {
            tool.output = [&*tool.output, &end.output].join("\n\n").trim().to_owned();
        }
        _ => {}
    }
    if end.was_stopped {
        *status = Status::Canceled;
    }
}
