//! What a command line does, as far as its text tells.

use crate::parse::{Operator, SimpleCommand, parse};
use crate::{Job, Role, launchers, programs};

/// A command line of a POSIX shell, PowerShell or cmd.
///
/// Its first 64 KiB and 200 simple commands are read, through three levels of `sh -c`.
#[derive(Clone, Debug)]
pub struct CommandLine {
    commands: Vec<SimpleCommand>,
}

impl CommandLine {
    /// Reads any text. What is no valid line gives some words all the same.
    pub fn parse(line: &str) -> Self {
        Self { commands: parse(line) }
    }

    /// The simple commands in order, other than `cd`.
    pub fn commands(&self) -> &[SimpleCommand] {
        &self.commands
    }

    /// The jobs in order. `locate` is given each one's folder, relative to where the line started
    /// unless the line names an absolute one, and returns the spelling to compare it by.
    pub fn jobs(&self, mut locate: impl FnMut(&str) -> String) -> Vec<Job> {
        let jobs = self.commands.iter().flat_map(Job::all_of);
        jobs.map(|job| job.located(&mut locate)).collect()
    }

    /// Whether the line changes nothing.
    pub fn only_looks(&self) -> bool {
        self.commands.iter().all(is_look)
    }

    /// Whether the line only shows or searches files other than logs, so that an error in its
    /// output is somebody's text and not an event.
    pub fn only_reads_files(&self) -> bool {
        let is_log =
            |word: &String| [".log", ".out", ".output"].iter().any(|end| word.ends_with(end));
        self.commands.iter().all(|command| {
            Job::all_of(command).iter().all(|job| programs::reads_files(&job.tool))
                && !command.words.iter().any(is_log)
        })
    }

    /// Whether all that the line prints comes from `program`.
    pub fn only_prints_from(&self, program: &str) -> bool {
        let (mut is_run, mut is_filter) = (false, false);
        for command in &self.commands {
            let (name, _) = launchers::unwrap(&command.words);
            let is_silent = programs::is_silent(&name) || name == "which" || name == "export";
            if name == program {
                is_run = true;
            } else if !is_filter && !is_silent {
                return false;
            }
            is_filter = command.then == Operator::Pipe;
        }
        is_run
    }
}

fn is_look(command: &SimpleCommand) -> bool {
    Job::all_of(command).iter().all(|job| job.role == Role::Look)
}
