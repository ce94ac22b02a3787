//! Runs the summariser within its limits.

use std::io;
use std::time::Instant;

use subprocess::{Exec, Job, Redirection};
#[cfg(unix)]
use subprocess::{ExecExt, JobExt};

use super::{Summarizer, SummarizerError};
use crate::text::complaint;

const MAX_OUTPUT: usize = 1_000_000;

/// What the command prints for `input`.
pub(super) fn run(summarizer: &Summarizer<'_>, input: String) -> Result<String, SummarizerError> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::TimedOut => SummarizerError::TimedOut(summarizer.timeout),
        _ => SummarizerError::Io(error),
    };
    // In a project's folder, an agent's CLI would leave a conversation of that project.
    let folder =
        tempfile::Builder::new().prefix(eddy_quote::SUMMARIZER_MARK).tempdir().map_err(failed)?;
    let (program, args) = summarizer.command.split_first().ok_or(SummarizerError::NoItems)?;
    let exec = Exec::cmd(program)
        .args(args)
        .cwd(folder.path())
        .env("EDDY_DISABLE", "1")
        .stdin(input.into_bytes())
        .stdout(Redirection::Pipe)
        .stderr(Redirection::Pipe);
    #[cfg(unix)]
    let exec = exec.setpgid();
    let mut job = exec.start().map_err(failed)?;

    let began = Instant::now();
    let mut converse = || {
        let talk = job.communicate().map_err(failed)?;
        let (out, err) = talk
            .limit_time(summarizer.timeout)
            .limit_size(MAX_OUTPUT)
            .read_string()
            .map_err(failed)?;
        if out.len() + err.len() >= MAX_OUTPUT {
            return Err(SummarizerError::TooLong);
        }
        let status =
            job.wait_timeout(summarizer.timeout.saturating_sub(began.elapsed())).map_err(failed)?;
        Ok((status.ok_or(SummarizerError::TimedOut(summarizer.timeout))?, out, err))
    };
    let (status, out, err) = converse().inspect_err(|_| kill(&job))?;
    if status.success() {
        return Ok(out);
    }
    let line = complaint(&err);
    let said = if line.is_empty() { line } else { format!(": {line}") };
    Err(SummarizerError::Failed { status: status.to_string(), said })
}

/// Also ends what the command started. It may have ended by itself, so errors say nothing.
fn kill(job: &Job) {
    #[cfg(unix)]
    {
        const SIGKILL: i32 = 9;
        let _ = job.send_signal_group(SIGKILL);
    }
    #[cfg(windows)]
    let _ = Exec::cmd("taskkill").args(["/T", "/F", "/PID", &job.pid().to_string()]).capture();
    let _ = job.kill();
}
