//! `eddy show`.

use serde_json::json;
use trajectory_format::Agent;

use crate::support::uploads::{ID, two_agents};
use crate::support::{APP, Home, chat, command, edit, fake_token, prompt, rejected_edit, reply};

#[test]
fn ids_resolve_by_any_unique_start() {
    let home = two_agents();
    home.save(&chat(
        Agent::CASCADE,
        "0a1b2c3d-9999-4000-8000-000000000002",
        "/work/app",
        2,
        [prompt("Other")],
    ));
    assert!(home.error(&["show", "0a1b2c3d"], 1).contains("several ids"));
    assert!(home.error(&["show", "ffff"], 1).contains("eddy last"));
    assert!(home.text(&["last"]).contains("0a1b2c3d-0 "));
    assert_eq!(home.json(&["show", "0A1B2C3D-0"])["id"], ID);
}

#[test]
fn a_file_is_shown_redacted_and_not_archived() {
    let home = Home::new();
    let row = json!({"type": "user_input", "user_input": {"user_response": format!("use {}", fake_token())}});
    let file = home.put("notes/old.jsonl", row.to_string());
    let shown = home.text(&["show", file.as_str()]);
    assert!(shown.contains("use [redacted:") && !shown.contains(&fake_token()));
    assert!(!home.data_dir().exists());
    assert!(home.error(&["show", "notes/missing.pb"], 1).contains("missing.pb"));
}

#[test]
fn the_outline_has_each_turn_with_its_work() {
    let home = Home::new();
    let steps = [
        prompt("Make the\nuploads retry"),
        edit("/home/dev/app/upload.py", "a\n", "b\n"),
        command("pytest", "1 failed", 1),
        edit("/home/dev/app/upload.py", "b\n", "c\n"),
        rejected_edit("/home/dev/app/setup.py"),
        command("pytest", "1 passed", 0),
        prompt("Thanks"),
        reply("You are welcome."),
    ];
    home.save(&chat(Agent::CASCADE, ID, APP, 1, steps));
    insta::assert_snapshot!(home.text(&["show", ID, "--outline"]));
    let shown = home.json(&["show", ID, "--outline"]);
    assert_eq!(shown["turns"][0]["files"], json!(["/home/dev/app/upload.py"]));
    assert_eq!(shown["turns"][1]["steps"], json!({"start": 6, "end": 8}));
    let from_file = home.json(&["show", home.sealed_file(ID).as_str(), "--outline"]);
    assert_eq!(from_file["turns"], shown["turns"]);
}

#[test]
fn words_without_a_command_point_to_search() {
    let home = Home::new();
    let message = home.error(&["--demo", "charged", "twice"], 2);
    assert!(message.contains("search charged twice`") && message.contains("--demo"), "{message}");
    assert!(home.error(&["rate limit"], 2).contains("`eddy search 'rate limit'`"));
    assert!(home.error(&["serch", "retry"], 2).contains("'search'"));
    assert!(!home.error(&["team", "nonsense"], 2).contains("eddy search"));
}
