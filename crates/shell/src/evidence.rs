//! Judges a job by the output, where the exit code is lost or was never recorded.

use std::cell::OnceCell;

use crate::job::Job;
use crate::output::{self, Report};
use crate::programs::Role;
use crate::started::{Shown, Started};
use crate::verdict::Verdict;

/// The output of a line, and what is known about it.
pub(crate) struct Evidence<'a> {
    pub output: &'a str,
    /// Most lines exit with 0 or only look, and their output is never read.
    report: OnceCell<Report>,
    has_exited: bool,
    has_ended: bool,
    /// Whether the line also prints files or logs, whose errors are not its own.
    is_mixed: bool,
    /// The most important role in the line, with checks counted as work.
    pub top_role: Option<Role>,
}

impl<'a> Evidence<'a> {
    pub fn new(output: &'a str, started: &[Started], has_exited: bool, has_ended: bool) -> Self {
        Self {
            output,
            report: OnceCell::new(),
            has_exited,
            has_ended,
            is_mixed: started.iter().any(|it| it.shows_content),
            top_role: started.iter().map(|it| it.job.role.min(Role::Work)).max(),
        }
    }

    pub fn report(&self) -> Report {
        *self.report.get_or_init(|| Report::of(self.output))
    }

    /// The verdict of a job for which the exit code does not speak.
    pub fn verdict(&self, started: &Started) -> Verdict {
        let Started { job, shown, .. } = started;
        if *shown == Shown::Later {
            return Verdict::Unknown;
        }
        if !job.is_work() {
            return self.verdict_of_minor(job);
        }
        // The subject of a commit often has words such as "error".
        if job.tool == "git commit" && output::confirms_commit(self.output) {
            return Verdict::Passed;
        }
        let is_check = job.check().is_some();
        let is_whole = self.has_exited && *shown == Shown::Ending;
        let passes = match self.report() {
            Report::TestsFailed | Report::ToolFailed if is_check => return Verdict::Failed,
            Report::TestsFailed | Report::ToolFailed | Report::Errors
                if !self.is_mixed && (is_check || self.has_exited) =>
            {
                return Verdict::Failed;
            }
            Report::TestsPassed => self.has_ended && (is_check || self.has_exited),
            // `cargo test | tail` ends with the doc-tests, which run last and are often none.
            Report::NoTests if job.is_test() => {
                is_whole && !job.is_partial() && self.output.contains("Doc-tests")
            }
            // A test runner's build succeeds before any test has run.
            Report::Success if job.is_test() => is_whole,
            Report::Success => self.has_ended && (is_check || self.has_exited),
            _ if job.is_test() || !self.has_exited => false,
            Report::Silence if is_check => matches!(shown, Shown::Ending | Shown::Start),
            Report::Neutral | Report::NoTests if is_check => is_whole,
            Report::Silence | Report::Neutral | Report::NoTests => *shown != Shown::Nothing,
            _ => false,
        };
        if passes { Verdict::Passed } else { Verdict::Unknown }
    }

    /// What a look or a chore prints is mostly someone else's text, so little of it counts.
    fn verdict_of_minor(&self, job: &Job) -> Verdict {
        let mut lines = self.output.lines().filter(|line| !line.trim().is_empty()).peekable();
        if lines.peek().is_some() && lines.all(|line| job.wrote(line)) {
            return Verdict::Failed;
        }
        let is_speaker = job.role == Role::Chore && self.top_role == Some(Role::Chore);
        if !self.has_exited {
            Verdict::Unknown
        } else if is_speaker && !self.is_mixed && self.report() == Report::Errors {
            Verdict::Failed
        } else {
            Verdict::Passed
        }
    }
}
