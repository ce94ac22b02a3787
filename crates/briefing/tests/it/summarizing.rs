//! The summariser's run and its quote check.

use std::time::Duration;

use eddy_briefing::{Checkpoint, Digest, FactKind, Source, Summarizer};
use serde_json::{Value, json};

use crate::talk;

const STEPS: &str = "user: Speed up the export. Cents are the unit here.
$ pytest => 1
agent: Paging is by key now. Not all tests pass. Stick to tabs.
reverted agent: Offsets are back.
agent: All tests pass.";

fn summarize(script: &str, seconds: f32) -> Result<Checkpoint, String> {
    let command = ["sh", "-c", script].map(str::to_owned);
    let summarizer = Summarizer { command: &command, timeout: Duration::from_secs_f32(seconds) };
    let mut checkpoint = talk::checkpoint(STEPS);
    let standing = talk::brief("/work/app", &talk::series(&["user: Never page by key."])).digest;
    let steps = talk::single(STEPS).steps;
    let added = summarizer.add_to(&mut checkpoint, steps.iter().enumerate(), standing.facts());
    added.map_err(|error| error.to_string())?;
    Ok(checkpoint)
}

/// The text of the one item that was added, and whether it is inferred.
fn added(item: &Value) -> Option<(String, bool)> {
    let one =
        summarize(&format!("echo 'Here [1] is:'; echo '{}'", json!({"items": [item, 7]})), 60.0)
            .expect("items");
    one.instructions
        .into_iter()
        .chain(one.decisions.into_iter().map(|one| one.quote))
        .next_back()
        .map(|quote| (quote.text, quote.inferred))
}

#[test]
fn a_quote_is_checked_against_its_step_and_shown_whole() {
    for (kind, quote, step, expected) in [
        ("decision", "by  key", 2, Some(("Paging is by key now.", false))),
        ("instruction", "Cents are the unit", 0, Some(("Cents are the unit here.", false))),
        ("decision", "all tests pass", 2, Some(("Not all tests pass.", false))),
        ("decision", "by key", 0, Some(("Its gist.", true))),
        ("decision", "by key", 99, Some(("Its gist.", true))),
        ("decision", "", 2, Some(("Its gist.", true))),
        ("decision", "Offsets are back.", 3, Some(("Its gist.", true))),
        ("instruction", "Stick to tabs.", 2, Some(("Its gist.", true))),
        ("decision", "All tests pass.", 4, None),
    ] {
        let found =
            added(&json!({"kind": kind, "text": "Its gist.", "quote": quote, "step": step}));
        assert_eq!(found, expected.map(|(text, inferred)| (text.to_owned(), inferred)), "{quote}");
    }
}

#[test]
fn it_gets_the_standing_steps_and_cannot_set_off_hooks() {
    let script = r#"all=$(cat); case "$all" in *Offsets*) exit 3;; *'<eddy-history>'*'Never page'*Cents*) ;; *) exit 4;; esac
        test "$EDDY_DISABLE" = 1 && echo '[]'"#;
    assert!(summarize(script, 60.0).unwrap().summarized);
}

#[test]
fn every_failure_says_why() {
    for (script, seconds, why) in [
        ("echo 'error: no credit' >&2; exit 2", 60.0, "error: no credit"),
        ("echo 'I cannot help with [] that.'", 60.0, "did not print a JSON list"),
        ("sleep 600 & sleep 600", 0.2, "stopped after 200.0ms"),
        ("exec >&- 2>&-; sleep 600", 0.2, "stopped after 200.0ms"),
        ("yes", 60.0, "more than 1 MB"),
    ] {
        let error = summarize(script, seconds).unwrap_err();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn a_standing_item_is_retired_only_by_words_that_were_said() {
    let rules_after = |quote: &str| {
        let item = json!({"kind": "retire", "item": 0, "quote": quote, "step": 2});
        let later = summarize(&format!("echo '[{item}]'"), 60.0).unwrap();
        let mut sources = talk::sources("/work/app", &talk::series(&["user: Never page by key."]));
        sources.insert(0, Source::new(later, "later"));
        Digest::of(&sources, &[]).facts().iter().filter(|fact| fact.kind == FactKind::Rule).count()
    };
    assert_eq!((rules_after("by key now"), rules_after("the user allowed it")), (0, 1));
}
