//! Archives that released versions wrote.

use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use rusqlite::Connection;
use serde_json::{Value, json};
use trajectory_format::Agent;

use crate::support::logs::Log;
use crate::support::*;

/// The sealed file in the backup of format 2.
const SEALED: &str = "sealed/windsurf/cascade/charts.pb";

/// Later versions may add keys.
fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(key, value)| holds(&actual[key], value))
        }
        (Value::Array(own), Value::Array(items)) => {
            own.len() == items.len() && own.iter().zip(items).all(|(own, item)| holds(own, item))
        }
        _ => actual == expected,
    }
}

/// A home with a released archive, and a source that it has forgotten.
fn home_with(archive: &str, place: &str) -> Home {
    let home = Home::new();
    home.put(home.data_dir().join(place).join("archive.db"), frozen(archive));
    let forgotten = r#"{"type":"user_input","user_input":{"user_response":"Forgotten"}}"#;
    home.put(".windsurf/transcripts/errand.jsonl", forgotten);
    home
}

/// Tells how many conversations the file `name` holds.
fn assert_shown_as_in(home: &Home, name: &str) -> usize {
    let expected = String::from_utf8(frozen(name)).unwrap();
    for line in expected.lines() {
        let expected: Value = serde_json::from_str(line).unwrap();
        let shown = home.json(&["show", expected["id"].as_str().unwrap()]);
        assert!(holds(&shown, &expected), "{shown:#}");
    }
    expected.lines().count()
}

fn assert_whole(home: &Home) {
    let count = assert_shown_as_in(home, "format-1.jsonl");
    assert_eq!(column(&home.json(&["last"])["conversations"], "id").len(), count);
    assert_eq!(home.found("pie"), ["charts"]);
    assert_eq!(home.json(&["doctor"])["ok"], true);
    assert!(home.text(&["note", "--project", "/home/dev/tides"]).contains("chart datum"));
}

#[test]
fn format_1_opens_whole() {
    let home = home_with("format-1.db", "");
    let left_by_a_killed_backup =
        home.put(home.data_dir().join("backup.db"), frozen("format-1.db"));
    assert_whole(&home);
    assert!(!left_by_a_killed_backup.exists());
    let brief = home.text(&["brief", "--project", "/home/dev/tides"]);
    assert!(brief.contains("chart datum") && brief.contains("Never round"), "{brief}");
}

