//! The `exclude` setting.

use std::fs;

use serde_json::json;
use trajectory_format::{Agent, Conversation};

use crate::support::zoo::{HERON, WALRUS, add_note, back_up, furnished, listed, put_transcript};
use crate::support::{Home, chat, edit, feed, prompt, success};

#[test]
fn an_excluded_project_reaches_no_file_of_eddys() {
    let (home, open) = (furnished(), furnished());
    home.configure("exclude = ['/work/zoo']");
    put_transcript(&home, WALRUS, "Where is the walrus?");
    let unplaced = chat(
        Agent::CASCADE,
        "unplaced",
        "",
        4,
        [prompt("A lynx."), edit("/work/zoo/a.rs", "a\n", "b\n")],
    );
    home.save(&Conversation { project: None, ..unplaced });
    add_note(&open, "/work/zoo", "The narwhal bites.");

    let backup = back_up(&open);
    assert_eq!(home.json(&["restore", backup.as_str()])["excluded"], 2);
    assert!(home.error(&["restore", backup.as_str(), WALRUS], 1).contains("excluded"));
    assert_eq!(listed(&home), [HERON]);
    for word in ["walrus", "marmot", "lynx", "narwhal"] {
        assert_eq!(home.files_holding(word), [""; 0], "{word}");
    }
    assert_eq!(home.json(&["backup", "backup"])["sealed"]["total"], 1);
}

#[test]
fn a_transcript_is_judged_by_the_hooks_folder() {
    let home = Home::new();
    home.configure("exclude = ['zoo']");
    let event = json!({
        "agent_action_name": "pre_user_prompt",
        "trajectory_id": WALRUS,
        "tool_info": {"user_prompt": "Where is the walrus?"},
    });
    let mut hook = home.command(&["hook"]);
    hook.current_dir(home.put("zoo/file", "").parent().unwrap());
    success(feed(hook, event.to_string()));
    put_transcript(&home, WALRUS, "Where is the walrus?");
    assert_eq!(listed(&home), [""; 0]);
    assert_eq!(home.files_holding("walrus"), [""; 0]);
}

#[test]
fn excluding_later_hides_everywhere_and_forget_still_reaches() {
    let home = furnished();
    home.put(format!(".codeium/windsurf/brain/{WALRUS}/plan.md"), "# Find the walrus");
    add_note(&home, "/work/zoo", "The narwhal bites.");
    home.text(&["index"]);
    home.configure("exclude = ['/work/zoo']");
    assert!(home.text(&["index"]).contains("eddy forget --project"));
    assert_eq!(home.found("walrus"), [""; 0]);
    assert!(!home.text(&["brief", "--project", "/work/zoo"]).contains("narwhal"));
    assert!(home.error(&["note", "--project", "/work/zoo", "Hi"], 1).contains("is excluded"));
    assert_eq!(home.json(&["stats"])["conversations"], 1);
    assert_eq!(
        home.json(&["export", "--all", "--out", "out"])["files"].as_array().unwrap().len(),
        1
    );

    let backup = back_up(&home);
    assert!(!backup.join(format!("sealed/windsurf/cascade/{WALRUS}.pb")).exists());
    let searched = Home::new();
    searched.put(searched.data_dir().join("copy"), fs::read(backup.join("archive.db")).unwrap());

    home.text(&["index", "--rebuild"]);
    let said = home.text(&["forget", "--project", "/work/zoo", "--yes"]);
    assert!(said.contains(&format!("{WALRUS}.pb")) && said.contains("sessions.db"), "{said}");
    for word in ["walrus", "marmot", "narwhal"] {
        assert_eq!(
            [home.files_holding(word), searched.files_holding(word)].concat(),
            [""; 0],
            "{word}"
        );
    }
}

#[test]
fn a_plan_is_excluded_with_its_conversation() {
    let home = furnished();
    home.configure("exclude = ['/work/zoo']");
    home.put(format!(".codeium/windsurf/brain/{WALRUS}/plan.md"), "# Find the walrus");
    home.text(&["index"]);
    assert_eq!(home.files_holding("walrus"), [""; 0]);
}
