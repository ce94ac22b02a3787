//! The walk over a trajectory and the runs nested in it.

use std::collections::{HashMap, HashSet};

use prost::bytes::Bytes;

use super::usage::Requests;
use super::{command, edit, lookup, step_types, talk, tools};
use crate::builder::{self, Builder, Meta, Slot, UniqueIds};
use crate::proto::{self, Trajectory, step::Payload, text};
use crate::text::filled;
use crate::{Actor, Body, Kind, Options, Status, Step, Tool};

/// Adds the steps and model calls of `trajectory` to `builder`.
pub(super) fn fill(builder: &mut Builder, trajectory: Trajectory, options: &Options) {
    let mut walk = Walk {
        builder,
        options,
        requests: Requests::default(),
        call_ids: UniqueIds::default(),
        commands: HashMap::new(),
        runs: HashSet::new(),
    };
    walk.run(trajectory, Position::default());
    builder.head.calls = walk.requests.calls;
}

struct Walk<'a> {
    builder: &'a mut Builder,
    options: &'a Options<'a>,
    requests: Requests,
    call_ids: UniqueIds,
    /// The step of each command, by the id under which it is polled.
    commands: HashMap<Bytes, Slot>,
    /// The ids of the runs seen so far; a step can hold the same run in two fields.
    runs: HashSet<Bytes>,
}

#[derive(Clone, Copy, Default)]
struct Position {
    depth: u8,
    side_branch: bool,
    /// In the editor's own housekeeping, which uses tokens but is never shown.
    internal: bool,
}

