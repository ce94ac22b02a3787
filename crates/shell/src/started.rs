//! The jobs that a line started, and how much its exit code and output can say about each.

use std::cell::LazyCell;

use trajectory_format::Command;

use crate::job::Job;
use crate::parse::{Operator, SimpleCommand, parse};
use crate::programs::{self, Role};
use crate::{launchers, output};

/// A job, and what its place in the line lets the record say about it.
pub(crate) struct Started {
    pub job: Job,
    /// Whether the line can exit with 0 only if this job passed.
    pub passes_with_line: bool,
    /// Whether the line's error exit can be this job's.
    pub can_fail_line: bool,
    pub shown: Shown,
    /// Whether it prints the text of a file, a log or a page.
    pub shows_content: bool,
}

/// How much of what a command prints reaches the record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shown {
    /// All of it, or its end.
    Ending,
    /// Its start, as with `| head`.
    Start,
    /// Some lines, as with `| grep`.
    Part,
    /// It goes to a file.
    Nothing,
    /// It runs on in the background.
    Later,
}

/// The jobs of a line, without the looks that only filter another command's output.
pub(crate) fn started_jobs(
    command: &Command,
    locate: &mut impl FnMut(&str) -> String,
) -> Vec<Started> {
    let commands = parse(&command.command);
    let programs: Vec<_> = commands.iter().map(|it| launchers::unwrap(&it.words).0).collect();
    let echoed = LazyCell::new(|| {
        let commands = output::echoes(&command.output).flat_map(parse);
        commands.flat_map(|command| Job::all_of(&command)).collect::<Vec<_>>()
    });
    let mut started = Vec::new();
    for (index, simple) in commands.iter().enumerate() {
        let rest = &commands[index..];
        let pipeline_length = 1 + rest.iter().take_while(|it| it.then == Operator::Pipe).count();
        let pipeline = &rest[..pipeline_length.min(rest.len())];
        let filters = &programs[index + 1..index + pipeline.len()];
        let is_filter = index > 0 && commands[index - 1].then == Operator::Pipe;
        let is_last_chain =
            rest.iter().all(|it| !matches!(it.then, Operator::Sequence | Operator::Background));
        let is_harmless = programs::is_silent(&programs[index])
            || (is_filter && programs::is_harmless(&programs[index]));
        for job in Job::all_of(simple) {
            if is_harmless && job.role == Role::Look {
                continue;
            }
            let mut job = job.located(locate);
            if job.is_script() && job.check().is_some() {
                job.adopt(&echoed);
            }
            started.push(Started {
                passes_with_line: is_last_chain && filters.is_empty(),
                // With `pipefail`, and in PowerShell, `make | tail` fails when `make` does.
                can_fail_line: is_last_chain && filters.iter().all(|it| programs::is_harmless(it)),
                shown: shown(pipeline, filters),
                shows_content: !is_filter && job.role == Role::Look && shows_content(&job),
                job,
            });
        }
    }
    started
}

fn shown(pipeline: &[SimpleCommand], filters: &[String]) -> Shown {
    if pipeline.iter().any(|it| it.then == Operator::Background) {
        Shown::Later
    } else if pipeline.iter().any(|it| !it.outputs.is_empty() || it.is_muted) {
        Shown::Nothing
    } else if filters.iter().all(|it| programs::keeps_ending(it)) {
        Shown::Ending
    } else if filters.iter().all(|it| programs::is_harmless(it)) {
        Shown::Start
    } else {
        Shown::Part
    }
}

fn shows_content(look: &Job) -> bool {
    !matches!(look.tool.as_str(), "ls" | "pwd" | "wc" | "which" | "git status" | "git branch")
}
