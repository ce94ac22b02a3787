//! `eddy handoff`.

use crate::support::Home;
use crate::support::shop::{FIRST, first};

#[test]
fn a_handoff_is_a_whole_packet() {
    let home = Home::new();
    home.save(&first(&home));
    let packet = home.text(&["handoff", "1111"]);
    let headings: Vec<_> = packet.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    let expected = [
        "Asked",
        "The user's rules",
        "Decided",
        "Still open",
        "Files changed",
        "Where it stopped",
        "Last exchange",
    ];
    assert_eq!(headings, expected);
    assert!(
        packet.contains("- src/hooks.py [") && packet.contains("\n> All tests pass.\n"),
        "{packet}"
    );
    assert_eq!(home.json(&["handoff", FIRST])["checkpoint"]["failures"][0]["exit_code"], 1);
    assert!(home.error(&["handoff", "9999"], 1).contains("9999"));
}
