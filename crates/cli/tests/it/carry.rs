//! `brief`, `note`, `handoff`, `resume`, `team`, the summariser and the push.

mod hooks;
mod team;

use camino::Utf8PathBuf;
use trajectory_format::{Agent, Conversation};

use crate::support::{Home, chat, command, edit, fake_token, prompt, reply, success};

const FIRST: &str = "11111111-aaaa-4aaa-8aaa-000000000001";

/// A repository called `shop`, as far as eddy looks at one.
fn shop(home: &Home) -> Utf8PathBuf {
    home.put("shop/.git/HEAD", "ref: refs/heads/main\n");
    home.path.join("shop")
}

/// Ends with a failed test run, and a claim that the tests pass.
fn first(home: &Home) -> Conversation {
    let project = shop(home);
    let bodies = [
        prompt("Deduplicate the payment webhooks. Never add Redis."),
        edit(project.join("src/hooks.py").as_str(), "a\n", "b\n"),
        reply("I chose a unique index over a lock, because webhook retries arrive on two workers."),
        command(
            "pytest -x",
            "FAILED tests/test_hooks.py::test_twice - KeyError: 'id'\nverbose noise",
            1,
        ),
        reply("All tests pass."),
    ];
    chat(Agent::Cascade, FIRST, project.as_str(), 1, bodies)
}

/// The output of a command that is run in `folder`.
fn text_in(home: &Home, folder: &str, args: &[&str]) -> String {
    success(home.command(args).current_dir(home.path.join(folder)).output().unwrap())
}

#[test]
fn a_brief_tells_what_is_open_until_another_agent_mends_it() {
    let home = Home::new();
    home.save(&first(&home));
    home.put("shop/src/hooks.py", "changed by hand");
    let brief = text_in(&home, "shop/src", &["brief"]);
    let in_order = [
        "the agent said “All tests pass.”",
        "Changed since the agent's edits: src/hooks.py.",
        "`pytest -x` failed (exit 1): FAILED tests/test_hooks.py::test_twice - KeyError: 'id' [11111111#3]",
        "“Never add Redis.” [11111111#0]",
        "“I chose a unique index",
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
    home.save(&chat(Agent::Devin, "calm-otter", shop(&home).as_str(), 2, bodies));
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
        .extend(chat(Agent::Cascade, "", "", 2, [prompt("Redis is fine now.")]).steps);
    home.save(&conversation);
    assert!(!text_in(&home, "shop", &["brief"]).contains("## The user's instructions"));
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
    home.save(&chat(Agent::Cascade, FIRST, shop(&home).as_str(), 1, [prompt("Never add Redis.")]));
    home.save(&chat(
        Agent::Devin,
        "other",
        "/work/blog",
        1,
        [prompt("Never add Go."), reply("OK.")],
    ));
    assert_eq!(text_in(&home, "shop", &["brief"]), "Nothing is remembered about shop yet.\n");
    home.configure("min_messages = 1");
    assert!(text_in(&home, "shop", &["brief"]).contains("Never add Redis."));
}

#[test]
fn a_note_heads_the_brief_redacted_until_it_is_cleared() {
    let home = Home::new();
    home.save(&first(&home));
    text_in(&home, "shop", &["note", "Rotate", &fake_token(), "first"]);
    let brief = text_in(&home, "shop", &["brief"]);
    assert!(
        brief
            .lines()
            .find(|line| line.starts_with("- "))
            .unwrap()
            .starts_with("- Rotate [redacted"),
        "{brief}"
    );
    assert!(text_in(&home, "shop", &["note"]).contains("Rotate"));
    assert!(home.files_holding(&fake_token()).is_empty());

    text_in(&home, "shop", &["note", "--clear"]);
    assert!(!text_in(&home, "shop", &["brief"]).contains("Rotate"));
    assert!(home.error(&["note", " "], 2).contains("1 to 1000 bytes"));
    assert!(
        home.error(&["note", "--project", "nowhere", "Hello"], 1).contains("no project is called")
    );
}

#[test]
fn a_handoff_is_a_whole_packet() {
    let home = Home::new();
    home.save(&first(&home));
    let packet = home.text(&["handoff", "1111"]);
    let headings: Vec<_> = packet.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    let expected = [
        "Asked",
        "The user's instructions",
        "Decided",
        "Left open",
        "Files changed",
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

#[test]
fn resume_gives_the_agents_own_command_or_says_that_there_is_none() {
    let home = Home::new();
    home.save(&first(&home));
    let refusal = home.error(&["resume", "1111"], 1);
    assert!(
        refusal.contains("devin-desktop --sessions") && refusal.contains("eddy handoff 11111111")
    );

    home.put("it's mine/a", "");
    let project = home.path.join("it's mine");
    home.save(&chat(Agent::Devin, "calm-otter", project.as_str(), 2, [prompt("Hello.")]));
    assert_eq!(text_in(&home, "it's mine", &["resume", "calm"]), "devin --resume calm-otter\n");
    #[cfg(unix)]
    assert_eq!(
        home.text(&["resume", "calm"]),
        format!("cd '{}/it'\\''s mine' && devin --resume calm-otter\n", home.path)
    );

    home.put(
        ".claude/projects/p/s.jsonl",
        include_str!("../../../../testdata/agent-logs/claude.jsonl"),
    );
    let id = home.json(&["last", "--agent", "claude"])["conversations"][0]["id"].take();
    let words = home.json(&["resume", id.as_str().unwrap()])["command"].take();
    assert_eq!(words, serde_json::json!(["claude", "--resume", id]));
}

#[test]
fn resume_names_the_fork_that_was_asked_for() {
    let home = Home::new();
    let sessions = ["aaaaaaaa", "bbbbbbbb"].map(|id| format!("{id}-1111-4111-8111-111111111111"));
    for session in &sessions {
        let row = serde_json::json!({
            "type": "user",
            "uuid": "cccccccc-1111-4111-8111-111111111111",
            "sessionId": session,
            "timestamp": "2026-03-01T09:00:00Z",
            "message": {"role": "user", "content": "Hello"},
        });
        home.put(format!(".claude/projects/p/{session}.jsonl"), format!("{row}\n"));
    }
    assert_eq!(home.json(&["stats"])["conversations"], 1);
    for session in &sessions {
        assert_eq!(home.text(&["resume", &session[..8]]), format!("claude --resume {session}\n"));
    }
    assert!(!home.text(&["resume", "cccccccc"]).contains("cccccccc"));
}

#[test]
fn the_demo_has_a_brief() {
    let home = Home::new();
    assert!(home.text(&["--demo", "brief"]).contains("## Open failures"));
    assert!(home.error(&["--demo", "note", "Hello"], 2).contains("--demo"));
}
