//! `eddy brief`.

use trajectory_format::Agent;

use crate::support::shop::{FIRST, first, shop, text_in};
use crate::support::{Home, chat, command, prompt, reply};

#[test]
fn a_brief_tells_what_is_open_until_another_agent_mends_it() {
    let home = Home::new();
    home.save(&first(&home));
    home.put("shop/src/hooks.py", "b\n");
    let brief = text_in(&home, "shop/src", &["brief"]);
    let in_order = [
        "Closing words: “All tests pass.",
        "Edited: src/hooks.py.",
        "“Never add Redis.” [11111111#0]",
        "`pytest -x` failed: FAILED tests/test_hooks.py::test_twice - KeyError: 'id' (yet the agent",
        "The agent: “I chose a unique index",
    ];
    let places =
        in_order.map(|part| brief.find(part).unwrap_or_else(|| panic!("no {part} in {brief}")));
    assert!(places.is_sorted(), "{brief}");
    for project in ["shop", "./shop/src"] {
        assert_eq!(home.text(&["brief", "--team", "--project", project]), brief);
    }
    assert_eq!(text_in(&home, ".codeium", &["brief", "--project", "shop"]), brief);

    let bodies =
        [prompt("Mend it."), command("python -m pytest | tail", "9 passed", 0), reply("Mended.")];
    home.save(&chat(Agent::DEVIN, "calm-otter", shop(&home).as_str(), 2, bodies));
    let brief = home.json(&["brief", "--project", "shop"])["text"].to_string();
    assert!(!brief.contains("failed") && brief.contains("Never add Redis."), "{brief}");
}

#[test]
fn a_checkpoint_follows_its_conversation() {
    let home = Home::new();
    let mut conversation = first(&home);
    home.save(&conversation);
    assert!(text_in(&home, "shop", &["brief"]).contains("Never add Redis"));
    conversation
        .steps
        .extend(chat(Agent::CASCADE, "", "", 2, [prompt("Redis is fine now.")]).steps);
    home.save(&conversation);
    assert!(!text_in(&home, "shop", &["brief"]).contains("## The user's rules"));
}

#[test]
fn a_worktree_shares_the_brief() {
    let home = Home::new();
    home.save(&first(&home));
    home.put("shop/.git/worktrees/fix/gitdir", home.path.join("fix/.git").as_str());
    home.put("shop/.git/worktrees/fix/commondir", "../..");
    home.put("fix/.git", format!("gitdir: {}", shop(&home).join(".git/worktrees/fix")));
    assert_eq!(text_in(&home, "fix", &["brief"]), text_in(&home, "shop", &["brief"]));
}

#[test]
fn short_conversations_and_other_projects_leave_one_line() {
    let home = Home::new();
    home.save(&chat(Agent::CASCADE, FIRST, shop(&home).as_str(), 1, [prompt("Never add Redis.")]));
    home.save(&chat(
        Agent::DEVIN,
        "other",
        "/work/blog",
        1,
        [prompt("Never add Go."), reply("OK.")],
    ));
    assert_eq!(text_in(&home, "shop", &["brief"]), "Nothing is remembered about shop yet.\n");
    assert!(home.error(&["brief"], 0).contains("--project NAME"));
    assert_eq!(home.error(&["brief", "--project", "blog"], 0), "");
    home.configure("min_messages = 1");
    assert!(text_in(&home, "shop", &["brief"]).contains("Never add Redis."));
}

#[test]
fn the_demo_has_a_brief() {
    let home = Home::new();
    let brief = home.text(&["--demo", "brief"]);
    assert!(brief.contains("## Still open") && brief.contains("## The user's rules"), "{brief}");
    assert!(home.error(&["--demo", "note", "Hello"], 2).contains("--demo"));
}
