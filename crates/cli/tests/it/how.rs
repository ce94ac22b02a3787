//! `eddy how`.

use trajectory_format::{Agent, Status};

use crate::support::{APP, Home, chat, column, command, prompt, unfinished};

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
        assert!(home.text(&["how", "deploy", "failed"]).starts_with("No command with these words"));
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

    let expected = ["pytest -q", "pytest -q", "npm test", "make test", "cat test.py"];
    assert_eq!(offered(&home, "tests"), expected);
    let commands = &home.json(&["how", "test"])["commands"];
    assert_eq!(column(commands, "folder")[..2], [APP, "/home/dev/other"]);
    assert_eq!([&commands[0]["runs"], &commands[0]["failures"]], [2, 1]);
    assert_eq!([&commands[0]["failed_since"], &commands[2]["failed_since"]], [false, true]);
    assert_eq!(column(&home.json(&["how", "test", "-p", "other"])["commands"], "id"), ["other"]);
    assert!(offered(&home, "go").is_empty());
}

#[test]
fn reads_well() {
    insta::assert_snapshot!(Home::new().text(&["--demo", "how", "test"]));
}
