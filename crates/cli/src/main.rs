//! The `eddy` program. A command parses, calls a library and prints.

mod args;
mod commands;
mod context;
mod demo;
mod failure;
mod filters;
mod output;
mod pager;
mod progress;
mod questions;
mod sources;
mod style;
mod when;

use std::process::ExitCode;

fn main() -> ExitCode {
    // A hook does not go through clap. Its exit code for bad usage, 2, would block the user's prompt.
    if args::asks_for_hook(std::env::args_os().skip(1)) {
        commands::hook::run();
        return ExitCode::SUCCESS;
    }
    args::parse(std::env::args_os()).run().unwrap_or_else(|error| failure::report(&error))
}
