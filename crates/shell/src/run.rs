//! Judges one run of a command line: which of its jobs passed, and which failed.
//!
//! A line has one exit code, and it speaks only for some of the commands. In
//! `make; pytest | tail && echo done`, a 0 says nothing of `make` or `pytest`. The output decides
//! for those, and where it proves nothing their result is unknown.

use trajectory_format::{Body, Command, Status, Step};

use crate::evidence::Evidence;
use crate::job::Job;
use crate::output::{self, Report};
use crate::programs::{self, Role};
use crate::started::{Started, started_jobs};
use crate::verdict::Verdict;

/// Exit codes of a process that was interrupted, or whose reader went away.
const INTERRUPTED: [i32; 7] = [130, 141, 143, -1, -2, -15, 0xC000_013A_u32.cast_signed()];

/// The exit code of `timeout`. It ends a trial of a server, but a check that needs it hangs.
const TIMED_OUT: i32 = 124;

/// The exit code of pytest when it collects no tests.
const NO_TESTS: i32 = 5;

/// The exit code of `gh pr checks` while some are pending.
const PENDING: i32 = 8;

/// What became of one command line and of its jobs. A job that never started is in no list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// How the line as a whole ended.
    pub verdict: Verdict,
    /// The jobs that passed. A line that failed may have some: `make && make test`.
    pub passed: Vec<Job>,
    /// The jobs that failed, or those among which the failure lies.
    pub failed: Vec<Job>,
    /// The jobs that were started, with no result on record.
    pub unknown: Vec<Job>,
    /// The exit code, if it is that of the failed jobs and not, say, of a `| tail`.
    pub exit_code: Option<i32>,
}

impl Verdict {
    /// The verdict of a step's [`Run`]; `None` if the step is no command.
    pub fn of(step: &Step) -> Option<Self> {
        Run::of(step, |_| String::new()).map(|run| run.verdict)
    }
}

impl Run {
    /// Judges a step; `None` if it is no command. `locate` is as for
    /// [`CommandLine::jobs`](crate::CommandLine::jobs).
    pub fn of(step: &Step, mut locate: impl FnMut(&str) -> String) -> Option<Self> {
        let Body::Command(command) = &step.body else { return None };
        let (passed, failed, unknown) = Default::default();
        let mut run = Self { verdict: Verdict::Canceled, passed, failed, unknown, exit_code: None };
        if step.status == Status::Canceled {
            return Some(run);
        }
        let started = started_jobs(command, &mut locate);
        let has_check = started.iter().any(|it| it.job.check().is_some());
        match command.exit_code {
            Some(code) if INTERRUPTED.contains(&code) || (code == TIMED_OUT && !has_check) => {
                run.unknown.extend(started.into_iter().map(|it| it.job));
            }
            _ => run.judge(started, command, step.status),
        }
        Some(run)
    }

    /// Whether this run settles the failure of all the `failed` jobs.
    pub fn mends(&self, failed: &[Job]) -> bool {
        let is_mended = |failed| self.passed.iter().any(|job| job.mends(failed));
        !failed.is_empty() && failed.iter().all(is_mended)
    }

    fn judge(&mut self, started: Vec<Started>, command: &Command, status: Status) {
        // A 0 that was recorded for a step that did not end well is only a default.
        let has_ended = !matches!(status, Status::Running | Status::Failed);
        let exit_code = command.exit_code.filter(|&code| code != 0 || has_ended);
        let evidence = Evidence::new(&command.output, &started, exit_code.is_some(), has_ended);
        let (mut by_exit, mut by_output) = (Vec::new(), Vec::new());
        for it in started {
            let verdict = match exit_code {
                Some(0) if it.passes_with_line => {
                    let ran_nothing = it.job.is_test() && evidence.report() == Report::NoTests;
                    if ran_nothing { Verdict::Unknown } else { Verdict::Passed }
                }
                Some(code) if code != 0 && it.can_fail_line => {
                    by_exit.push(it);
                    continue;
                }
                _ => evidence.verdict(&it),
            };
            match verdict {
                Verdict::Passed => self.passed.push(it.job),
                Verdict::Failed => by_output.push(it.job),
                _ => self.unknown.push(it.job),
            }
        }
        let mut is_broken = status == Status::Failed;
        match exit_code.filter(|&code| code != 0) {
            Some(code) if !by_exit.is_empty() => self.blame_exit(by_exit, code, &evidence),
            Some(_) => is_broken = true,
            None => {}
        }
        if !by_output.is_empty() && !self.failed.iter().any(Job::is_work) {
            (self.failed, self.exit_code) = (likeliest(by_output, evidence.report()), None);
        }
        if !self.failed.is_empty()
            && let Some(complaint) = output::miscall(&command.output)
        {
            // What is not found is named; in the wrong folder, the first command fails.
            let named = self.failed.iter().position(|job| complaint.contains(job.program()));
            let mut job = self.failed.swap_remove(named.unwrap_or(0));
            job.miscalled = true;
            self.failed = vec![job];
        }
        let is_proven = exit_code == Some(0) || self.passed.iter().any(Job::is_work);
        let is_open = self.unknown.iter().any(|job| Some(job.role) >= evidence.top_role);
        self.verdict = if is_broken || !self.failed.is_empty() {
            Verdict::Failed
        } else if is_proven && !is_open {
            Verdict::Passed
        } else {
            Verdict::Unknown
        };
    }

