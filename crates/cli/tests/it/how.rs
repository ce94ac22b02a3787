//! `eddy how`.

use serde_json::json;
use trajectory_format::{Agent, Body, Status};

use crate::support::claude::{put_log, rows};
use crate::support::{APP, Home, chat, column, command, prompt, reply, unfinished};

fn offered(home: &Home, words: &str) -> Vec<String> {
    column(&home.json(&["how", words])["commands"], "command")
}

#[test]
fn offers_only_what_is_known_to_have_succeeded() {
    for agent in [Agent::CASCADE, Agent::DEVIN] {
        let home = Home::new();
        let steps = [
            prompt("Deploy"),
            command("deploy refused", "", 0),
            command("deploy failed", "no", 1),
            unfinished("deploy unfinished"),
            command("deploy piped | tail -5", "error: no credentials", 0),
            command("deploy excused || true", "fatal: no remote", 0),
            command("deploy detached &", "", 0),
            command("deploy staging", "done", 0),
        ];
        let mut conversation = chat(agent.clone(), "deploys", APP, 1, steps);
        conversation.steps[1].status = Status::Canceled;
        home.save(&conversation);
        assert_eq!(offered(&home, "deploy"), ["deploy staging"], "{agent}");
        assert_eq!(offered(&home, "How do I deploy to staging?"), ["deploy staging"]);
        assert!(home.text(&["how", "deploy", "production"]).contains("No match for: production."));
        assert!(home.text(&["how", "failed"]).starts_with("No command that fits"));
    }
}

#[test]
fn ranks_by_how_often_and_how_lately() {
    let home = Home::new();
    let runs = |id, project, day, lines: &[(&str, i32)]| {
        let runs = lines
            .iter()
            .map(|&(line, code)| command(line, if code == 0 { "3 passed" } else { "" }, code));
        home.save(&chat(
            Agent::CASCADE,
            id,
            project,
            day,
            [prompt("Test")].into_iter().chain(runs),
        ));
    };
    runs("old", APP, 1, &[("make test", 0); 4]);
    runs("new", APP, 290, &[("pytest  -q 2>&1 | tail", 0), ("pytest -q", 1), ("pytest -q", 0)]);
    runs("broken", APP, 291, &[("npm test", 0), ("npm test", 0), ("npm test", 1)]);
    runs("looks", APP, 292, &[("cat test.py", 0); 9]);
    runs("other", "/home/dev/other", 293, &[("pytest -q", 0), ("cargo build", 0)]);

    // The second command of one tool makes way for another tool.
    let expected = ["pytest -q", "npm test", "pytest -q", "make test"];
    assert_eq!(offered(&home, "tests"), expected);
    let commands = &home.json(&["how", "test"])["commands"];
    assert_eq!(column(commands, "folder")[..3], [APP, APP, "/home/dev/other"]);
    assert_eq!([&commands[0]["runs"], &commands[0]["failures"]], [2, 1]);
    assert_eq!([&commands[0]["failed_since"], &commands[1]["failed_since"]], [false, true]);
    assert_eq!(column(&home.json(&["how", "test", "-p", "other"])["commands"], "id"), ["other"]);
    assert!(offered(&home, "go").is_empty());
}

fn save(home: &Home, id: &str, work: impl IntoIterator<Item = Body>) {
    home.save(&chat(Agent::CASCADE, id, APP, 1, work));
}

#[test]
fn finds_a_command_by_what_it_does_and_never_by_its_message() {
    let home = Home::new();
    let work = [
        prompt("Round the totals"),
        command("cd core && cargo clippy 2>&1 | tail -3 && cargo test | tail", "9 passed", 0),
        command("git commit -m 'Run the unit tests and the lint for walruses'", "", 0),
        command("npm run dev &", "", 0),
    ];
    save(&home, "work", work);
    for (question, expected) in [
        ("run the unit tests", "cargo test"),
        ("テストを全部実行する", "cargo test"),
        ("怎么运行单元测试", "cargo test"),
        ("lint", "cargo clippy"),
        ("commit", "git commit -m \"…\""),
        ("start the dev server", "npm run dev"),
    ] {
        assert_eq!(offered(&home, question)[0], expected, "{question}");
    }
    assert!(offered(&home, "walruses").is_empty());
    assert_eq!(home.json(&["how", "lint"])["commands"][0]["folder"], format!("{APP}/core"));
    assert!(home.text(&["how", "dev"]).contains("started 1 time with no result on record"));
}

#[test]
fn finds_a_command_by_the_request_and_by_the_agents_words() {
    let home = Home::new();
    let work = [
        prompt("Rotate the certificates"),
        reply("Shall I?"),
        prompt("Yes, go ahead"),
        command("./ops/a.sh && git push", "", 0),
        prompt("Something else now"),
        reply("I will warm the cache."),
        command("./ops/b.sh", "", 0),
    ];
    save(&home, "asked", work);
    assert_eq!(offered(&home, "certificate rotation"), ["./ops/a.sh"]);
    assert_eq!(offered(&home, "warm the cache"), ["./ops/b.sh"]);

    let mut log = rows("described", &["Go on", "call", "result"]);
    let input = json!({"command": "./ops/c.sh", "description": "Resize the thumbnails"});
    log[1]["message"]["content"] =
        json!([{"type": "tool_use", "id": "t", "name": "Bash", "input": input}]);
    log[2]["message"]["content"] =
        json!([{"type": "tool_result", "tool_use_id": "t", "content": ""}]);
    put_log(&home, "described", &log);
    let found = &home.json(&["how", "thumbnails"])["commands"][0];
    assert_eq!([&found["command"], &found["description"]], ["./ops/c.sh", "Resize the thumbnails"]);
}

#[test]
fn a_destructive_command_is_offered_only_when_it_is_asked_for() {
    let home = Home::new();
    save(
        &home,
        "work",
        [prompt("Seed the database"), command("npm run db:reset && npm run db:seed", "", 0)],
    );
    assert_eq!(offered(&home, "seed the database"), ["npm run db:seed"]);
    assert_eq!(offered(&home, "database"), ["npm run db:seed"]);
    assert_eq!(offered(&home, "reset the database")[0], "npm run db:reset");
    assert!(home.text(&["how", "reset"]).contains("It removes, stops or overrides something."));
}

#[test]
fn follows_a_conversation_that_grows_or_is_forgotten() {
    let home = Home::new();
    let work = [prompt("Build"), command("make", "", 0), command("make", "", 0)];
    save(&home, "grows", work[..2].to_vec());
    assert_eq!(home.json(&["how", "build"])["commands"][0]["runs"], 1);
    save(&home, "grows", work);
    assert_eq!(home.json(&["how", "build"])["commands"][0]["runs"], 2);
    home.text(&["forget", "grows", "--yes"]);
    assert!(offered(&home, "build").is_empty());
}

#[test]
fn reads_well() {
    insta::assert_snapshot!(Home::new().text(&["--demo", "how", "test"]));
}
