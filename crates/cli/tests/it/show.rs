//! `eddy show`.

use serde_json::json;
use trajectory_format::Agent;

use crate::support::uploads::{ID, two_agents};
use crate::support::{Home, chat, fake_token, prompt};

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