    /// Finds which of the commands that `&&` joins made the line exit with `code`.
    fn blame_exit(&mut self, chain: Vec<Started>, code: i32, evidence: &Evidence<'_>) {
        let (mut jobs, is_checked): (Vec<_>, Vec<_>) =
            chain.into_iter().map(|it| (it.job, it.passes_with_line)).unzip();
        let report = evidence.report();
        let is_answer = |job: &Job| programs::answers(&job.tool) && matches!(code, 1 | PENDING);
        if report == Report::NoTests && code == NO_TESTS {
            self.unknown.append(&mut jobs);
            return;
        }
        if let Some(culprit) = culprit(&jobs, evidence.output, report) {
            jobs.truncate(culprit + 1);
            // The chain went on past these, which proves nothing for one that was piped.
            for (job, is_checked) in jobs.drain(..culprit).zip(is_checked) {
                if is_checked {
                    self.passed.push(job);
                } else {
                    self.unknown.push(job);
                }
            }
        } else if let Some(commit) = jobs.iter().position(|job| job.tool == "git commit") {
            // The commit is not confirmed, so nothing after it ran.
            jobs.truncate(commit + 1);
        }
        let has_error = matches!(report, Report::TestsFailed | Report::ToolFailed | Report::Errors);
        if jobs.iter().any(is_answer) && !(has_error && jobs.iter().any(Job::is_work)) {
            self.unknown.append(&mut jobs);
        } else {
            (self.failed, self.exit_code) = (likeliest(jobs, report), Some(code));
        }
    }
}

/// The first job of a failed `&&` chain that did not pass, if the output tells.
fn culprit(jobs: &[Job], output: &str, report: Report) -> Option<usize> {
    let complains = |job: &Job| !job.is_work() && output.lines().any(|line| job.wrote(line));
    let script = |name| jobs.iter().position(|job| job.tool.strip_prefix("npm ") == Some(name));
    let last = jobs.len() - 1;
    let commit = jobs[..last].iter().position(|job| job.tool == "git commit");
    match report {
        _ if let Some(index) = jobs.iter().position(complains) => Some(index),
        _ if let Some(index) = commit.filter(|_| output::confirms_commit(output)) => {
            Some(index + 1)
        }
        Report::TestsFailed if let Some(index) = jobs.iter().position(Job::is_test) => Some(index),
        Report::TestsPassed if let Some(index) = jobs.iter().rposition(Job::is_test) => {
            Some(last.min(index + 1))
        }
        Report::Success if !jobs.iter().any(Job::is_test) => Some(last),
        Report::ToolFailed | Report::TestsFailed => {
            output::started_scripts(output).filter_map(script).max()
        }
        _ => None,
    }
}

/// Of the jobs that may have failed, those that matter most and fit the output.
fn likeliest(mut jobs: Vec<Job>, report: Report) -> Vec<Job> {
    let rank = |job: &Job| {
        let fits = job.is_test() == (report == Report::TestsFailed);
        (job.role.min(Role::Work), job.check().is_some(), fits)
    };
    let best = jobs.iter().map(rank).max();
    jobs.retain(|job| Some(rank(job)) == best);
    jobs
}
