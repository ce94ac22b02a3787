//! Starting eddy the way the agents do.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use config_edit::Shell;
use eddy_agent_logs::Setup;
use serde_json::{Value, json};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);

/// The hook line is silent and exits 0 even without a program, so it is run with `--help` added.
pub fn hook(setup: &Setup) -> io::Result<()> {
    let (shell, name, flags) = if cfg!(windows) {
        (Shell::PowerShell, "powershell", &["-NoProfile", "-Command"][..])
    } else {
        (Shell::Posix, "/bin/sh", &["-c"][..])
    };
    let line = shell.quiet_line(&setup.launch(&["hook", "--help"]));
    first_line(Command::new(name).args(flags).arg(line), "").map(drop)
}

pub fn server(setup: &Setup) -> io::Result<()> {
    let client = json!({"name": "eddy doctor", "version": env!("CARGO_PKG_VERSION")});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    let launch = setup.launch(&["mcp"]);
    let mut command = Command::new(launch.program);
    let answer = first_line(command.args(launch.args).envs(launch.env), &format!("{request}\n"))?;
    match serde_json::from_str::<Value>(&answer) {
        Ok(answer) if answer["result"]["serverInfo"].is_object() => Ok(()),
        _ => Err(io::Error::other("its answer is not MCP")),
    }
}

/// Sends `input`, waits for one line, and ends the process.
fn first_line(command: &mut Command, input: &str) -> io::Result<String> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (sender, receiver) = mpsc::channel();
    let output = child.stdout.take().expect("standard output is piped");
    thread::spawn(move || sender.send(BufReader::new(output).lines().next()));
    // A program that has already failed shows that by not answering.
    let _ = child.stdin.as_ref().expect("standard input is piped").write_all(input.as_bytes());
    let line = receiver.recv_timeout(ANSWER_TIMEOUT).ok().flatten();
    child.kill()?;
    child.wait()?;
    line.unwrap_or_else(|| Err(io::Error::other("it gave no answer")))
}
