//! `eddy doctor`, on what the readers passed over and on `exclude`.

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::claude::{put_log, rows};

const TEXTS: [&str; 2] = ["Plan the aquarium", "Here is a plan."];

#[test]
fn a_few_skipped_rows_are_reported_but_are_no_fault() {
    let home = Home::new();
    let [prompt, reply] = rows("dented", &TEXTS).try_into().unwrap();
    let log = format!("{prompt}\n{{\"type\":\"us\n{}\n{reply}\n", json!({"type": "hologram"}));
    home.put(".claude/projects/app/dented.jsonl", log);
    assert!(home.text(&["index"]).contains("Passed over 2 rows in 1 log"));
    let skipped = home.json(&["index"])["skipped"][0].take();
    assert_eq!((&skipped["torn"], &skipped["unknown"]), (&json!(1), &json!({"hologram": 1})));
    let text = home.text(&["doctor"]);
    assert!(
        text.contains("dented.jsonl: 1 row torn; 1 row of the unknown kind `hologram`"),
        "{text}"
    );
}

#[test]
fn a_log_whose_format_has_changed_is_named_and_fails_doctor() {
    let home = Home::new();
    let mut rows = rows("changed", &[TEXTS[0], TEXTS[1], "a", "b", "c", "d", "e", "f"]);
    for row in rows.iter_mut().skip(2).filter_map(Value::as_object_mut) {
        let message = row.remove("message").unwrap();
        row.insert("payload".to_owned(), message);
    }
    put_log(&home, "changed", &rows);
    for (command, code) in [("index", 0), ("doctor", 1)] {
        let output = home.run(&[command]);
        let text = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(code), "{text}");
        assert!(text.contains("seems to have changed") && text.contains("changed.jsonl"), "{text}");
    }
}

#[test]
fn an_exclude_entry_that_matches_nothing_is_named() {
    let home = Home::new();
    put_log(&home, "first", &rows("first", &TEXTS));
    home.configure("exclude = ['app', 'amce']");
    assert_eq!(home.json(&["doctor"])["unmatched_exclusions"], json!(["amce"]));
    assert!(home.text(&["doctor"]).contains("matches nothing so far: amce"));
}

#[test]
fn a_document_without_its_list_of_messages_has_changed_format() {
    let home = Home::new();
    home.put(
        ".gemini/tmp/app/chats/session-1.json",
        "{\n\"sessionId\": \"one\", \"history\": [{\"type\": \"user\"}]}",
    );
    let output = home.run(&["doctor"]);
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stdout).contains("session-1.json")
    );
}