/// So this fails when the schema changes without a migration.
#[test]
fn every_released_archive_gets_the_tables_of_a_new_one() {
    let layout = |home: Home| {
        home.text(&["index"]);
        let sql = "SELECT format('%s %s %s %s %s %s', own.name, c.name, c.type, c.\"notnull\", c.dflt_value, c.pk)
                   FROM sqlite_schema AS own LEFT JOIN pragma_table_info(own.name) AS c
                   UNION ALL SELECT format('%s %s %s', own.name, c.seqno, c.name)
                   FROM sqlite_schema AS own JOIN pragma_index_info(own.name) AS c
                   UNION ALL SELECT format('%s %s %s %s', own.name, c.\"from\", c.\"table\", c.on_delete)
                   FROM sqlite_schema AS own JOIN pragma_foreign_key_list(own.name) AS c
                   UNION ALL SELECT format('%s %s %s', own.name, c.cid, c.name)
                   FROM sqlite_schema AS own JOIN pragma_table_info(own.name) AS c ORDER BY 1";
        let db = Connection::open(home.data_dir().join("archive.db")).unwrap();
        let mut select = db.prepare(sql).unwrap();
        select.query_map([], |row| row.get(0)).unwrap().collect::<Result<Vec<String>, _>>().unwrap()
    };
    let new = layout(Home::new());
    for archive in ["format-1.db", "format-2.db", "format-2-backup/archive.db"] {
        assert_eq!(layout(home_with(archive, "")), new, "{archive}");
    }
}

fn assert_format_2_whole(home: &Home) {
    assert_eq!(assert_shown_as_in(home, "format-2.jsonl"), 7);
    assert_eq!(home.held_in(APP), ["calm-owl", "charts", "fork", "survey"]);
    assert_eq!(home.held_in("/home/dev/buoys"), ["survey"]);
    for (word, id) in
        [("pie", "charts"), ("dugong", "survey"), ("lynx", "fork"), ("otter", "survey")]
    {
        assert_eq!(home.found(word), [id], "{word}");
    }
    assert!(home.found("Forgotten").is_empty());
    assert_eq!(
        home.json(&["how", "make tides", "--project", APP])["commands"][0]["command"],
        "make tides"
    );
    let brief = home.text(&["brief", "--project", APP]);
    assert!(brief.contains("chart datum") && brief.contains("Never round"), "{brief}");
    assert!(!brief.contains("Never use feet"), "{brief}");
    assert_eq!(home.json(&["doctor"])["ok"], true);
}

#[test]
fn format_2_opens_whole() {
    let home = home_with("format-2.db", "");
    assert_format_2_whole(&home);
    // The lesser copy is there too, so a turn that only it had outlasts a new save.
    home.save(&chat(Agent::CASCADE, "charts", APP, 1, [prompt("Plot the tide table.")]));
    assert_eq!(home.found("legend"), ["charts"]);
}

#[test]
fn a_backup_of_format_2_restores_and_can_be_brought_up_to_date() {
    let home = home_with("format-2-backup/archive.db", "../backup");
    let backup = home.data_dir().join("../backup");
    for name in ["redacted.txt", SEALED] {
        home.put(backup.join(name), frozen(&format!("format-2-backup/{name}")));
    }
    home.text(&["restore", backup.as_str()]);
    assert!(fs::read(backup.join("archive.db")).unwrap() == frozen("format-2-backup/archive.db"));
    assert_format_2_whole(&home);

    let other = Home::new();
    assert_eq!(other.json(&["backup", backup.as_str()])["sealed"]["raw"], json!([]));
    other.text(&["restore", backup.as_str()]);
    assert_format_2_whole(&other);
    other.text(&["restore", backup.as_str(), "charts"]);
    assert!(other.sealed_file("charts").is_file());
}

#[test]
fn a_backup_of_format_1_restores_and_can_be_brought_up_to_date() {
    let home = home_with("format-1.db", "../backup");
    let backup = home.data_dir().join("../backup");
    home.text(&["restore", backup.as_str()]);
    assert_eq!(fs::read(backup.join("archive.db")).unwrap(), frozen("format-1.db"));
    assert_whole(&home);

    let other = Home::new();
    other.text(&["backup", backup.as_str()]);
    other.text(&["restore", backup.as_str()]);
    assert_whole(&other);
}

#[test]
fn a_migration_survives_a_kill_at_any_moment() {
    const KILLS: u32 = 8;
    let start = Instant::now();
    home_with("format-1.db", "").text(&["last"]);
    let whole_run = start.elapsed();
    for round in 0..KILLS {
        let home = home_with("format-1.db", "");
        let mut child = home.command(&["last"]).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(whole_run * round / KILLS);
        child.kill().unwrap();
        child.wait().unwrap();
        assert_whole(&home);
    }
}

#[cfg(unix)]
#[test]
fn without_room_to_migrate_format_1_still_answers() {
    for blocks in [0, 40, 200] {
        let home = home_with("format-1.db", "");
        assert!(success(home.run_in_little_room(blocks, &["search", "pie"])).contains("charts"));
        assert_whole(&home);
    }
}

#[test]
fn what_format_1_spelled_into_ids_becomes_relations() {
    let home = home_with("format-1-relations.db", "");
    assert_eq!(home.held_in(APP), ["bird-of-paradise", "calm-owl", "original", "paradise"]);
    assert_eq!(home.found("dugong"), ["original"]);
    assert_eq!(home.json(&["forget", "paradise", "--dry-run"])["attached"], json!([]));

    // The forgotten session stays out, and the archived one is not added again.
    for (name, word) in [("brave-wren", "gecko"), ("calm-owl", "tapir")] {
        home.save(&chat(Agent::DEVIN, name, APP, 1, [prompt(word)]));
    }
    assert_eq!([home.found("gecko"), home.found("tapir")].concat(), ["calm-owl"]);

    // A fork leaves its original once their logs are read again.
    let start = Log::new("original", APP, 0).turn("Design the otter cart", "Two options.");
    start.clone().turn("Take the lynx design", "Built.").save(&home);
    start.fork("fork", 100).turn("Try the heron design", "Tried.").save(&home);
    assert_eq!(
        ["otter", "lynx", "heron"].map(|word| home.found(word)),
        [["original"], ["original"], ["fork"]]
    );
    assert_eq!(home.json(&["show", "original"])["steps"].as_array().unwrap().len(), 4);
}
