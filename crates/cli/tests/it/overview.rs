//! `eddy` with no command.

use serde_json::json;

use crate::support::Home;
use crate::support::uploads::two_agents;

#[test]
fn the_overview_and_a_conversation_read_well() {
    let home = two_agents();
    insta::assert_snapshot!([home.text(&[]), home.text(&["show", "0a1b"])].join("\n"));
}

#[test]
fn an_empty_home_says_where_it_looked() {
    let home = Home::new();
    for args in [&[][..], &["index"], &["last"], &["search", "anything"]] {
        assert!(
            home.text(args).replace('\\', "/").contains(".codeium/windsurf/cascade"),
            "{args:?}"
        );
    }
    assert_eq!(home.json(&["search", "anything"])["hits"], json!([]));
}
