//! Command lines and their output, without what Codex wraps them in.

use serde_json::Value;
use trajectory_format::{ForeignPath, Status};

use crate::logs::json::{Json, record};
use crate::logs::steps::CallResult;
use trajectory_format::json::list;

/// How the lines start that may stand above `Output:`.
const HEADERS: [&str; 10] = [
    "Command: ",
    "Chunk ID: ",
    "Wall time",
    "Exit code: ",
    "Process exited ",
    "Process running ",
    "Original token count: ",
    "Total output lines: ",
    "Duration: ",
    "Script ",
];

record! { struct Framed { output, metadata } }
record! { struct Metadata { exit_code } }

/// The line that a string or a list of words stands for.
pub fn command_line(command: &Value) -> String {
    let words: Vec<_> = list(command).iter().filter_map(Value::as_str).collect();
    match words[..] {
        [] => command.as_str().unwrap_or_default().to_owned(),
        [shell, .., flag, script] if runs_script(shell, flag) => script.to_owned(),
        ["apply_patch", ..] => words.join(" "),
        _ => shlex::try_join(words.iter().copied()).unwrap_or_else(|_| words.join(" ")),
    }
}

fn runs_script(shell: &str, flag: &str) -> bool {
    let shell = ForeignPath::new(shell).name().to_ascii_lowercase();
    matches!(
        (shell.trim_end_matches(".exe"), &*flag.to_ascii_lowercase()),
        ("sh" | "bash" | "zsh" | "dash" | "fish", "-c" | "-lc")
            | ("powershell" | "pwsh", "-c" | "-command")
            | ("cmd", "/c")
    )
}

/// The result in a tool's output, and the id of its process or script if that is still running.
pub fn unframe(text: &str) -> (CallResult, Option<String>) {
    if text.starts_with('{')
        && let Framed { output, metadata } = Json::new(text).parse()
        && output.is_text()
        && metadata.is_set()
    {
        return (
            CallResult::exited(metadata.parse::<Metadata>().exit_code.number(), output.text()),
            None,
        );
    }
    if HEADERS.iter().any(|header| text.starts_with(header))
        && let Some((headers, output)) = text.split_once("\nOutput:")
    {
        let value = |name| headers.lines().rev().find_map(|line| line.strip_prefix(name));
        let code = value("Exit code: ").or(value("Process exited with code "));
        let output = output.trim_start_matches(['\r', '\n']);
        let mut result = CallResult::exited(code.and_then(|code| code.parse().ok()), output);
        let process =
            value("Process running with session ID ").or(value("Script running with cell ID "));
        if process.is_some() {
            result.status = Status::Running;
        } else if headers.starts_with("Script failed") {
            result.status = Status::Failed;
        } else if headers.starts_with("Script terminated") {
            result.status = Status::Canceled;
        }
        return (result, process.map(str::to_owned));
    }
    let starts = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let is_stopped = starts(&[
        "aborted",
        "exec command rejected by user",
        "patch rejected by user",
        "rejected by user",
    ]) || (starts(&["Wall time"]) && text.contains("\naborted by user"))
        || (starts(&["exec_command failed"]) && text.contains("rejected by user"));
    let status = if is_stopped {
        Status::Canceled
    } else if starts(&[
        "exec_command failed",
        "execution error",
        "failed in sandbox",
        "failed to parse",
    ]) {
        Status::Failed
    } else {
        Status::Done
    };
    (CallResult::new(status, text), None)
}
