//! `eddy search` and `eddy last`.

use crate::support::uploads::{ID, two_agents};
use crate::support::{Home, column, files_below};

#[test]
fn the_demo_answers_and_leaves_nothing_behind() {
    let home = Home::new();
    insta::assert_snapshot!(home.text(&["--demo", "search", "charged twice"]));
    assert!(files_below(&home.path).is_empty());
}

#[test]
fn filters_narrow_search_and_last_alike() {
    let home = two_agents();
    for (flags, expected) in [
        (["--agent", "devin"], "calm-finch"),
        (["--project", "App"], ID),
        (["--project", "/work/site"], "calm-finch"),
        (["--since", "2026-03-02"], "calm-finch"),
        (["--until", "2026-03-01"], ID),
        (["--kind", "edit"], ID),
    ] {
        assert_eq!(
            column(&home.json(&[&["search", "upload"], &flags[..]].concat())["hits"], "id"),
            [expected]
        );
        assert_eq!(
            column(&home.json(&[&["last"], &flags[..]].concat())["conversations"], "id"),
            [expected]
        );
    }
    assert!(home.error(&["last", "--since", "01/02/2026"], 2).contains("2026-03-14"));
}

#[test]
fn pasted_text_may_start_with_a_dash() {
    let home = two_agents();
    assert_eq!(
        column(&home.json(&["search", "--> putObject: ECONNRESET", "--limit=1"])["hits"], "id"),
        [ID]
    );
    assert!(home.error(&["search", "upload", "--limt"], 2).contains("--limit"));
}

#[test]
fn text_that_a_later_pattern_matches_cannot_be_probed_for() {
    let home = two_agents();
    assert_eq!(home.found("ECONNRESET").len(), 1);
    home.configure("redact = ['ECONN[A-Z]+']");
    assert!(home.found("ECONNRESET").is_empty());
}
