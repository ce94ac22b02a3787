//! The hidden command that hooks start: it archives conversations as their captures fall due.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use camino::Utf8Path;
use eddy_capture::{Action, Job};
use eddy_recall::{Memory, Sighting};

use super::hook::push::after_capture;
use crate::context::Context;

pub fn run(context: &Context) -> Result<()> {
    let config = context.config();
    let mut archiver = Archiver { first_folder: env::current_dir().unwrap_or_default() };
    leave_project(context);
    let capture = context.eddy.capture();
    Ok(capture.serve(&config.redactor, &mut archiver).inspect_err(|error| {
        capture.log(&config.redactor, &format!("the background process stopped: {error}"));
    })?)
}

/// A folder that a process waits in cannot be unmounted, nor deleted on Windows.
fn leave_project(context: &Context) {
    let _ = env::set_current_dir(&context.eddy.environment().home);
}

struct Archiver {
    /// Where relative paths in variables start.
    first_folder: PathBuf,
}

impl Archiver {
    /// The settings as they are now: the user may have excluded a project during the wait.
    fn context(&self) -> Result<Context> {
        let _ = env::set_current_dir(&self.first_folder);
        Context::new(false, false).inspect(leave_project)
    }
}

impl Action for Archiver {
    fn serialize(&mut self, job: &Job) -> Result<Option<String>, String> {
        self.context().and_then(|context| serialize(&context, job)).map_err(in_words)
    }

    fn catch_up(&mut self) -> Result<(), String> {
        self.context().and_then(|context| context.memory()).map(drop).map_err(in_words)
    }
}

fn in_words(error: anyhow::Error) -> String {
    format!("{error:#}")
}

fn serialize(context: &Context, job: &Job) -> Result<Option<String>> {
    let mut memory = context.open_memory()?;
    let transcript = existing(job.transcript.as_deref());
    match transcript {
        Some(path) => memory.catch_up_with_transcript(
            path,
            Sighting { id: &job.id, folder: job.project.as_deref() },
        )?,
        None => memory.catch_up()?,
    };
    for path in transcript.into_iter().chain(existing(job.spool.as_deref())) {
        ensure!(memory.has_read(path)?, "cannot read {path}");
    }
    if memory.resolve(&job.id).is_err() {
        return why_missing(&memory, job).map(Some);
    }
    Ok(after_capture(context, &memory, &job.id))
}

/// The editor drops old transcripts, and `forget` removes spools.
fn existing(path: Option<&Path>) -> Option<&Utf8Path> {
    path.and_then(Utf8Path::from_path).filter(|path| path.exists())
}

/// A conversation that no catch-up found is a failure only if its agent's store is unreadable.
fn why_missing(memory: &Memory, job: &Job) -> Result<String> {
    let has_own_copy = job.spool.is_some() || job.transcript.is_some();
    let sources = memory.sources()?.into_iter().filter(|source| source.agent == job.agent);
    if !has_own_copy && let Some(problem) = sources.flat_map(|source| source.problems).next() {
        bail!("cannot read {}: {}", problem.path, problem.reason);
    }
    Ok("nothing was archived: it is empty, excluded or forgotten, or eddy cannot find it"
        .to_owned())
}
