//! A better reader corrects the archive, and what this build does not know survives it.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};
use trajectory_format::Agent;

use crate::support::logs::Log;
use crate::support::*;

fn archive(home: &Home) -> Connection {
    Connection::open(home.data_dir().join("archive.db")).unwrap()
}

/// Rewrites the JSON lines of the only conversation's page that starts at `first_step`.
fn rewrite_page(home: &Home, first_step: i64, change: impl FnOnce(&mut Vec<Value>)) {
    let db = archive(home);
    let page: Vec<u8> = db
        .query_row("SELECT data FROM pages WHERE first_step = ?1", [first_step], |row| row.get(0))
        .unwrap();
    let text = String::from_utf8(zstd::decode_all(&page[..]).unwrap()).unwrap();
    let mut lines = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    change(&mut lines);
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let page = zstd::bulk::compress(text.as_bytes(), 1).unwrap();
    db.execute("UPDATE pages SET data = ?1 WHERE first_step = ?2", (page, first_step)).unwrap();
}

/// Makes the archive one that an older reader wrote, with what `change` does to its steps.
fn as_read_earlier(home: &Home, change: impl FnOnce(&mut Vec<Value>)) {
    home.text(&["index"]);
    rewrite_page(home, 0, change);
    let older = "UPDATE copies SET version = 1; UPDATE sources SET version = 1, stamp = 0;
                 UPDATE state SET sources_digest = 0, epoch = 0; DELETE FROM cursors";
    archive(home).execute_batch(older).unwrap();
}

fn texts(home: &Home, id: &str) -> Vec<String> {
    column(&home.json(&["show", id])["steps"], "text")
}

#[test]
fn a_better_reader_replaces_what_the_source_holds_and_keeps_the_rest() {
    let home = Home::new();
    let log = Log::new("talk", APP, 0)
        .turn("Cut from the log", "Gone too.")
        .turn("Fix the cart", "Fixed.");
    let mut log = log.row("user", json!("Caveat")).with("isMeta", true.into());
    log.save(&home);
    let notice_at = log.rows[4]["timestamp"].clone();
    as_read_earlier(&home, |steps| {
        steps[2]["text"] = "<wrapper>Fix the cart</wrapper>".into();
        steps[3]["text"] = "[redacted:password].".into();
        steps.push(json!({"kind": "prompt", "text": "Caveat", "at": notice_at, "actor": "user", "status": "done"}));
    });
    log.rows.drain(..2);
    log.save(&home);
    assert_eq!(texts(&home, "talk"), ["Cut from the log", "Gone too.", "Fix the cart", "Fixed."]);
    assert!(home.found("wrapper").is_empty());
}

#[test]
fn a_correction_keeps_reverted_turns_in_their_place() {
    let home = Home::new();
    let mut talk = chat(Agent::CASCADE, "talk", APP, 1, ["one", "undone", "two"].map(prompt));
    let last = talk.steps.pop().unwrap();
    home.save(&talk);
    home.text(&["index"]);
    talk.steps[1] = last;
    home.save(&talk);
    as_read_earlier(&home, |steps| steps[2]["text"] = "misread".into());
    assert_eq!(texts(&home, "talk"), ["one", "undone", "two"]);
    assert_eq!(home.json(&["show", "talk"])["steps"][1]["reverted"], true);
}

#[test]
fn a_correction_does_not_bring_back_what_a_dropped_pattern_removed() {
    let home = Home::new();
    Log::new("talk", APP, 0).turn("About falcon77", "Noted.").save(&home);
    home.configure("redact = ['falcon\\d+']");
    as_read_earlier(&home, |steps| steps[1]["text"] = "misread".into());
    home.configure("");
    assert_eq!(texts(&home, "talk"), ["About [redacted:custom]", "Noted."]);
}

#[test]
fn an_older_backup_does_not_undo_a_correction() {
    let home = Home::new();
    let source = Log::new("talk", APP, 0).turn("Fix the cart", "Fixed.").save(&home);
    as_read_earlier(&home, |steps| steps[0]["text"] = "misread".into());
    home.put("backup/archive.db", fs::read(home.data_dir().join("archive.db")).unwrap());
    home.text(&["index"]);
    fs::remove_file(source).unwrap();
    home.text(&["restore", "backup"]);
    assert_eq!(texts(&home, "talk"), ["Fix the cart", "Fixed."]);
}

#[test]
fn verdicts_are_made_again_by_newer_rules() {
    let home = Home::new();
    home.save(&chat(Agent::CASCADE, "talk", APP, 1, [prompt("Build"), command("make", "", 0)]));
    home.text(&["index"]);
    let older = "UPDATE actions SET verdict = 'failed'; UPDATE state SET verdicts_version = 0";
    archive(&home).execute_batch(older).unwrap();
    assert_eq!(column(&home.json(&["how", "make"])["commands"], "command"), ["make"]);
}

#[test]
fn an_unknown_agent_and_kind_of_step_survive_a_backup_and_a_restore() {
    let home = Home::new();
    let source = Log::new("talk", APP, 0).turn("Sing", "Done.").save(&home);
    home.text(&["index"]);
    fs::remove_file(source).unwrap();
    let song =
        json!({"kind": "song", "verses": ["a nightingale"], "actor": "agent", "status": "done"});
    rewrite_page(&home, 0, |steps| steps[1] = song.clone());
    rewrite_page(&home, -1, |head| head[0]["agent"] = "minstrel".into());
    let renamed = "UPDATE conversations SET agent = 'minstrel'; UPDATE ids SET agent = 'minstrel'";
    archive(&home).execute_batch(renamed).unwrap();
    assert_eq!(home.json(&["doctor"])["ok"], true);
    home.text(&["backup", "backup"]);
    assert_eq!(home.json(&["backup", "backup"])["set_aside"], Value::Null);

    let new = Home::new();
    new.text(&["restore", home.path.join("backup").as_str()]);
    let shown = new.json(&["show", "talk"]);
    assert_eq!(
        [&shown["agent"], &shown["steps"][1]["kind"], &shown["steps"][1]["verses"]],
        [&json!("minstrel"), &song["kind"], &song["verses"]]
    );
    assert_eq!(new.found("nightingale"), ["talk"]);
}

#[test]
fn a_secret_that_a_later_turn_reveals_leaves_the_earlier_ones() {
    let home = Home::new();
    let secret = format!("velvet{}xq", 6 * 80);
    let log = Log::new("talk", APP, 0).turn(&format!("Try {secret} there"), "Trying.");
    log.save(&home);
    assert_eq!(home.found(&secret), ["talk"]);
    log.run(&format!("export DB_PASSWORD={secret}"), "").save(&home);
    home.text(&["index"]);
    assert_eq!(home.files_holding(&secret), [""; 0]);
}
