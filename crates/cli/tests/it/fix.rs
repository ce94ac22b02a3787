//! `eddy fix`.

use serde_json::Value;
use trajectory_format::{Agent, Body};

use crate::support::{
    APP, Home, chat, column, command, edit, fake_token, feed, prompt, rejected_edit, reply, success,
};

const ERROR: &str = "ModuleNotFoundError: No module named 'yaml'";

fn save(home: &Home, id: &str, project: &str, day: i64, work: impl IntoIterator<Item = Body>) {
    home.save(&chat(Agent::CASCADE, id, project, day, [prompt("Go on")].into_iter().chain(work)));
}

/// Each as its command line or path, and its outcome.
fn described(list: &Value) -> Vec<String> {
    let each = list.as_array().unwrap().iter().map(|step| {
        let subject = step["command"].as_str().or(step["path"].as_str()).unwrap();
        format!("{subject} ({})", step["outcome"].as_str().unwrap())
    });
    each.collect()
}

#[test]
fn finds_the_cure_in_both_agents_stores_whatever_varies() {
    let output = |line, temporary, seconds| {
        format!("\x1b[31mdb.py:{line}: OSError: cannot lock {temporary} after {seconds}s\x1b[0m\n")
    };
    for agent in [Agent::CASCADE, Agent::DEVIN] {
        let home = Home::new();
        let steps = [
            prompt("Make the tests pass"),
            command("pytest tests/", &output(12, "/tmp/tmpa1/x.db", 3.5), 1),
            command("cat db.py", "", 0),
            edit("/home/dev/app/db.py", "lock()\n", "lock(wait=True)\n"),
            command("rm app.lock", "", 0),
            command("python -m pytest -v ./tests", "2 passed", 0),
            command("git commit -am done", "", 0),
        ];
        home.save(&chat(agent.clone(), "locked", APP, 1, steps));
        let case = &home.json(&["fix", &output(80, "/tmp/tmpz9/x.db", 0.25)])["cases"][0];
        let cure = described(&case["cure"]);
        assert!(cure[0].starts_with("/home/dev/app/db.py (a"), "{agent}: {case}");
        assert_eq!(cure[1..], ["rm app.lock (succeeded)"]);
        assert!(case["cure"][0]["diff"].as_str().unwrap().contains("+lock(wait=True)"));
        assert_eq!([&case["failure"]["step"], &case["passed"]["step"]], [1, 5]);
    }
}

#[test]
fn attempts_that_failed_or_were_undone_are_no_cure() {
    let home = Home::new();
    let work = [
        command("make", ERROR, 2),
        command("pip install pyaml-lite", "", 0),
        command("make 2>&1 | tail", ERROR, 0),
        rejected_edit("/home/dev/app/Makefile"),
        command("pip install yaml", "No matching distribution", 1),
        edit("/home/dev/app/undone.py", "a\n", "b\n"),
    ];
    let mut conversation =
        chat(Agent::CASCADE, "tries", APP, 1, [prompt("Build")].into_iter().chain(work));
    home.save(&conversation);
    home.text(&["index"]);
    conversation.steps.pop();
    let ending = chat(
        Agent::CASCADE,
        "",
        APP,
        2,
        [command("pip install pyyaml", "", 0), command("make", "", 0)],
    );
    conversation.steps.extend(ending.steps);
    home.save(&conversation);

    let cases = &home.json(&["fix", ERROR])["cases"];
    assert_eq!(cases.as_array().unwrap().len(), 1);
    assert_eq!(cases[0]["times"], 2);
    assert_eq!(described(&cases[0]["cure"]), ["pip install pyyaml (succeeded)"]);
    assert_eq!(
        described(&cases[0]["attempts"]),
        [
            "pip install pyaml-lite (succeeded)",
            "/home/dev/app/Makefile (rejected)",
            "pip install yaml (failed)",
            "/home/dev/app/undone.py (reverted)",
        ]
    );
}

