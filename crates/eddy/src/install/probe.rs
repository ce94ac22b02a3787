//! Starting eddy the way the agents do.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use camino::Utf8PathBuf;
use config_edit::{Launch, Shell};
use serde_json::{Value, json};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);

/// Runs the hook line for `launch`, which must print something.
pub fn hook(shell: Shell, launch: &Launch, search_path: &[Utf8PathBuf]) -> io::Result<()> {
    let (program, flags) = match shell {
        Shell::Posix => ("/bin/sh".into(), &["-c"][..]),
        Shell::GitBash => (bash_or_sh(search_path)?, &["-c"][..]),
        Shell::PowerShell => ("powershell".into(), &["-NoProfile", "-Command"][..]),
    };
    first_line(Command::new(program).args(flags).arg(shell.quiet_line(launch)), "").map(drop)
}

/// Devin Local takes these from the `PATH`. By its name alone, `bash` would be Windows' own
/// launcher of WSL.
fn bash_or_sh(search_path: &[Utf8PathBuf]) -> io::Result<Utf8PathBuf> {
    let names = ["bash", "sh"].map(|name| format!("{name}{}", std::env::consts::EXE_SUFFIX));
    let mut paths = names.iter().flat_map(|name| search_path.iter().map(move |it| it.join(name)));
    paths.find(|path| path.is_file()).ok_or_else(|| {
        io::Error::other(
            "neither `bash` nor `sh` is on the PATH. Add the `bin` folder of Git to it",
        )
    })
}

pub fn server(launch: &Launch) -> io::Result<()> {
    let client = json!({"name": "eddy doctor", "version": env!("CARGO_PKG_VERSION")});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    let mut command = Command::new(&launch.program);
    let answer = first_line(command.args(&launch.args).envs(&launch.env), &format!("{request}\n"))?;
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_line_for_windows_is_tried_through_a_shell_from_the_path() {
        let folder = tempfile::tempdir().unwrap();
        let search_path = [Utf8PathBuf::try_from(folder.path().to_owned()).unwrap()];
        let run = |program| hook(Shell::GitBash, &Launch::new(program, &["hook"]), &search_path);
        assert!(run(r"\bin\echo").unwrap_err().to_string().contains("neither `bash` nor `sh`"));
        std::os::unix::fs::symlink("/bin/sh", search_path[0].join("sh")).unwrap();
        run(r"\bin\echo").unwrap();
        assert!(run(r"\bin\gone").is_err());
    }
}