impl Walk<'_> {
    fn run(&mut self, run: Trajectory, place: Position) {
        let id = &run.trajectory_id;
        if place.depth > 0 && !id.is_empty() && !self.runs.insert(id.clone()) {
            return;
        }
        self.requests.add(run.generations, &run.steps);
        self.steps(run.steps, place);
    }

    fn steps(&mut self, mut steps: Vec<proto::Step>, place: Position) {
        edit::apply_feedback(&mut steps);
        for mut step in steps {
            let internal = place.internal
                || matches!(&*step_types::name(step.kind), "checkpoint" | "retrieve_memory");
            let runs = step.run.take().map(|run| *run).into_iter();
            let runs = runs.chain(std::mem::take(&mut step.runs));
            if !place.internal {
                self.step(step, place);
            }
            for run in runs {
                self.run(run, Position { depth: place.depth.saturating_add(1), internal, ..place });
            }
        }
    }

    fn step(&mut self, step: proto::Step, place: Position) {
        let type_name = step_types::name(step.kind);
        let stamp = step.stamp.map(|stamp| *stamp).unwrap_or_default();
        let call = stamp.call.unwrap_or_default();
        self.builder.head.updated = self.builder.head.updated.max(proto::time(stamp.completed));
        // Claimed before the payload is looked at, so that emptying a step renames no other.
        let mut id = filled(text(call.id.clone())).map(|id| self.call_ids.claim(id));
        let mut status = step_types::status(step.status);
        let cleared = status == Status::Cleared;
        let at = proto::time(stamp.created);
        self.builder.tally.row(at);
        if step.payload.is_none() && !cleared {
            self.count_bare_step(&type_name, status);
        }

        let mut bodies = match step.payload {
            _ if step_types::is_context(&type_name) => return,
            None if cleared => Vec::new(),
            None => vec![Body::Other(tools::from_call(call, &type_name))],
            Some(payload) => {
                if let Payload::Response(response) = &payload {
                    id = filled(text(response.message_id.clone())).or(id);
                }
                if !cleared && was_refused(&payload) {
                    status = Status::Canceled;
                }
                match self.bodies(payload, place) {
                    Some(bodies) => bodies,
                    None => return,
                }
            }
        };
        if cleared && bodies.iter().all(is_blank) {
            bodies = vec![builder::emptied(type_name)];
        } else if let Some(failure) = step.failure {
            builder::add_failure(&mut bodies, talk::failure(*failure));
        }

        let steps = bodies.into_iter().map(|body| Step {
            actor: actor(stamp.source, body.kind()),
            status,
            ..Step::new(body)
        });
        let Position { depth, side_branch, .. } = place;
        self.builder.add(Meta { id, at, folder: None, depth, side_branch }, steps);
    }

    /// Most types of step have a payload that the schema leaves out on purpose.
    fn count_bare_step(&mut self, type_name: &str, status: Status) {
        const ESSENTIAL: [&str; 4] =
            ["user_input", "planner_response", "run_command", "code_action"];
        if step_types::number(type_name).is_none() {
            self.builder.tally.unknown(type_name);
        } else if status == Status::Done && ESSENTIAL.contains(&type_name) {
            self.builder.tally.incomplete(type_name, "payload");
        }
    }

    /// What a payload says. `None` when it is no step of its own, even if it has been cleared.
    fn bodies(&mut self, payload: Payload, place: Position) -> Option<Vec<Body>> {
        let options = self.options;
        let body = match payload {
            Payload::Prompt(prompt) => return Some(talk::prompt(*prompt).into_iter().collect()),
            Payload::Response(response) => return Some(talk::response(*response)),
            Payload::Question(question) => return Some(talk::question(*question)),
            Payload::Exploration(found) => {
                return Some(builder::reply(text(found.text)).into_iter().collect());
            }
            Payload::Checkpoint(emptied) if *emptied == Default::default() => {
                return Some(Vec::new());
            }
            Payload::Checkpoint(checkpoint) => talk::summary(*checkpoint)?,
            Payload::ErrorNotice(notice) => {
                Body::Error { text: talk::failure(notice.failure.unwrap_or_default()) }
            }

            Payload::RunCommand(run) => {
                if !run.command_id.is_empty() {
                    self.commands.insert(run.command_id.clone(), self.builder.next_slot());
                }
                command::run(*run)
            }
            Payload::CommandPoll(poll) => {
                let index = self.commands.get(&poll.command_id);
                command::poll(*poll, index.and_then(|&at| self.builder.steps(at).first_mut()))?
            }

            Payload::CodeAction(action) => edit::code_action(*action, options),
            Payload::Proposal(proposal) => edit::proposal(*proposal, options),
            Payload::WriteFile(write) => edit::write_file(*write, options),
            Payload::EditNotebook(notebook) => edit::notebook(*notebook, options),
            Payload::Feedback(_) => return None,

            Payload::ViewFile(view) => lookup::file(*view, options),
            Payload::ViewOutline(view) => lookup::outline(*view),
            Payload::ViewSymbols(view) => lookup::symbols(*view),
            Payload::ViewNotebook(view) => lookup::notebook(*view),
            Payload::ListFolder(list) => lookup::folder(*list),
            Payload::Grep(grep) => lookup::grep(*grep),
            Payload::Ripgrep(grep) => lookup::ripgrep(*grep),
            Payload::Find(find) => lookup::find(*find),
            Payload::CodeSearch(search) => lookup::code(*search),
            Payload::ContextSearch(search) => lookup::context(*search),
            Payload::WebSearch(search) => lookup::web(*search),
            Payload::FetchPage(fetch) => lookup::page(fetch.url, fetch.page),
            Payload::ViewPagePart(view) => lookup::page(view.page_id, view.page),

            Payload::McpCall(call) => tools::mcp(*call),
            Payload::ListResources(list) => tools::resources(*list),
            Payload::ReadResource(read) => tools::resource(*read),
            Payload::Recipe(recipe) => tools::recipe(*recipe),
            Payload::Lints(lints) => tools::lints(*lints),
            Payload::BugReport(report) => tools::bugs(*report),
            Payload::Commit(it) => tools::tool(Tool::COMMIT, [("message", it.message)], it.hash),
            Payload::Finish(it) => tools::tool("finish", [], it.output),
            Payload::ReadTerminal(it) => tools::tool("read_terminal", [("name", it.name)], it.text),
            Payload::Advice(it) => {
                tools::tool("smart_friend", [("question", it.question)], it.answer)
            }
            Payload::Subagent(it) => {
                let arguments = [("description", it.description), ("prompt", it.task)];
                tools::tool("task_subagent", arguments, it.output)
            }
            Payload::Skill(it) => tools::tool("skill", [("name", it.name)], it.description),
            Payload::Preview(it) => {
                tools::tool("proxy_web_server", [("name", it.name), ("url", it.url)], Bytes::new())
            }
            Payload::HistorySearch(it) => {
                let arguments = [("id", it.conversation_id), ("query", it.query)];
                tools::tool("trajectory_search", arguments, Bytes::new())
            }

            Payload::TodoList(list) => tools::todos(*list),
            Payload::PlanUpdate(update) => tools::plan(*update),
            Payload::MemoryChange(change) => tools::memory(*change)?,
            Payload::ArenaSwitch(switch) => {
                self.steps(switch.dropped_steps, Position { side_branch: true, ..place });
                return None;
            }
        };
        Some(vec![body])
    }
}

fn actor(source: i32, kind: Kind) -> Actor {
    match (source, kind) {
        (_, Kind::Reply | Kind::Thinking) => Actor::Agent,
        (5, _) => Actor::System,
        (1 | 3 | 4, _) | (_, Kind::Prompt) => Actor::User,
        _ => Actor::Agent,
    }
}

fn was_refused(payload: &Payload) -> bool {
    match payload {
        Payload::RunCommand(run) => run.rejected,
        Payload::FetchPage(fetch) => fetch.rejected,
        _ => false,
    }
}

/// Whether a payload was there but had nothing in it.
fn is_blank(body: &Body) -> bool {
    match body {
        Body::Command(command) => command.command.is_empty() && command.output.is_empty(),
        Body::Edit(edit) => edit.path.is_empty() && edit.diff.is_empty(),
        Body::Read(read) => *read == Default::default(),
        Body::Search(lookup) | Body::Web(lookup) => *lookup == Default::default(),
        Body::Tool(Tool { arguments, output, .. }) => arguments.is_null() && output.is_empty(),
        Body::Plan { text, todos } => text.is_empty() && todos.is_empty(),
        Body::Summary { text } | Body::Memory { text } | Body::Error { text } => text.is_empty(),
        Body::Prompt { .. }
        | Body::Reply { .. }
        | Body::Thinking { .. }
        | Body::Other(_)
        | Body::Unknown(_) => false,
    }
}
