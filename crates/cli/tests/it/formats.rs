//! Archives that released versions wrote.

use std::fs;

use camino::Utf8Path;
use serde_json::Value;

use crate::support::*;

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

#[test]
fn format_1_opens_whole() {
    let samples = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/archive");
    let home = Home::new();
    home.put(home.data_dir().join("archive.db"), fs::read(samples.join("format-1.db")).unwrap());
    home.put(
        ".windsurf/transcripts/errand.jsonl",
        r#"{"type":"user_input","user_input":{"user_response":"Forgotten"}}"#,
    );

    let expected = fs::read_to_string(samples.join("format-1.jsonl")).unwrap();
    for line in expected.lines() {
        let expected: Value = serde_json::from_str(line).unwrap();
        let shown = home.json(&["show", expected["id"].as_str().unwrap()]);
        assert!(holds(&shown, &expected), "{shown:#}");
    }
    assert_eq!(
        column(&home.json(&["last"])["conversations"], "id").len(),
        expected.lines().count()
    );
    assert_eq!(home.found("pie"), ["charts"]);
    assert_eq!(home.json(&["doctor"])["ok"], true);
    if cfg!(unix) {
        let brief = home.text(&["brief", "--project", "/home/dev/tides"]);
        assert!(brief.contains("chart datum") && brief.contains("Never round"), "{brief}");
    }
}
