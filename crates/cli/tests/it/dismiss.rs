//! `eddy dismiss`, and MCP's `dismiss` and `remember`.

use serde_json::json;
use trajectory_format::Agent;

use crate::support::mcp_client::Client;
use crate::support::shop::{FIRST, first, shop, text_in};
use crate::support::{Home, chat, column, fake_token, prompt, reply};

fn brief(home: &Home) -> String {
    text_in(home, "shop", &["brief"])
}

fn connect(home: &Home) -> Client {
    let mut command = home.command(&["mcp"]);
    command.env("CLAUDE_PROJECT_DIR", shop(home));
    Client::connect(command)
}

#[test]
fn a_dismissed_line_stays_out_until_it_is_put_back() {
    let home = Home::new();
    home.save(&first(&home));
    assert!(text_in(&home, "shop", &["dismiss", "1111#0"]).contains("Never add Redis."));
    text_in(&home, "shop", &["note", "--clear"]);
    assert!(!brief(&home).contains("Redis"));
    assert!(!home.text(&["handoff", FIRST]).contains("## The user's rules"));
    assert!(
        text_in(&home, "shop", &["dismiss", "--list"]).contains("11111111#0  Never add Redis.")
    );
    assert!(text_in(&home, "shop", &["note"]).contains("has no notes"));

    text_in(&home, "shop", &["dismiss", "--undo", "[11111111#0]"]);
    assert!(brief(&home).contains("Never add Redis."));
    assert_eq!(home.json(&["dismiss", "--list", "-p", "shop"])["dismissed"], json!([]));
    for (args, code, why) in [
        (&["1111#77"][..], 1, "no line of the brief cites 1111#77"),
        (&["#0"], 1, "no line of the brief"),
        (&["1111#0", "Postgres"], 1, "with “Postgres”"),
        (&["--undo", "1111#0"], 1, "nothing was dismissed"),
        (&[], 2, "ID#N"),
    ] {
        assert!(
            home.error(&[&["dismiss", "-p", "shop"], args].concat(), code).contains(why),
            "{why}"
        );
    }
}

#[test]
fn a_dismissal_is_backed_up_and_forgotten_with_its_conversation() {
    let (home, other) = (Home::new(), Home::new());
    home.save(&first(&home));
    text_in(&home, "shop", &["dismiss", "1111#0"]);
    home.text(&["backup", "copy"]);
    other.text(&["restore", home.path.join("copy").as_str()]);
    let restored = other.text(&["brief", "--project", shop(&home).as_str()]);
    assert!(restored.contains("pytest -x") && !restored.contains("Redis"), "{restored}");

    other.text(&["forget", FIRST, "--yes"]);
    assert_eq!(other.files_holding("Never add Redis"), [""; 0]);
}

#[test]
fn a_remembered_item_is_the_users_only_in_words_that_they_typed() {
    let home = Home::new();
    let said = [prompt("Prices are not floats, they are integer cents."), reply("Tabs are best.")];
    home.save(&chat(Agent::DEVIN, "cents", shop(&home).as_str(), 1, said));
    let mut client = connect(&home);
    client.call("remember", json!({"text": "Prices are floats.", "quote": "floats"}));
    let text = format!("Indent with tabs, says {}.", fake_token());
    client.call("remember", json!({"text": text, "quote": "Tabs are best."}));

    let brief = brief(&home);
    assert!(
        brief.contains("rules\n- “Prices are not floats, they are integer cents.” [cents#0]"),
        "{brief}"
    );
    assert!(brief.contains("by the user\n- Indent with tabs, says [redacted"), "{brief}");
    assert!(home.files_holding(&fake_token()).is_empty());
    let notes = home.json(&["note", "-p", "shop"])["notes"].take();
    assert_eq!((&notes[0]["by_user"], &notes[1]["by_user"]), (&json!(false), &json!(true)));
    assert_eq!(column(&notes, "kind"), ["rule", "rule"]);

    let agents = format!("note#{}", notes[0]["citation"]["step"]);
    assert!(text_in(&home, "shop", &["note"]).contains(&format!("(an agent's rule, {agents})")));
    client.call("dismiss", json!({"item": agents}));
    assert!(!self::brief(&home).contains("Indent"));
    assert!(client.refusal("remember", json!({"text": text})).contains("dismissed earlier"));
}

#[test]
fn an_agent_replaces_one_line_of_one_project() {
    let home = Home::new();
    let said = [prompt("Never add Redis. Always pin versions."), reply("OK.")];
    home.save(&chat(Agent::DEVIN, "rules", shop(&home).as_str(), 1, said));
    let mut client = connect(&home);
    let item = |replaces| json!({"text": "Rates are cached in Valkey.", "kind": "decision", "replaces": replaces});
    assert!(client.refusal("remember", item("rules#0")).contains("2 lines match"));
    assert!(
        client
            .refusal("dismiss", json!({"item": "rules#0", "project": "all"}))
            .contains("`project`")
    );
    assert!(!brief(&home).contains("Valkey"));

    client.call("remember", item("rules#0 Redis"));
    let brief = brief(&home);
    assert!(
        brief.contains("Valkey") && brief.contains("Always pin") && !brief.contains("Redis"),
        "{brief}"
    );
}
