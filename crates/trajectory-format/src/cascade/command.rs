//! Shell commands, joined with what later polls saw of them.

use prost::bytes::Bytes;

use super::{step_types, talk};
use crate::proto::{self, first_text, text};
use crate::text::{filled, first_filled, join, push_line};
use crate::{Body, Command, Status, Step, Tool};

/// How far back in a command's output a poll's text is looked for, beyond its own length.
const LOOK_BACK_BYTES: usize = 64 << 10;

pub(super) fn run(run: proto::RunCommand) -> Body {
    let old_line = join(" ", [run.old_program].into_iter().chain(run.old_args).map(text));
    let stdout = stream(run.old_stdout_output, [run.old_stdout, run.old_stdout_buffer]);
    let stderr = stream(run.old_stderr_output, [run.old_stderr, run.old_stderr_buffer]);
    Body::Command(Command {
        command: first_filled([text(run.line), text(run.proposed_line), old_line]),
        cwd: filled(proto::path([run.cwd])),
        output: first_filled([
            stream(run.output, []),
            both(stdout, &stderr),
            text(run.debug_output),
        ]),
        exit_code: run.exit_code,
        description: String::new(),
    })
}

/// Folds a poll into the step of its command. Without that step, it becomes one of its own.
pub(super) fn poll(poll: proto::CommandPoll, started: Option<&mut Step>) -> Option<Body> {
    let seen =
        first_filled([text(poll.output), both(text(poll.old_stdout), &text(poll.old_stderr))]);
    let fresh = text(poll.new_output);
    let failure = poll.failure.map(talk::failure).unwrap_or_default();
    let Some(Step { body: Body::Command(command), status, .. }) = started else {
        let exit = poll.exit_code.map(|code| format!("Exit code: {code}")).unwrap_or_default();
        let output = join("\n", [first_filled([seen, fresh]), failure, exit]);
        return Some(Body::Tool(Tool { name: "command_status".into(), output, ..Tool::default() }));
    };

    let output = &mut command.output;
    if seen.is_empty() {
        // A command that has its exit code has been given all of its output too.
        if command.exit_code.is_none() || !ends_around(output, &fresh) {
            output.push_str(&fresh);
        }
    } else if seen.starts_with(output.trim_end()) {
        *output = seen;
    } else if !ends_around(output, &seen) {
        if fresh.is_empty() {
            push_line(output, &seen);
        } else {
            output.push_str(&fresh);
        }
    }
    if !ends_around(output, &failure) {
        push_line(output, &failure);
    }
    if poll.status != 0 && command.exit_code.is_none() && *status != Status::Cleared {
        *status = step_types::status(poll.status);
    }
    command.exit_code = poll.exit_code.or(command.exit_code);
    None
}

fn stream<const N: usize>(output: Option<proto::Output>, retired: [Bytes; N]) -> String {
    let proto::Output { full, cut, coloured } = output.unwrap_or_default();
    first_filled([first_text([full, cut, coloured]), first_text(retired)])
}

fn both(mut stdout: String, stderr: &str) -> String {
    push_line(&mut stdout, stderr);
    stdout
}

/// Whether `part` is near the end of `output`.
fn ends_around(output: &str, part: &str) -> bool {
    let start = output.len().saturating_sub(part.len() + LOOK_BACK_BYTES);
    memchr::memmem::find(&output.as_bytes()[start..], part.as_bytes()).is_some()
}
