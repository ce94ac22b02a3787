//! Adds tool calls to a conversation. A slow command is one step, however often it was polled.

use std::collections::HashMap;

use super::terminal::{self, Report};
use super::tools::{self, Call, Outcome};
use crate::builder::{Builder, Meta, Slot};
use crate::json::field;
use crate::text::filled;
use crate::{Body, Command, Options, Status, Step};

const TERMINAL: &str = "chisel/terminal_output";
/// The exit code of a command that Devin has stopped.
const STOPPED: i32 = -1;

#[derive(Default)]
pub(super) struct Calls {
    /// The latest command that went on in the background, by the id of its shell.
    shells: HashMap<String, Slot>,
}

impl Calls {
    pub(super) fn add(
        &mut self,
        builder: &mut Builder,
        meta: Meta,
        call: Call<'_>,
        outcome: Outcome,
        options: &Options,
    ) {
        if call.name == "exec" && call.arguments.is_object() {
            return self.start(builder, meta, &call, &outcome);
        }
        let shell = &call.arguments["shell_id"];
        let shell = shell.as_str().map_or_else(|| shell.to_string(), str::to_owned);
        if let Some(&slot) = self.shells.get(&shell)
            && let [step] = builder.steps(slot)
            && follow(step, &call, &outcome)
        {
            return;
        }
        let status = outcome.status;
        let bodies = tools::bodies(call, outcome, options).into_iter();
        builder.add(meta, bodies.map(|body| Step { status, ..Step::new(body) }));
    }

    fn start(&mut self, builder: &mut Builder, meta: Meta, call: &Call<'_>, outcome: &Outcome) {
        let terminal = &outcome.extensions[TERMINAL];
        let Report { output, exit_code, background } = Report::new(&outcome.text, terminal);
        let folders = [field(terminal, &["cwd"]), field(&call.arguments, &["workdir", "cwd"])];
        let command = Command {
            command: field(&call.arguments, &["command"]).to_owned(),
            cwd: folders.into_iter().find_map(|folder| filled(folder.to_owned())),
            output,
            exit_code: exit_code.filter(|code| *code != STOPPED),
            description: String::new(),
        };
        let status = match outcome.status {
            _ if exit_code == Some(STOPPED) => Status::Canceled,
            Status::Done if background.is_some() => Status::Running,
            status => status,
        };
        let slot = builder.add(meta, [Step { status, ..Step::new(Body::Command(command)) }]);
        if let Some(shell) = background {
            self.shells.insert(shell, slot);
        }
    }
}

/// Applies a call that names a command's shell to that command. Returns whether that is all there
/// is to keep of the call.
fn follow(step: &mut Step, call: &Call<'_>, outcome: &Outcome) -> bool {
    let Body::Command(command) = &mut step.body else { return false };
    let terminal = &outcome.extensions[TERMINAL];
    let report = Report::new(&outcome.text, terminal);
    let is_poll = call.name == "get_output";
    if outcome.status != Status::Done && report.exit_code.is_none() {
        // A poll that is pending or was interrupted says nothing about the command.
        return is_poll && outcome.status != Status::Failed;
    }
    let is_kill = call.name == "kill_shell";
    // The shell of a command that has ended may have gone on to another.
    if step.status != Status::Running {
        return is_kill || (is_poll && command.output.contains(report.output.trim()));
    }
    if is_poll || terminal["text"].is_string() {
        terminal::add_output(&mut command.output, &report.output);
    }
    command.cwd = command.cwd.take().or_else(|| filled(field(terminal, &["cwd"]).to_owned()));
    if is_kill || report.exit_code == Some(STOPPED) {
        step.status = Status::Canceled;
    } else if report.exit_code.is_some() {
        (step.status, command.exit_code) = (Status::Done, report.exit_code);
    }
    is_poll || is_kill
}
