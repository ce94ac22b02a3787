//! The process that hooks start: it archives conversations as their captures fall due.

use std::path::Path;

use camino::Utf8Path;
use eddy_archive::HookHint;
use eddy_briefing::Summarizer;
use eddy_capture::{Archiver, Job};
use eddy_recall::Memory;
use jiff::Timestamp;

use super::state::in_words;
use crate::error::{Error, Result};
use crate::handle::Eddy;

impl Eddy {
    /// Runs each capture when it is due, and returns when none is planned. It returns at once if
    /// another process is doing so.
    ///
    /// # Errors
    ///
    /// If the hooks' files cannot be used. A capture that fails shows in the status instead.
    pub fn serve_captures(&self) -> Result<()> {
        let served = self.capture().serve(&self.config().redactor, &mut Reloading(self));
        Ok(served
            .inspect_err(|error| self.log(&format!("the background process stopped: {error}")))?)
    }

    /// Archives one conversation. Returns a remark for the status.
    fn archive(&self, job: &Job) -> Result<Option<String>> {
        let mut memory = self.open_memory()?;
        let transcript = existing(job.transcript.as_deref());
        let hint = HookHint { id: &job.id, folder: job.project.as_deref() };
        match transcript {
            Some(path) => {
                memory.change(|archive, lock| archive.read_transcript(lock, path, Some(hint)))?
            }
            None => memory.catch_up()?,
        };
        for path in transcript.into_iter().chain(existing(job.spool.as_deref())) {
            if !memory.archive().has_read(path)? {
                return Err(Error::Unread { path: path.to_owned(), reason: None });
            }
        }
        let Ok(summary) = memory.archive().resolve(&job.id) else {
            return self.explain_missing(&memory, job).map(Some);
        };

        let config = self.config();
        if let Ok(now) = self.now().try_into() {
            eddy_briefing::forget_old_pushes(&config.data_dir, now);
        }
        let mut command = config.summarizer.clone();
        if let Some(program) = command.first_mut() {
            *program = self.environment().find_program(program);
        }
        let summarizer = Summarizer { command: &command, timeout: config.summarizer_timeout };
        Ok(match self.briefer(memory.archive()).refresh(&summary, summarizer, self.now()) {
            Ok(failure) => {
                failure.map(|failure| format!("the rule-made checkpoint stands: {failure}"))
            }
            Err(error) => Some(format!("its checkpoint was not written: {}", in_words(&error))),
        })
    }

    /// Catches up, and asks git about the project of the latest hook, which itself may not.
    fn prepare_brief(&self) -> Result<()> {
        let memory = self.memory()?;
        if let Some(folder) = self.latest_hook_folder() {
            self.brief(&memory, &memory.archive().project_of(folder)?)?;
        }
        Ok(())
    }

    /// A conversation that no catch-up found is a failure only if its agent's store is unreadable.
    fn explain_missing(&self, memory: &Memory, job: &Job) -> Result<String> {
        if job.spool.is_some() || job.transcript.is_some() {
            if memory.archive().is_forgotten(&job.id)? {
                self.capture().forget([&job.id])?;
            }
        } else {
            let sources =
                memory.archive().sources()?.into_iter().filter(|source| source.agent == job.agent);
            if let Some(problem) = sources.flat_map(|source| source.problems).next() {
                return Err(Error::Unread { path: problem.path, reason: Some(problem.reason) });
            }
        }
        Ok("nothing was archived: it is empty, excluded or forgotten, or eddy cannot find it"
            .into())
    }
}

/// Works under the settings as they are now: the user may have excluded a project during the wait.
struct Reloading<'a>(&'a Eddy);

impl Reloading<'_> {
    fn run<T>(&self, work: impl FnOnce(&Eddy) -> Result<T>) -> Result<T, String> {
        self.0.reload().and_then(|eddy| work(&eddy)).map_err(|error| in_words(&error))
    }
}

impl Archiver for Reloading<'_> {
    fn archive(&mut self, job: &Job) -> Result<Option<String>, String> {
        self.run(|eddy| {
            let remark = eddy.archive(job)?;
            eddy.log_failure(eddy.embed_some());
            Ok(remark)
        })
    }

    fn catch_up(&mut self) -> Result<(), String> {
        self.run(|eddy| eddy.prepare_brief().and(eddy.embed_some()))
    }

    fn clean_up(&mut self) -> Result<Option<Timestamp>, String> {
        self.run(Eddy::remove_transcripts)
    }
}

/// The agent drops old transcripts, and `forget` removes spools.
fn existing(path: Option<&Path>) -> Option<&Utf8Path> {
    path.and_then(Utf8Path::from_path).filter(|path| path.exists())
}
