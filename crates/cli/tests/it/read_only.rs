//! Where the data folder cannot be written, answers come from what is archived and say so.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;
use trajectory_format::Agent;

use crate::support::mcp_client::Client;
use crate::support::zoo::{WALRUS, furnished, talk};
use crate::support::{Home, success};

fn chmod(home: &Home, mode: &str, path: &str) {
    success(
        Command::new("chmod").args(["-R", mode, path]).current_dir(&home.path).output().unwrap(),
    );
}

/// The program as a sandbox runs it. Permissions do not stop root, so root runs it as nobody.
fn sandboxed(home: &Home, args: &[&str]) -> Command {
    const NOBODY: u32 = 65534;
    let mut command = Command::new(home.path.join("eddy"));
    command.args(args).current_dir(&home.path).env_clear().env("HOME", &home.path);
    if home.path.metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

#[test]
fn reading_commands_mcp_export_and_backup_answer_and_say_that_they_may_be_behind() {
    let home = furnished();
    home.text(&["index"]);
    home.save(&talk(Agent::CASCADE, "33333333-late", "/work/zoo", 9, "lemur"));
    // Another user may not reach the build folder.
    success(Command::new("cp").arg(env!("CARGO_BIN_EXE_eddy")).arg(&home.path).output().unwrap());
    chmod(&home, "a+rwX", ".");
    chmod(&home, "a-w", home.data_dir().as_str());

    let commands = [
        (&[][..], "3 conversations"),
        (&["search", "walrus"], "11111111"),
        (&["--json", "last"], WALRUS),
        (&["show", WALRUS], "upstairs"),
        (&["handoff", WALRUS], "walrus"),
        (&["brief", "--project", "/work/zoo"], "zoo"),
        (&["note", "--project", "/work/zoo"], "no notes"),
        (&["how", "make"], "No command"),
        (&["stats"], "3 conversations"),
        (&["export", "--all", "--out", "pages"], "Exported 3"),
        (&["backup", "backup"], "3 conversations"),
    ];
    let outputs = commands.map(|(args, _)| sandboxed(&home, args).output().unwrap());
    let strict = ["index", "doctor"].map(|name| sandboxed(&home, &[name]).output().unwrap());
    let arguments = json!({"name": "recall", "arguments": {"query": "walrus", "project": "all"}});
    let reply = Client::connect(sandboxed(&home, &["mcp"])).request("tools/call", arguments);
    chmod(&home, "u+w", ".");

    for ((args, expected), output) in commands.into_iter().zip(outputs) {
        let warning = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(warning.starts_with("This may be behind"), "{args:?}: {warning}");
        let answer = success(output);
        assert!(answer.contains(expected), "{args:?}: {answer}");
    }
    assert_eq!(strict.map(|output| output.status.code()), [Some(1); 2]);
    let answer = reply["result"]["content"][0]["text"].as_str().unwrap();
    assert!(answer.contains("id=11111111") && answer.contains("may be behind"), "{answer}");
    assert!(home.run(&["search", "lemur"]).stderr.is_empty());
}
