//! How commands and MCP show sub-agents and forks.

use serde_json::json;

use crate::support::claude::{put_log, put_sub_agent, rows};
use crate::support::mcp_client::Client;
use crate::support::{APP, Home, column};

const PARENT: &str = "aaaaaaaa-0000-4000-8000-000000000001";
const FORK: &str = "bbbbbbbb-0000-4000-8000-000000000002";
const OPENING: [&str; 2] = ["Plan the aquarium", "I will ask around."];

fn with_sub_agents() -> Home {
    let home = Home::new();
    put_log(&home, PARENT, &rows(PARENT, &OPENING));
    for animal in ["dugong", "eel", "ray", "wrasse"] {
        let texts = [format!("Size the {animal} tank"), format!("The {animal} needs room.")];
        put_sub_agent(&home, PARENT, animal, &[&texts[0], &texts[1]]);
    }
    home
}

#[test]
fn sub_agents_are_listed_under_their_parent_and_not_counted_beside_it() {
    let home = with_sub_agents();
    let listed = home.json(&["last"])["conversations"].take();
    assert_eq!(column(&listed, "id"), [PARENT]);
    assert_eq!(column(&listed[0]["sub_agents"], "parent"), [PARENT; 4]);
    let text = home.text(&["last"]);
    assert_eq!(text.matches("\n  sub-agent ").count(), 3, "{text}");
    assert!(text.ends_with("and 1 more sub-agent, which `show` lists\n"), "{text}");
    assert_eq!(home.text(&["show", PARENT]).matches("\n  sub-agent ").count(), 4);

    let child = listed[0]["sub_agents"][0]["id"].as_str().unwrap();
    assert_eq!(home.json(&["show", child])["parent"], PARENT);
    let overview = home.json(&[]);
    assert_eq!(
        [&overview["conversations"], &overview["sub_agents"], &overview["projects"]],
        [1, 4, 1]
    );
}

#[test]
fn a_hit_in_a_sub_agent_leads_to_the_parent_and_names_the_id_that_its_steps_belong_to() {
    let home = with_sub_agents();
    let id_after = |text: &str, label: &str| {
        text.split_once(label).unwrap().1.split_whitespace().next().unwrap().to_owned()
    };
    let text = home.text(&["search", "dugong"]);
    assert!(text.starts_with("aaaaaaaa") && text.contains("Plan the aquarium"), "{text}");
    let shown = home.text(&["show", &id_after(&text, "its sub-agent "), "--step", "1"]);
    assert!(shown.contains("The dugong needs room."), "{shown}");

    let mut client = Client::connect(home.command(&["mcp"]));
    let answer = client.call("recall", json!({"query": "dugong", "project": APP}));
    assert!(answer.contains("\nid=aaaaaaaa"), "{answer}");
    let read = client.call("read", json!({"id": id_after(&answer, "sub-agent id="), "step": 1}));
    assert!(read.contains("The dugong needs room."), "{read}");
}

#[test]
fn forget_names_the_forks_that_keep_the_turns() {
    let home = Home::new();
    put_log(&home, PARENT, &rows(PARENT, &OPENING));
    let mut fork = rows(FORK, &[OPENING[0], OPENING[1], "Make it a pond", "Done."]);
    for row in &mut fork[..2] {
        row["forkedFrom"] = json!({"sessionId": PARENT, "messageUuid": row["uuid"]});
    }
    put_log(&home, FORK, &fork);
    assert_eq!(home.json(&["show", FORK])["forked_from"], PARENT);

    let text = home.text(&["forget", PARENT, "--yes"]);
    let (_, forks) = text.split_once("These forks still hold").unwrap();
    assert!(forks.contains("bbbbbbbb"), "{text}");
    assert_eq!(home.found("aquarium"), [FORK]);
}