#[test]
fn the_pass_may_come_in_a_later_conversation_of_the_project() {
    let home = Home::new();
    save(&home, "before", APP, 1, [command("make", "", 0)]);
    save(&home, "fails", APP, 2, [command("make", ERROR, 2), command("make lint", "", 0)]);
    save(&home, "elsewhere", "/home/dev/other", 3, [command("make", "", 0)]);
    save(&home, "subfolder", APP, 4, [command("cd docs && make", "", 0)]);
    let case = &home.json(&["fix", ERROR])["cases"][0];
    assert!(case["passed"].is_null() && described(&case["cure"]).is_empty());
    assert!(home.text(&["fix", ERROR]).contains("never passed"));

    save(&home, "mends", APP, 5, [command("pip install pyyaml", "", 0), command("make", "", 0)]);
    let case = &home.json(&["fix", ERROR])["cases"][0];
    assert_eq!([&case["id"], &case["passed"]["id"]], ["fails", "mends"]);
    assert_eq!(described(&case["cure"]).last().unwrap(), "pip install pyyaml (succeeded)");
    assert!(home.text(&["fix", ERROR]).contains("Passed in a later conversation"));
}

#[test]
fn cured_cases_come_first_and_one_pass_is_told_once() {
    let home = Home::new();
    save(&home, "first", APP, 1, [command("make", ERROR, 2)]);
    save(&home, "second", APP, 2, [command("make", ERROR, 2), command("uv sync && make", "", 0)]);
    save(&home, "stuck", "/home/dev/other", 3, [command("make", ERROR, 2)]);
    let cases = &home.json(&["fix", ERROR])["cases"];
    assert_eq!(column(cases, "id"), ["second", "stuck"]);
    assert_eq!(cases[0]["times"], 2);
    assert_eq!(column(&home.json(&["fix", ERROR, "--project", "other"])["cases"], "id"), ["stuck"]);
}

#[test]
fn another_error_or_a_mere_mention_is_no_case() {
    let home = Home::new();
    save(
        &home,
        "other",
        APP,
        1,
        [command("make", &ERROR.replace("yaml", "toml"), 2), command("make", "", 0)],
    );
    save(
        &home,
        "log",
        APP,
        2,
        [command("cat old.log", ERROR, 0), prompt(&format!("I see {ERROR}"))],
    );
    let answer = home.json(&["fix", ERROR]);
    assert!(column(&answer["cases"], "id").is_empty());
    assert_eq!(column(&answer["mentions"], "kind"), ["command", "prompt"]);
    assert_eq!(column(&answer["similar"], "id"), ["other"]);
    assert!(home.text(&["fix", ERROR]).contains("different errors"));
}

#[test]
fn an_error_in_the_log_of_ci_is_a_case_that_reading_the_log_does_not_end() {
    let home = Home::new();
    let read_log = || command("gh run view 7 --log-failed | tail", ERROR, 0);
    let cure = edit("/home/dev/app/ci.yml", "a\n", "b\n");
    save(&home, "ci", APP, 1, [read_log(), cure, read_log()]);
    let answer = home.text(&["fix", ERROR]);
    assert!(
        answer.contains("Done about it:\n     2 edit ci.yml") && answer.contains("Not verified"),
        "{answer}"
    );
}

#[test]
fn takes_a_whole_output_on_standard_input_and_repeats_no_secret() {
    let home = Home::new();
    let refused = format!("fatal: token {} was refused", fake_token());
    save(&home, "push", APP, 1, [command("git push", &refused, 128)]);
    let pasted =
        [b"\xef\xbb\xbfPushing \xff\r\n\r\n", refused.as_bytes(), b"\r\nhint: try again\r\n"]
            .concat();
    let answer = success(feed(home.command(&["fix"]), pasted));
    assert!(answer.contains("$ git push") && !answer.contains(&fake_token()), "{answer}");
    assert!(home.error(&["fix"], 2).contains("nothing to look for"));
}

#[test]
fn a_pasted_error_has_the_edits_that_answered_it_as_an_unverified_cure() {
    let home = Home::new();
    let file = |name| format!("{APP}/{name}");
    let work = [
        prompt(&format!("The server dies:\n{ERROR}")),
        edit(&file("guess.py"), "a\n", "b\n"),
        prompt("Still broken"),
        reply("The module is missing because the image does not install yaml."),
        prompt("OK, fix it."),
        edit(&file("requirements.txt"), "flask\n", "flask\npyyaml\n"),
        command("pytest && git commit -am yaml", "3 passed", 0),
        prompt("Now change the logo"),
        edit(&file("logo.svg"), "a\n", "b\n"),
    ];
    save(&home, "pasted", APP, 1, work);
    let case = &home.json(&["fix", ERROR])["cases"][0];
    assert_eq!([&case["evidence"], &case["failure"]["kind"]], ["unverified", "prompt"]);
    assert_eq!(described(&case["cure"]), ["/home/dev/app/requirements.txt (accepted)"]);
    assert_eq!(described(&case["attempts"]), ["/home/dev/app/guess.py (accepted)"]);
    assert_eq!(case["explanation"]["step"], 4);
    let answer = home.text(&["fix", ERROR]);
    assert!(answer.contains("+pyyaml") && answer.contains("Not verified"), "{answer}");

    save(
        &home,
        "ran",
        APP,
        0,
        [command("make", ERROR, 2), command("uv sync", "", 0), command("make", "", 0)],
    );
    assert_eq!(
        column(&home.json(&["fix", ERROR])["cases"], "evidence"),
        ["verified", "unverified"]
    );
}

