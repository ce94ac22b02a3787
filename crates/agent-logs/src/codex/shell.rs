//! Command lines and their output, without what Codex wraps them in.

use serde_json::Value;
use trajectory_format::Status;

use crate::json::{Json, list, record};
use crate::paths::SEPARATORS;
use crate::steps::Outcome;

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
    let shell = shell.rsplit(SEPARATORS).next().unwrap_or(shell).to_ascii_lowercase();
    matches!(
        (shell.trim_end_matches(".exe"), &*flag.to_ascii_lowercase()),
        ("sh" | "bash" | "zsh" | "dash" | "fish", "-c" | "-lc")
            | ("powershell" | "pwsh", "-c" | "-command")
            | ("cmd", "/c")
    )
}

/// The outcome in a tool's output, and the id of its process if that is still running.
pub fn unframe(text: &str) -> (Outcome, Option<String>) {
    if text.starts_with('{')
        && let Framed { output, metadata } = Json::new(text).parse()
        && output.is_text()
        && metadata.is_set()
    {
        return (
            Outcome::exited(metadata.parse::<Metadata>().exit_code.number(), output.text()),
            None,
        );
    }
    if HEADERS.iter().any(|header| text.starts_with(header))
        && let Some((headers, output)) = text.split_once("\nOutput:")
    {
        let value = |name| headers.lines().rev().find_map(|line| line.strip_prefix(name));
        let code = value("Exit code: ").or(value("Process exited with code "));
        let output = output.trim_start_matches(['\r', '\n']);
        let mut outcome = Outcome::exited(code.and_then(|code| code.parse().ok()), output);
        let process = value("Process running with session ID ");
        if process.is_some() {
            outcome.status = Status::Running;
        } else if headers.starts_with("Script failed") {
            outcome.status = Status::Failed;
        }
        return (outcome, process.map(str::to_owned));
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
    (Outcome::new(status, text), None)
}

/// The commands that a script of the `exec` tool spells out, each with its folder if it names one.
pub fn in_script(script: &str) -> Vec<(String, String)> {
    let calls = script.split("tools.").skip(1);
    calls
        .filter(|call| call.starts_with("exec_command(") || call.starts_with("shell_command("))
        .filter_map(|call| {
            let (line, rest) = literal(call, "cmd").or_else(|| literal(call, "command"))?;
            Some((line, literal(rest, "workdir").unwrap_or_default().0))
        })
        .collect()
}

/// The value in `key: "value"`, and the code after it.
fn literal<'a>(code: &'a str, key: &str) -> Option<(String, &'a str)> {
    code.match_indices(key).find_map(|(at, _)| {
        let value = code[at + key.len()..].trim_start_matches('"').strip_prefix(':')?;
        let mut values = serde_json::Deserializer::from_str(value).into_iter::<String>();
        let text = values.next()?.ok()?;
        let rest = value[values.byte_offset()..].trim_start();
        rest.starts_with([',', '}']).then_some((text, rest))
    })
}
