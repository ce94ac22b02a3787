//! Tests of the crate's public API.

mod invocations;
mod lines;
mod mending;
mod verdicts;

use eddy_shell::Run;
use trajectory_format::{Body, Command, Step};

/// A step from `LINE => CODE` and the lines of its output. The code `?` is none.
fn step(record: &str) -> Step {
    let (command, result) = record.split_once(" => ").expect("a record has an arrow");
    let (code, output) = result.split_once('\n').unwrap_or((result, ""));
    let (command, output) = (command.to_owned(), output.to_owned());
    Step::new(Body::Command(Command {
        command,
        output,
        exit_code: code.parse().ok(),
        ..Command::default()
    }))
}

fn run(record: &str) -> Run {
    Run::of(&step(record), str::to_owned).expect("the step is a command")
}
