//! The `eddy` program. A command parses, calls a library and prints.

mod args;
mod browse;
mod carry;
mod config;
mod context;
mod demo;
mod doctor;
mod failure;
mod filters;
mod keep;
mod live;
mod output;
mod progress;
mod report;
mod setup;
mod work;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // Before clap, whose exit code for bad usage would block the user's prompt.
    if args::asks_for_hook(std::env::args_os().skip(1)) {
        live::hook();
        return ExitCode::SUCCESS;
    }
    args::Cli::parse_from(std::env::args_os().map(args::keep_as_text))
        .run()
        .unwrap_or_else(|error| failure::report(&error))
}
