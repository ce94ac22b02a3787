//! The transcripts that eddy's hook makes Cascade write.

use eddy::{Agent, InstallOptions, Notice};

use super::*;

const EVENT: &str = "post_cascade_response_with_transcript";
const USER_HOOKS: &str = ".codeium/windsurf/hooks.json";

fn installed(settings: &str) -> (Home, Eddy) {
    let home = Home::new();
    home.put(USER_HOOKS, "{}");
    install(&home, true);
    let eddy = load(&home, settings);
    (home, eddy)
}

fn install(home: &Home, transcripts: bool) {
    let mut environment = home.environment(&[]);
    environment.program = Some(home.path.join("bin/eddy").into());
    let options = InstallOptions { transcripts: Some(transcripts), ..InstallOptions::default() };
    Eddy::load(environment).unwrap().install(&options).unwrap();
}

fn rows(prompts: &[&str]) -> String {
    let turn = |text| {
        let asked =
            json!({"type": "user_input", "status": "done", "user_input": {"user_response": text}});
        let answered = json!({"type": "planner_response", "status": "done", "planner_response": {"response": format!("Did {text}.")}});
        format!("{asked}\n{answered}\n")
    };
    prompts.iter().map(turn).collect()
}

/// Ends a turn of `c1` with this transcript, and tells whether the file outlives the background work.
fn survives(home: &Home, eddy: &Eddy, text: &str) -> bool {
    survives_at(".windsurf/transcripts/c1.jsonl", home, eddy, text)
}

fn survives_at(name: &str, home: &Home, eddy: &Eddy, text: &str) -> bool {
    home.put(name, text);
    send(eddy, &cascade(EVENT, "c1", json!({"transcript_path": home.path.join(name)})));
    eddy.serve_captures().unwrap();
    home.path.join(name).exists()
}

#[test]
fn an_archived_transcript_goes_and_a_shorter_one_reverts_nothing() {
    let (home, eddy) = installed("");
    for prompts in [&["one", "two"][..], &["three"], &["one", "two", "three", "four"]] {
        assert!(!survives(&home, &eddy, &rows(prompts)), "{:?}", status(&eddy));
    }
    let memory = eddy.memory().unwrap();
    let steps = memory.archive().load(&memory.archive().resolve("c1").unwrap()).unwrap().steps;
    let texts: Vec<_> = steps.iter().map(|step| json!(step)["text"].take()).collect();
    let expected =
        ["one", "two", "three", "four"].map(|text| [text.into(), format!("Did {text}.")]);
    assert_eq!(texts, expected.concat());
    assert!(steps.iter().all(|step| !step.reverted));
}

#[test]
fn those_of_excluded_and_forgotten_conversations_go_too() {
    let (home, eddy) = installed("exclude = ['~/here']");
    assert!(!survives(&home, &eddy, &rows(&["pelican"])));
    assert!(load(&home, "").memory().unwrap().archive().resolve("c1").is_err());

    let (home, eddy) = installed("");
    send(&eddy, &prompt("c1", "Hi"));
    forget(&eddy, "c1");
    assert!(!survives(&home, &eddy, &rows(&["pelican"])));
    assert!(eddy.memory().unwrap().archive().resolve("c1").is_err());
}

#[test]
fn one_that_was_not_archived_whole_stays() {
    for text in ["A format of the future\n".to_owned(), rows(&["one"]) + "{\"type\": \"user_in\n"] {
        let (home, eddy) = installed("");
        assert!(survives(&home, &eddy, &text), "{text}");
    }
    let (home, eddy) = installed("");
    home.put(eddy.config().data_dir.join("archive.db"), "not a database ".repeat(99));
    assert!(survives(&home, &eddy, &rows(&["one"])));
}

#[test]
fn one_that_another_hook_may_want_stays() {
    let theirs = json!({"hooks": {EVENT: [{"command": "audit --upload"}]}}).to_string();
    let beside_eddy = theirs.replace("audit", "eddy hook; audit");
    for settings in ["", "exclude = ['~/here']"] {
        for (file, text) in [
            (".codeium/windsurf-next/hooks.json", theirs.as_str()),
            ("here/.windsurf/hooks.json", &theirs),
            ("here/.devin/hooks.json", "{ oops"),
            (USER_HOOKS, &beside_eddy),
        ] {
            let (home, eddy) = installed(settings);
            home.put(file, text);
            assert!(survives(&home, &eddy, &rows(&["one"])), "{file}");
        }
    }
}

#[test]
fn one_that_eddy_did_not_ask_for_or_that_lies_elsewhere_stays() {
    let (home, eddy) = installed("");
    assert!(survives_at("documents/c1.jsonl", &home, &eddy, &rows(&["one"])));
    install(&home, false);
    assert!(survives(&home, &eddy, &rows(&["one"])));
}

fn uninstall(home: &Home, options: InstallOptions) -> Vec<Notice> {
    let mut environment = home.environment(&[]);
    environment.program = Some(home.path.join("bin/eddy").into());
    Eddy::load(environment).unwrap().uninstall(&options).unwrap().notices
}

#[test]
fn uninstalling_archives_and_removes_those_that_are_not_yet_quiet() {
    let (home, _) = installed("");
    let eddy = home.load("", &[]).unwrap();
    let [whole, torn] =
        ["c1", "c2"].map(|id| home.path.join(format!(".windsurf/transcripts/{id}.jsonl")));
    home.put(&whole, rows(&["one"]));
    home.put(&torn, "A format of the future\n");
    send(&eddy, &cascade(EVENT, "c1", json!({"transcript_path": whole})));

    uninstall(&home, InstallOptions { dry_run: true, ..InstallOptions::default() });
    uninstall(&home, InstallOptions { agents: vec![Agent::DEVIN], ..InstallOptions::default() });
    assert!(whole.exists());
    let notices = uninstall(&home, InstallOptions::default());
    assert!(!whole.exists() && torn.exists());
    assert!(matches!(
        notices[..2],
        [Notice::TranscriptsCleared { .. }, Notice::TranscriptsStay { .. }]
    ));
    let summary = eddy.memory().unwrap().archive().resolve("c1").unwrap();
    assert_eq!(summary.steps, 2);
    assert!(summary.project.unwrap().ends_with("here"));
}

#[test]
fn uninstalling_leaves_those_that_another_hook_asks_for() {
    let (home, _) = installed("");
    let theirs = json!({"hooks": {EVENT: [{"command": "audit --upload"}]}});
    home.put(".codeium/windsurf-next/hooks.json", theirs.to_string());
    home.put(".windsurf/transcripts/c1.jsonl", rows(&["one"]));
    assert!(matches!(
        uninstall(&home, InstallOptions::default())[0],
        Notice::TranscriptsStay { .. }
    ));
    assert!(home.path.join(".windsurf/transcripts/c1.jsonl").exists());
}
