//! What readers say about the rows that they pass over.

use serde_json::{Value, json};

use crate::{CLAUDE, CODEX, FIXTURES, GEMINI, fixture, lines, prompts, reading};

const LOGS: [(&str, &str); 3] =
    [(CLAUDE, "claude.jsonl"), (CODEX, "codex.jsonl"), (GEMINI, "gemini.jsonl")];

fn said(text: &str) -> String {
    json!({"type": "user", "message": {"content": text}}).to_string()
}

#[test]
fn a_sound_log_has_nothing_skipped_and_a_time_for_every_step() {
    for (agent, name) in FIXTURES {
        let reading = reading(agent, name, fixture(name)).unwrap();
        assert!(reading.skipped.is_empty(), "{name}: {:?}", reading.skipped);
        let mut times =
            reading.conversation.iter().flat_map(|it| &it.steps).filter_map(|step| step.at);
        assert!(times.all(|at| reading.row_times.binary_search(&at).is_ok()), "{name}");
    }
}

#[test]
fn a_row_that_is_left_out_still_gives_its_time() {
    let row =
        json!({"type": "system", "subtype": "turn_duration", "timestamp": "2026-01-01T00:00:00Z"});
    let reading = reading(CLAUDE, "a.jsonl", lines(&[row])).unwrap();
    assert_eq!((reading.conversation, reading.row_times.len()), (None, 1));
}

#[test]
fn a_few_bad_rows_are_counted_and_are_no_drift() {
    for (agent, name) in LOGS {
        let log = fixture(name)
            + "{\"type\":\"novel\"}\n{\"type\":\"us\n{\"type\":\"novel\"}\n{\"type\":\"being writ";
        let skipped = reading(agent, name, log).unwrap().skipped;
        assert_eq!(
            (skipped.torn, json!(skipped.unknown), skipped.drift),
            (1, json!({"novel": 2}), None)
        );
    }
}

#[test]
fn a_renamed_field_or_kind_is_drift() {
    for (agent, name) in LOGS {
        let essential = if agent == CODEX { "\"payload\":" } else { "\"content\":" };
        for (old, new) in [
            (essential, "\"body\":"),
            ("\"type\":", "\"sort\":"),
            ("\"type\":\"", "\"type\":\"new_"),
        ] {
            let changed = fixture(name).replace(old, new);
            assert!(reading(agent, name, changed).unwrap().skipped.drift.is_some(), "{name} {old}");
        }
    }
}

#[test]
fn a_change_at_the_end_of_a_long_log_is_drift() {
    let log =
        (said("Old") + "\n").repeat(100) + &"{\"type\":\"user\",\"body\":\"New\"}\n".repeat(3);
    let drift = reading(CLAUDE, "a.jsonl", log).unwrap().skipped.drift;
    assert_eq!(drift.unwrap(), "3 of 103 rows lack a field, such as user without message");
}

#[test]
fn the_names_of_unknown_kinds_are_bounded() {
    let rows: Vec<Value> =
        (0..100).map(|n| json!({"type": format!("{n}\u{1b}{}", "x".repeat(500))})).collect();
    let unknown = reading(CLAUDE, "a.jsonl", lines(&rows)).unwrap().skipped.unknown;
    assert_eq!((unknown.len(), unknown.values().sum::<u32>()), (17, 100));
    assert!(unknown.keys().all(|name| name.len() <= 48 && !name.contains('\u{1b}')));
}

#[test]
fn whole_rows_beside_damage_are_read() {
    let [a, b] = [said("A {\"x\\"), said("B")];
    let (first, both) = (vec!["A {\"x\\"], vec!["A {\"x\\", "B"]);
    for (line, kept, torn) in [
        (format!("\0\0{a}\0\0{b}\0"), both.clone(), 0),
        (format!("{a}{b}"), both, 0),
        (format!("{a}{{\"type\":\"us"), first.clone(), 1),
        (format!("{{\"type\":\"us{a}"), first.clone(), 1),
        (format!("{}{a}", &b[..=b.find(':').unwrap()]), first, 1),
        // This one is a part of the row that was torn.
        (format!("{{\"data\":{a}"), vec![], 1),
        (said("C@D").replace('@', "\t"), vec!["C\tD"], 0),
    ] {
        let reading =
            reading(CLAUDE, "a.jsonl", format!("{{\"type\":\"mode\"}}\n{line}\n")).unwrap();
        assert_eq!(reading.skipped.torn, torn, "{line}");
        assert_eq!(prompts(&reading.into_conversation()), kept, "{line}");
    }
}
