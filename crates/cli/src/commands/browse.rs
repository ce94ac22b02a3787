//! `eddy browse`.

use std::io::{self, IsTerminal};
use std::process::{Command, ExitCode};

use anyhow::Result;
use eddy::Environment;
use eddy_tui::{Options, Resume};

use crate::context::{self, Context};
use crate::failure::{bad_usage, failure};
use crate::filters::Filters;

#[derive(clap::Args)]
pub struct Args {
    /// Words to search for; you can also type them there
    words: Vec<String>,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let environment = context::environment()?;
    let program = context.program();
    let instead = format!("`{program} search`, `last` and `show` print text or JSON.");
    if context.json {
        return Err(bad_usage("`browse` prints no JSON", instead));
    }
    let is_dumb = environment.var("TERM").is_some_and(|name| name == "dumb");
    if is_dumb || !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(failure("`browse` needs a terminal", instead));
    }
    if context.is_demo() {
        // No catch-up may still be writing when the demo's folder is removed.
        context.memory()?;
    }
    let Filters { project, agent: agents, since, until } = args.filters;
    let options = Options {
        words: args.words.join(" "),
        filters: eddy_tui::Filters { project, agents, since, until },
        no_colour: environment.var("NO_COLOR").is_some(),
        is_caught_up: context.is_demo(),
        clipboard: eddy_tui::Clipboard::of(&environment),
    };
    match eddy_tui::browse(&context.eddy, options)? {
        Some(resume) => {
            context.refuse_demo("resume")?;
            start_agent(&resume, &environment)
        }
        None => Ok(ExitCode::SUCCESS),
    }
}

fn start_agent(
    Resume { command: words, folder, .. }: &Resume,
    environment: &Environment,
) -> Result<ExitCode> {
    let mut command = environment.command(&words[0], &words[1..]);
    if let Some(folder) = folder {
        command.current_dir(folder).env("PWD", folder);
    }
    hand_over(command).map_err(|error| {
        let place = folder.as_ref().map(|folder| format!(" in {folder}")).unwrap_or_default();
        failure(
            format!("cannot start `{}`: {error}", words[0]),
            format!("Once it is on your PATH, run `{}`{place}.", words.join(" ")),
        )
    })
}

/// The agent takes the place of this process, and so gets the terminal and its signals.
#[cfg(unix)]
fn hand_over(mut command: Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn hand_over(mut command: Command) -> io::Result<ExitCode> {
    // Ctrl-C is a key of the agent's. If it ended eddy, the shell and the agent would share the terminal.
    signal_hook::flag::register(signal_hook::consts::SIGINT, std::sync::Arc::default())?;
    Ok(if command.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
