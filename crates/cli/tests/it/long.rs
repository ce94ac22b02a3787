//! Conversations that are too long to be loaded for every question.

use serde_json::json;

use crate::support::claude::{put_log, rows};
use crate::support::logs::Log;
use crate::support::{APP, Home};

/// Writes a log of this many steps. A rewind at the end takes back all from step `kept` on.
fn put(home: &Home, steps: usize, kept: Option<usize>) {
    let text = |step: usize| match step {
        _ if step % 400 == 2 => format!("Never import pkg{step}."),
        _ => format!("Text {step}"),
    };
    let texts: Vec<_> = (0..steps).map(text).collect();
    let mut rows = rows("s1", &Vec::from_iter(texts.iter().map(String::as_str)));
    rows.iter_mut().for_each(|row| row["timestamp"] = json!("2026-03-01T09:00:00Z"));
    if let Some(kept) = kept {
        rows.push(rows[kept].clone());
        rows[steps]["uuid"] = json!("again");
    }
    put_log(home, "s1", &rows);
}

#[test]
fn a_brief_goes_on_from_its_checkpoint_to_the_same_text() {
    let grown = Home::new();
    for (steps, kept, has_rule) in [(600, None, false), (900, None, true), (900, Some(700), false)]
    {
        let whole = Home::new();
        let [grown, whole] = [&grown, &whole].map(|home| {
            put(home, steps, kept);
            home.text(&["brief", "--project", APP])
        });
        assert_eq!(grown, whole);
        assert_eq!(grown.contains("pkg802"), has_rule, "{grown}");
    }
}

#[test]
fn show_and_export_reach_every_step() {
    let home = Home::new();
    put(&home, 1400, None);
    let shown = home.json(&["show", "s1", "--step", "1399", "--context", "420"]);
    let exported = home.json(&["export", "s1"]);
    for (steps, first) in [(&shown["steps"], 979), (&exported["steps"], 0)] {
        let steps = steps.as_array().unwrap();
        assert_eq!(steps.len(), 1400 - first);
        for (number, step) in (first..).zip(steps) {
            assert!(step["text"].as_str().unwrap().contains(&number.to_string()), "{step}");
        }
    }
    assert!(home.text(&["export", "s1"]).ends_with("Text 1399\n"));
}

#[test]
fn a_conversation_of_large_steps_is_exported_whole() {
    let home = Home::new();
    let mut log = Log::new("s1", APP, 0).turn("Build it", "Building.");
    for number in 0..7 {
        log = log.run("make", &format!("{}part {number}", " ".repeat(1 << 20)));
    }
    log.save(&home);
    let exported = home.json(&["export", "s1"]);
    assert_eq!(exported["title"], "Build it");
    let outputs = exported["steps"].as_array().unwrap()[2..].iter();
    let ends = outputs.map(|step| step["output"].as_str().unwrap().trim());
    assert!(ends.eq((0..7).map(|number| format!("part {number}"))));
}
