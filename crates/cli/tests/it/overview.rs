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
fn a_home_without_history_names_only_the_folders_that_are_there() {
    let home = Home::new();
    std::fs::create_dir_all(home.path.join(".codeium/windsurf/cascade")).unwrap();
    for args in [&[][..], &["index"], &["last"], &["search", "anything"]] {
        let text = home.text(args).replace('\\', "/");
        assert!(text.contains(".codeium/windsurf/cascade") && !text.contains(".claude"), "{text}");
    }
    assert_eq!(home.json(&["search", "anything"])["hits"], json!([]));
}

#[test]
fn the_demo_suggests_only_what_it_can_do() {
    let home = Home::new();
    let said = home.text(&["--demo"]);
    assert!(said.contains("eddy --demo brief") && !said.contains("install"), "{said}");
    assert!(home.text(&["--demo", "doctor"]).ends_with("All is well.\n"));
}

#[test]
fn install_is_suggested_only_while_eddy_is_not_installed() {
    let home = two_agents();
    for (command, is_suggested) in [("install", false), ("uninstall", true)] {
        home.text(&[command]);
        assert_eq!(home.text(&[]).contains("eddy install"), is_suggested, "after {command}");
    }
}
