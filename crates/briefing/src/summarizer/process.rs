//! Runs the summariser within its limits.

use std::io::{self, Read, Write};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::{Summarizer, SummarizerError};
use crate::text::complaint;

const MAX_OUTPUT: usize = 1_000_000;

/// How often a command that has closed its output is asked whether it has ended.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// What the command prints for `input`.
pub(super) fn run(summarizer: &Summarizer<'_>, input: String) -> Result<String, SummarizerError> {
    // In a project's folder, an agent's CLI would leave a conversation of that project.
    let folder = tempfile::Builder::new().prefix(eddy_quote::SUMMARIZER_MARK).tempdir();
    let folder = folder.map_err(SummarizerError::Io)?;
    let (program, args) = summarizer.command.split_first().ok_or(SummarizerError::NoItems)?;
    let mut command = eddy_files::program::command(program, args);
    command.current_dir(folder.path()).env("EDDY_DISABLE", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().map_err(SummarizerError::Io)?;

    let (status, [out, err]) =
        converse(&mut child, input, summarizer.timeout).inspect_err(|_| kill(&mut child))?;
    if status.success() {
        return Ok(out);
    }
    let line = complaint(&err);
    let said = if line.is_empty() { line } else { format!(": {line}") };
    Err(SummarizerError::Failed { status: status.to_string(), said })
}

/// How the command ended, with its standard output and its standard error.
fn converse(
    child: &mut Child,
    input: String,
    timeout: Duration,
) -> Result<(ExitStatus, [String; 2]), SummarizerError> {
    let began = Instant::now();
    let time_left = || timeout.saturating_sub(began.elapsed());
    let mut stdin = child.stdin.take().expect("it is piped");
    // The command need not read its input.
    thread::spawn(move || stdin.write_all(input.as_bytes()));
    let (sender, receiver) = mpsc::channel();
    read_in_thread(0, child.stdout.take().expect("it is piped"), sender.clone());
    read_in_thread(1, child.stderr.take().expect("it is piped"), sender);

    let (mut outputs, mut length) = ([String::new(), String::new()], 0);
    for _ in 0..outputs.len() {
        let (stream, read) =
            receiver.recv_timeout(time_left()).map_err(|_| SummarizerError::TimedOut(timeout))?;
        let bytes = read.map_err(SummarizerError::Io)?;
        length += bytes.len();
        if length >= MAX_OUTPUT {
            return Err(SummarizerError::TooLong);
        }
        outputs[stream] = String::from_utf8_lossy(&bytes).into_owned();
    }
    loop {
        match child.try_wait().map_err(SummarizerError::Io)? {
            Some(status) => return Ok((status, outputs)),
            None if time_left().is_zero() => return Err(SummarizerError::TimedOut(timeout)),
            None => thread::sleep(POLL_INTERVAL),
        }
    }
}

fn read_in_thread(
    stream: usize,
    pipe: impl Read + Send + 'static,
    sender: Sender<(usize, io::Result<Vec<u8>>)>,
) {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = pipe.take(MAX_OUTPUT as u64).read_to_end(&mut bytes);
        sender.send((stream, read.map(|_| bytes)))
    });
}

/// Also ends what the command started. It may have ended by itself, so errors say nothing.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "the standard library cannot signal a process group")]
    // SAFETY: it takes no pointers. The child has not been waited for, so the group is still its own.
    unsafe {
        libc::killpg(child.id().cast_signed(), libc::SIGKILL);
    }
    #[cfg(windows)]
    let _ = std::process::Command::new("taskkill")
        .args(["/T", "/F", "/PID", &child.id().to_string()])
        .output();
    let _ = child.kill();
    let _ = child.wait();
}
