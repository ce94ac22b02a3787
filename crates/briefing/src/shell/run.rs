//! Judges one run of a command line: which of its jobs passed, and which failed.

use trajectory_format::Command;

use super::line::{self, Simple, Then};
use super::output::{self, Reading};
use super::{Check, Job};
use crate::text::is_one_of;
use crate::text::path::Site;

/// Exit codes of a process that was interrupted, or whose reader went away.
const INTERRUPTED: [i32; 7] = [130, 141, 143, -1, -2, -15, 0xC000_013A_u32.cast_signed()];

/// The exit code of `timeout`, with which servers are tried out.
const TIMED_OUT: i32 = 124;

/// What became of the jobs of one command line.
#[derive(Debug, Default)]
pub(crate) struct Run {
    pub(crate) passed: Vec<Job>,
    pub(crate) failed: Vec<Job>,
    /// Run, but with no result on record.
    pub(crate) unknown: Vec<Job>,
    /// The exit code, if it is that of the failed jobs.
    pub(crate) exit_code: Option<i32>,
}

impl Run {
    pub(crate) fn of(command: &Command, site: &Site) -> Self {
        let parts = line::parse(&command.command);
        let exit_code = command.exit_code.filter(|code| !INTERRUPTED.contains(code));
        let mut run = Self::default();
        let mut suspects = Vec::new();
        let mut by_output = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            for job in jobs(part, command, site) {
                match exit_code.filter(|&code| speaks_for(&parts[index..], code)) {
                    Some(0) if job.check != Some(Check::Tests) => run.passed.push(job),
                    Some(TIMED_OUT) if job.check.is_none() => run.unknown.push(job),
                    Some(code) => suspects.push((job, code)),
                    None => by_output.push(job),
                }
            }
        }
        if suspects.is_empty() && by_output.is_empty() {
            return run;
        }
        let reading = output::read(&command.output);
        let mut failed = Vec::new();
        for (job, code) in suspects {
            if reading == Reading::NoTests
                && job.check == Some(Check::Tests)
                && matches!(code, 0 | 5)
            {
                continue;
            } else if code == 0 {
                run.passed.push(job);
            } else {
                failed.push(job);
                run.exit_code = Some(code);
            }
        }
        for job in by_output {
            let is_quiet_pass = job.check.is_some_and(|check| check != Check::Tests)
                && exit_code.is_some()
                && parts.iter().all(|part| !part.redirected);
            match reading {
                Reading::FailedTests | Reading::Errors
                    if job.check.is_some() || exit_code.is_some() =>
                {
                    failed.push(job);
                }
                Reading::Success => run.passed.push(job),
                Reading::Silence if is_quiet_pass => run.passed.push(job),
                _ => run.unknown.push(job),
            }
        }
        run.blame(failed, reading);
        run
    }

    /// Picks, among the jobs of a line that failed, those that the output points to.
    fn blame(&mut self, mut jobs: Vec<Job>, reading: Reading) {
        let is_test = |job: &Job| job.check == Some(Check::Tests);
        let culprit = match reading {
            Reading::FailedTests => jobs.iter().position(is_test),
            // The checks did their part, so it was what came after them.
            Reading::Success => jobs.len().checked_sub(1),
            _ => None,
        };
        if let Some(culprit) = culprit {
            jobs.truncate(culprit + 1);
            self.failed.extend(jobs.pop());
            self.passed.extend(jobs.into_iter().filter(|_| self.exit_code.is_some()));
            return;
        }
        if jobs.iter().any(|job| job.check.is_some()) {
            jobs.retain(|job| job.check.is_some());
        }
        if !jobs.iter().all(is_test) {
            jobs.retain(|job| !is_test(job));
        }
        self.failed = jobs;
    }
}

/// Whether the line's exit code tells how the first of `parts` ended.
fn speaks_for(parts: &[Simple], code: i32) -> bool {
    if code == 0 {
        // In `a && b | c`, a failure of `a` would have ended the line.
        let is_lost = parts.iter().any(|part| part.then == Then::Regardless);
        return parts[0].then != Then::Pipe && !is_lost;
    }
    // These pass their input on or print, and do not fail by themselves.
    let never_fails =
        |part: &Simple| is_one_of(&part.words[0], "tail|head|tee|cat|echo|Select-Object");
    parts.iter().all(|part| part.then != Then::Regardless)
        && parts[1..].iter().all(|part| never_fails(part) || !Job::all_of(part).is_empty())
}

fn jobs(part: &Simple, command: &Command, site: &Site) -> Vec<Job> {
    let mut jobs = Job::all_of(part);
    for job in &mut jobs {
        job.dir = site.locate(command.cwd.as_deref(), &job.dir);
        if job.is_script() && job.check.is_some() {
            let echoed = output::echoes(&command.output).flat_map(line::parse);
            job.inner = echoed
                .flat_map(|part| Job::all_of(&part))
                .filter(|inner| inner.check.is_some() && inner.is_known_tool())
                .map(|inner| job.running(inner))
                .collect();
        }
    }
    jobs
}
