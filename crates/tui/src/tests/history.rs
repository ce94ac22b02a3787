//! Invented conversations.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use trajectory_format::{Agent, Body, Command, Conversation, Edit, Options, Step, diff};

use super::rig::Home;

pub const SHOP: &str = "/home/dev/shop";

pub const SESSION: &str = "5e551011-0000-4000-8000-000000000001";

/// Two conversations in the shop, and a later one of Claude Code's elsewhere.
pub fn home() -> Home {
    let home = Home::new();
    let log: String = (1..=30).map(|line| format!("request {line} served\n")).collect();
    let log = log.replace("request 17 served", "request 17 hit the rate limit");
    home.save(&chat(2, [
        prompt("Uploads fail at night. Why?"),
        command("cat logs/upload.log", &log, 0),
        reply("## Cause\n\nThe bucket has a **rate limit**:\n\n- 100 requests a second\n- no `Retry-After`"),
        prompt("Add a retry, with a limit."),
        edit("upload.py", "def send(file):\n    put(file)\n", "def send(file):\n    retry(put, file)\n"),
        command("pytest -q\n", "F.\n\ntest_send\nNameError: retry\n\n1 failed, 1 passed\n", 1),
        edit("upload.py", "import os\n", "import os\nfrom backoff import retry\n"),
        command("pytest -q", "2 passed", 0),
        reply("Uploads now wait and try again."),
    ]));
    home.save(&chat(
        18,
        [prompt("修复登录页面的错误 🐛 and keep the café's name"), reply("已修复。")],
    ));
    claude_session(&home, "/home/dev/maps");
    home
}

/// A conversation in the shop that begins on `day` of March 2026, with one step a second.
pub fn chat(day: i64, bodies: impl IntoIterator<Item = Body>) -> Conversation {
    let started = "2026-03-01T09:00:00Z".parse::<Timestamp>().unwrap()
        + SignedDuration::from_hours(24 * (day - 1));
    let timed = |(second, body)| {
        Step::new(body).with_time(Some(started + SignedDuration::from_secs(second)))
    };
    let steps: Vec<_> = (0..).zip(bodies).map(timed).collect();
    Conversation {
        id: format!("{day:08}-0000-4000-8000-000000000000"),
        agent: Agent::CASCADE,
        project: Some(SHOP.to_owned()),
        started: Some(started),
        updated: steps.last().and_then(|step| step.at),
        steps,
        ..Conversation::default()
    }
}

/// A session whose sub-agent has a log of its own.
pub fn claude_session(home: &Home, folder: &str) {
    let log = |is_sidechain: bool, rows: &[(u32, &str, &str)]| -> String {
        let row = |&(minute, role, text): &(u32, &str, &str)| -> Value {
            json!({
                "type": role, "uuid": format!("row-{minute}"), "sessionId": SESSION, "cwd": folder,
                "isSidechain": is_sidechain, "timestamp": format!("2026-03-20T09:{minute:02}:00Z"),
                "message": {"role": role, "content": [{"type": "text", "text": text}]},
            })
        };
        rows.iter().map(|each| format!("{}\n", row(each))).collect()
    };
    let main = [
        (0, "user", "Why are map tiles blank?"),
        (1, "assistant", "I will have the cache looked at."),
        (4, "assistant", "The cache drops them."),
    ];
    let nested = [(2, "user", "Inspect the cache"), (3, "assistant", "Eviction is too eager.")];
    home.put(&format!(".claude/projects/maps/{SESSION}.jsonl"), log(false, &main));
    home.put(
        &format!(".claude/projects/maps/{SESSION}/subagents/agent-a1.jsonl"),
        log(true, &nested),
    );
}

pub fn prompt(text: &str) -> Body {
    Body::Prompt { text: text.to_owned() }
}

pub fn reply(text: &str) -> Body {
    Body::Reply { text: text.to_owned() }
}

pub fn command(line: &str, output: &str, exit_code: i32) -> Body {
    let (command, output) = (line.to_owned(), output.to_owned());
    Body::Command(Command { command, output, exit_code: Some(exit_code), ..Command::default() })
}

pub fn edit(name: &str, before: &str, after: &str) -> Body {
    let path = format!("{SHOP}/{name}");
    let diff = diff::unified(&path, before, after, &Options::default());
    Body::Edit(Edit { path, diff, ..Edit::default() })
}
