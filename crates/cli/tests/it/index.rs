//! `eddy index`, and the sources in `eddy doctor`.

use std::fs;

use serde_json::json;
use trajectory_format::Agent;
use trajectory_format::Conversation;

use crate::support::uploads::{ID, two_agents};
use crate::support::{Home, chat, column, command, edit, fake_token, feed, prompt, reply, success};

#[test]
fn a_session_that_devin_dropped_stays_archived_but_is_no_source() {
    let home = two_agents();
    home.text(&["index"]);
    rusqlite::Connection::open(home.devin_store())
        .unwrap()
        .execute("UPDATE sessions SET hidden = 1", [])
        .unwrap();
    assert_eq!(home.found("thumbnails"), ["calm-finch"]);
    let sources = home.json(&["doctor"])["sources"].as_array().unwrap().clone();
    assert_eq!(
        sources.iter().map(|source| source["conversations"].as_u64().unwrap()).sum::<u64>(),
        1
    );
}

#[test]
fn bad_sources_are_counted_and_named_and_cost_nothing_else() {
    let home = two_agents();
    home.put(home.sealed_file("torn"), [7; 100]);
    let report = home.text(&["index"]);
    assert!(
        report.contains("1 trajectory failed authentication") && report.contains("torn.pb"),
        "{report}"
    );
    let doctor = home.run(&["doctor", "--json"]);
    let checked: serde_json::Value = serde_json::from_slice(&doctor.stdout).unwrap();
    assert_eq!((doctor.status.code(), &checked["ok"]), (Some(1), &json!(false)));
    let sealed = &checked["sources"][0];
    assert_eq!(
        [&sealed["conversations"], &sealed["failed_authentication"], &sealed["unreadable"]],
        [1, 1, 0]
    );

    fs::remove_file(home.sealed_file("torn")).unwrap();
    assert_eq!(home.json(&["doctor"])["ok"], true);
}

#[test]
fn secrets_are_in_no_file_and_files_are_private() {
    let home = Home::new();
    let secret = fake_token();
    let steps = [
        prompt(&secret),
        command(&secret, &secret, 0),
        edit(&format!("/work/{secret}"), "", &secret),
        reply("kestrel"),
    ];
    home.save(&Conversation {
        title: Some(secret.clone()),
        ..chat(Agent::CASCADE, ID, "/work/app", 1, steps)
    });
    assert!(!home.text(&["show", ID, "--json"]).contains(&secret[4..]));
    assert!(!home.files_holding("kestrel").is_empty());
    assert!(home.files_holding(&secret[4..]).is_empty());
    #[cfg(unix)]
    {
        let mode =
            |path| std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o777;
        assert_eq!(mode(home.data_dir()), 0o700);
        assert!(
            crate::support::files_below(&home.data_dir())
                .into_iter()
                .all(|file| mode(file) == 0o600)
        );
    }
}

#[test]
fn the_users_patterns_reach_the_archive_only_when_asked() {
    let home = Home::new();
    let mut conversation = chat(
        Agent::CASCADE,
        ID,
        "/work/app",
        1,
        [prompt("Ask about project falcon77 today"), reply("Noted."), prompt("And falcon78?")],
    );
    let later = conversation.steps.pop().unwrap();
    home.save(&conversation);
    home.text(&["index"]);
    home.configure("redact = ['falcon\\d+']");
    conversation.steps.push(later);
    home.save(&conversation);
    let texts = || column(&home.json(&["show", ID])["steps"], "text");
    assert_eq!(
        texts(),
        ["Ask about project [redacted:custom] today", "Noted.", "And [redacted:custom]?"]
    );
    home.configure("");
    assert_eq!(texts(), ["Ask about project falcon77 today", "Noted.", "And [redacted:custom]?"]);
    home.configure("redact = ['falcon\\d+']");

    assert!(home.error(&["index", "--rescrub"], 1).contains("1 passage in 1 conversation"));
    success(feed(home.command(&["index", "--rescrub"]), "y\n"));
    assert_eq!(texts()[0], "Ask about project [redacted:custom] today");
    assert!(home.files_holding("falcon7").is_empty());
    assert_eq!(
        success(feed(home.command(&["redact"]), "a falcon1\r\n")),
        "a [redacted:custom]\r\n"
    );
}