#[test]
fn another_command_may_carry_the_work_on_but_verifies_nothing() {
    for (failed, next, evidence) in [
        ("git checkout topic", "git switch --detach topic", "continued"),
        ("pytest", "pytest tests/a.py", "continued"),
        ("pytest tests/a.py", "pytest tests/b.py", "unverified"),
        ("./deploy.sh", "make docs", "unverified"),
    ] {
        let home = Home::new();
        save(&home, "work", APP, 1, [command(failed, ERROR, 1), command(next, "2 passed", 0)]);
        let case = &home.json(&["fix", ERROR])["cases"][0];
        assert!(case["evidence"] == evidence && case["passed"].is_null(), "{case}");
        let answer = home.text(&["fix", ERROR]);
        assert_eq!(answer.contains("never passed"), evidence == "unverified", "{answer}");
    }
}

#[test]
fn the_cure_of_a_wrong_call_is_the_right_one_and_is_told_once() {
    let home = Home::new();
    let error = "error: no library targets found in package `app`";
    let work = [
        command("cargo test --lib", error, 101),
        command("cargo test", "1 failed", 101),
        edit("/home/dev/app/other.rs", "a\n", "b\n"),
        command("cargo test", "1 passed", 0),
    ];
    save(&home, "older", APP, 1, work);
    let case = &home.json(&["fix", error])["cases"][0];
    assert!(described(&case["cure"]).is_empty() && case["changed_command"] == true, "{case}");

    let work = [command("cargo test a --lib", error, 101), command("cargo test a", "1 passed", 0)];
    save(&home, "newer", APP, 2, work);
    assert_eq!(column(&home.json(&["fix", error])["cases"], "id"), ["newer"]);
    assert!(home.text(&["fix", error]).contains("(2 times)\n  Passed when run this way:"));
}

#[test]
fn a_right_call_that_fails_otherwise_ends_the_error() {
    let home = Home::new();
    let error = "sh: gh: command not found";
    let work =
        [command("gh pr create", error, 127), command("/opt/bin/gh pr create", "no commits", 1)];
    save(&home, "path", APP, 1, work);
    save(&home, "later", APP, 2, [command("npm install", "", 0), command("gh pr create", "", 0)]);
    let case = &home.json(&["fix", error])["cases"][0];
    assert_eq!(case["continued"]["command"], "/opt/bin/gh pr create");
    assert!(described(&case["cure"]).is_empty());
}

#[test]
fn an_error_in_a_servers_log_is_a_case_though_only_a_reply_followed() {
    let home = Home::new();
    let work = [
        command("ssh web 'docker logs app'", ERROR, 0),
        reply("The module is missing because the server has an old image."),
    ];
    save(&home, "remote", APP, 1, work);
    assert!(home.text(&["fix", ERROR]).contains("agent: The module is missing because"));
}

#[test]
fn a_long_cure_shows_the_edit_that_bears_on_the_error() {
    let home = Home::new();
    let mut work = vec![command("make", &format!("loader.py:3: {ERROR}"), 2)];
    work.extend((0..60).map(|number| edit(&format!("{APP}/page{number}.py"), "a\n", "b\n")));
    work.insert(30, edit(&format!("{APP}/loader.py"), "import a\n", "import json\n"));
    work.push(command("make", "", 0));
    save(&home, "long", APP, 1, work);
    let answer = home.text(&["fix", ERROR]);
    assert!(answer.contains("+import json") && answer.contains("53 more steps"), "{answer}");
}

#[test]
fn reads_well() {
    insta::assert_snapshot!(Home::new().text(&["--demo", "fix", "heap out of memory"]));
}
