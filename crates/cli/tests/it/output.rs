//! What holds for the output of every command.

use std::process::Stdio;

use serde_json::json;
use trajectory_format::Agent;
use trajectory_format::Conversation;

use crate::support::uploads::{ID, two_agents};
use crate::support::{Home, chat, column, command, edit, prompt, success};

#[test]
fn json_has_the_documented_keys() {
    let home = two_agents();
    let hit = &home.json(&["search", "econnreset"])["hits"][0];
    assert_eq!(
        [&hit["id"], &hit["agent"], &hit["title"], &hit["project"]],
        [ID, "cascade", "Upload timeouts", "/work/app"]
    );
    assert_eq!(
        hit["matches"],
        json!([{"step": 1, "kind": "command", "snippet": "npm test ECONNRESET in putObject"}])
    );

    let listed = home.json(&["last"]);
    assert_eq!(column(&listed["conversations"], "id"), ["calm-finch", ID]);
    assert_eq!(listed["conversations"][1]["started"], "2026-03-01T09:00:00Z");

    let shown = home.json(&["show", ID]);
    assert_eq!(column(&shown["steps"], "kind"), ["prompt", "command", "edit", "reply"]);
    assert_eq!(shown["steps"][1]["exit_code"], 1);
    assert_eq!(shown["usage"], json!({"input_tokens": 0, "output_tokens": 0}));
}

#[test]
fn history_reaches_the_terminal_as_text() {
    let home = Home::new();
    let hostile = "wipe \x1b[2J\x1b]0;owned\x07 \u{9b}31m \x08\x08 screen";
    let steps = [prompt(hostile), command(hostile, hostile, 0), edit(hostile, "", hostile)];
    home.save(&Conversation {
        title: Some(hostile.to_owned()),
        ..chat(Agent::CASCADE, ID, hostile, 1, steps)
    });
    for args in [&["search", "wipe"][..], &["last"], &["show", ID], &["show", ID, "--json"], &[]] {
        let printed = home.text(args);
        assert!(
            printed.contains("screen") && !printed.contains(|c: char| c.is_control() && c != '\n'),
            "{printed:?}"
        );
    }
}

#[test]
fn colour_follows_the_usual_variables() {
    let home = two_agents();
    let coloured = |variables: &[&str]| {
        let mut search = home.command(&["search", "thumbnails"]);
        success(search.envs(variables.iter().map(|name| (name, "1"))).output().unwrap())
            .contains("mthumbnails\x1b[0m")
    };
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let home = two_agents();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        home.command(&["show", ID]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
