//! Judges one run of a command line: which of its jobs passed, and which failed.
//!
//! A line has one exit code, and it speaks only for some of the commands. In
//! `make; pytest | tail && echo done`, a 0 says nothing of `make` or `pytest`. The output decides
//! for those, and where it proves nothing their result is unknown.

use std::cell::{LazyCell, OnceCell};

use trajectory_format::{Body, Command, Status, Step};

use crate::output::{self, Report};
use crate::parse::{Operator, SimpleCommand, parse};
use crate::{Check, Job, Role, Verdict, launchers, programs};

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
        let evidence = Evidence {
            output: &command.output,
            report: OnceCell::new(),
            has_exited: exit_code.is_some(),
            has_ended,
            is_mixed: started.iter().any(|it| it.shows_content),
            top_role: started.iter().map(|it| it.job.role.min(Role::Work)).max(),
        };
        let (mut by_exit, mut by_output) = (Vec::new(), Vec::new());
        for it in started {
            let verdict = match exit_code {
                Some(0) if it.passes_with_line && !is_test(&it.job) => Verdict::Passed,
                Some(0) if it.passes_with_line => match evidence.report() {
                    Report::NoTests => Verdict::Unknown,
                    _ => Verdict::Passed,
                },
                Some(code) if code != 0 && it.can_fail_line => {
                    by_exit.push(it.job);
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
    fn blame_exit(&mut self, mut jobs: Vec<Job>, code: i32, evidence: &Evidence<'_>) {
        let report = evidence.report();
        let is_answer = |job: &Job| programs::answers(&job.tool) && matches!(code, 1 | PENDING);
        if report == Report::NoTests && code == NO_TESTS {
            self.unknown.append(&mut jobs);
            return;
        }
        if let Some(culprit) = culprit(&jobs, evidence.output, report) {
            jobs.truncate(culprit + 1);
            self.passed.extend(jobs.drain(..culprit));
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
    let complains = |job: &Job| !job.is_work() && output.lines().any(|line| is_from(job, line));
    let script = |name| jobs.iter().position(|job| job.tool.strip_prefix("npm ") == Some(name));
    let last = jobs.len() - 1;
    let commit = jobs[..last].iter().position(|job| job.tool == "git commit");
    match report {
        _ if let Some(index) = jobs.iter().position(complains) => Some(index),
        _ if let Some(index) = commit.filter(|_| output::confirms_commit(output)) => {
            Some(index + 1)
        }
        Report::TestsFailed if let Some(index) = jobs.iter().position(is_test) => Some(index),
        Report::TestsPassed if let Some(index) = jobs.iter().rposition(is_test) => {
            Some(last.min(index + 1))
        }
        Report::Success if !jobs.iter().any(is_test) => Some(last),
        Report::ToolFailed | Report::TestsFailed => {
            output::started_scripts(output).filter_map(script).max()
        }
        _ => None,
    }
}

/// Of the jobs that may have failed, those that matter most and fit the output.
fn likeliest(mut jobs: Vec<Job>, report: Report) -> Vec<Job> {
    let rank = |job: &Job| {
        let fits = is_test(job) == (report == Report::TestsFailed);
        (job.role.min(Role::Work), job.check().is_some(), fits)
    };
    let best = jobs.iter().map(rank).max();
    jobs.retain(|job| Some(rank(job)) == best);
    jobs
}

fn is_test(job: &Job) -> bool {
    job.check() == Some(Check::Tests)
}

/// Whether a line is a message such as `ls: cannot access 'x'` from this job's program.
fn is_from(job: &Job, line: &str) -> bool {
    line.strip_prefix(job.program()).is_some_and(|rest| rest.starts_with(": "))
}

/// What the record says about the jobs for which the exit code does not speak.
struct Evidence<'a> {
    output: &'a str,
    /// Most lines exit with 0 or only look, and their output is never read.
    report: OnceCell<Report>,
    has_exited: bool,
    has_ended: bool,
    /// Whether the line also prints files or logs, whose errors are not its own.
    is_mixed: bool,
    /// The most important role in the line, with checks counted as work.
    top_role: Option<Role>,
}

impl Evidence<'_> {
    fn report(&self) -> Report {
        *self.report.get_or_init(|| Report::of(self.output))
    }

    fn verdict(&self, started: &Started) -> Verdict {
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
            Report::NoTests if is_test(job) => {
                is_whole && !job.is_partial() && self.output.contains("Doc-tests")
            }
            // A test runner's build succeeds before any test has run.
            Report::Success if is_test(job) => is_whole,
            Report::Success => self.has_ended && (is_check || self.has_exited),
            _ if is_test(job) || !self.has_exited => false,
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
        if lines.peek().is_some() && lines.all(|line| is_from(job, line)) {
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

/// A job, and what its place in the line lets the record say about it.
struct Started {
    job: Job,
    /// Whether the line can exit with 0 only if this job passed.
    passes_with_line: bool,
    /// Whether the line's error exit can be this job's.
    can_fail_line: bool,
    shown: Shown,
    /// Whether it prints the text of a file, a log or a page.
    shows_content: bool,
}

/// How much of what a command prints reaches the record.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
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
fn started_jobs(command: &Command, locate: &mut impl FnMut(&str) -> String) -> Vec<Started> {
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
