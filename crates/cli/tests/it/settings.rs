//! `config.toml` and the variables.

use crate::support::uploads::two_agents;
use crate::support::{column, success};

#[test]
fn settings_are_read_as_people_save_them_and_mistakes_are_named() {
    let home = two_agents();
    home.configure("\u{feff}# mine\r\n\r\nEDDY_AGENTS = ['Devin']\r\nauto-recall = 'off'\r\n");
    assert_eq!(column(&home.json(&["last"])["conversations"], "agent"), ["devin"]);
    let overridden = home.command(&["last"]).env("EDDY_AGENTS", "cascade,devin").output().unwrap();
    assert!(success(overridden).contains("Upload timeouts"));

    for (toml, cause) in [
        ("exlude = ['x']", "unknown key `exlude`"),
        ("min_messages = -1", "`min_messages` in"),
        ("\nredact = ['(']", "`redact` in"),
        ("\nagents = [", "line 2"),
    ] {
        home.configure(toml);
        let message = home.error(&["last"], 1);
        assert!(message.contains(cause) && message.contains("config.toml"), "{message}");
    }
}
