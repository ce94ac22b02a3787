//! The `exclude` setting.

use std::fs;

use serde_json::json;
use trajectory_format::{Agent, Conversation};

use crate::support::logs::Log;
use crate::support::zoo::{HERON, WALRUS, add_note, back_up, furnished, listed, put_transcript};
use crate::support::{APP, Home, chat, column, edit, feed, prompt, success};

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

/// Each way in which a conversation that began in `shop` or above it can get into `acme`.
fn ways_into_acme(home: &Home) -> Vec<Log> {
    let [work, shop, acme] =
        ["work", "work/shop", "work/acme"].map(|folder| home.path.join(folder));
    home.put("work/acme/plan.txt", "");
    home.put("work/shop/a.txt", "");
    let start = |number: u32, folder| {
        Log::new(&format!("c{number}"), folder, 100 * number).turn("The gibbon", "Yes.")
    };
    vec![
        start(0, &shop).enter(&acme).turn("Here", "Yes."),
        start(1, &shop).run("cd ../acme && ls", "plan.txt"),
        start(2, &work).write("acme/new.txt", "text"),
        start(3, &work).run("grep -r price acme", ""),
        start(7, &shop).run("echo x > ../acme/a.txt", ""),
        start(8, &shop).run(&format!("python3 -c \"open('{acme}/plan.txt')\""), ""),
        start(10, &shop).run("grep -r price ..", "../acme/plan.txt:price 3"),
        start(4, &shop).run("git -C ~/work/acme log", ""),
        start(5, &shop).call("Read", json!({"file_path": acme.join("plan.txt")}), "text"),
        start(6, &shop).call("mcp__files__read", json!({"path": acme.join("plan.txt")}), "text"),
    ]
}

#[test]
fn however_a_conversation_got_there_it_is_not_stored() {
    let home = Home::new();
    home.configure("exclude = ['~/work/acme']");
    ways_into_acme(&home).iter().for_each(|log| drop(log.save(&home)));
    let innocent = Log::new("innocent", home.path.join("work/shop"), 900).turn("Of acme", "Yes.");
    innocent.run("git checkout acme/logo && npm add @acme/ui", "").save(&home);
    assert_eq!(column(&home.json(&["last"])["conversations"], "id"), ["innocent"]);
    assert_eq!(home.files_holding("gibbon"), [""; 0]);
}

#[test]
fn however_it_got_there_a_later_exclusion_hides_it_from_answers_and_backups() {
    let home = Home::new();
    ways_into_acme(&home).iter().for_each(|log| drop(log.save(&home)));
    assert_eq!(home.found("gibbon").len(), 10);
    home.configure("exclude = ['~/work/acme']");
    assert_eq!(home.found("gibbon"), [""; 0]);
    assert_eq!(home.json(&["backup", "backup"])["conversations"], 0);
    home.text(&["forget", "--project", "~/work/acme", "--yes"]);
    assert_eq!(home.files_holding("gibbon"), [""; 0]);
}

#[test]
fn an_excluded_repository_stays_so_in_a_removed_worktree_and_under_a_new_name() {
    let home = Home::new();
    home.repository("acme", "Start");
    home.git("acme", &["worktree", "add", "-q", "--detach", "../hotfix"]);
    home.configure("exclude = ['~/acme']");
    home.text(&["index"]);
    home.git("acme", &["worktree", "remove", "../hotfix"]);
    fs::rename(home.path.join("acme"), home.path.join("client")).unwrap();
    for (number, folder) in (0..).zip(["hotfix", "client/src", ".windsurf/worktrees/acme/try-1"]) {
        Log::new(&format!("c{number}"), home.path.join(folder), 10 * number)
            .turn("The gibbon", "Yes.")
            .save(&home);
    }
    home.text(&["index", "--rebuild"]);
    assert_eq!(home.files_holding("gibbon"), [""; 0]);
    home.configure("");
    assert_eq!(home.found("gibbon").len(), 3);
}

#[test]
fn a_plan_file_and_a_parent_are_excluded_with_the_work_that_they_tell_of() {
    let home = Home::new();
    home.configure("exclude = ['/srv/acme']");
    let plan = home.put(".windsurf/plans/pricing.md", "# The gibbon plan");
    home.save(&chat(Agent::CASCADE, "planner", "/srv/acme", 1, [edit(plan.as_str(), "", "plan")]));
    home.put(".windsurf/plans/other.md", "# The gibbon\nChange `/srv/acme/prices.rs`.");
    Log::new("a1", "/srv/acme", 0).turn("Look", "A gibbon.").save_below(&home, "parent");
    home.text(&["index"]);
    Log::new("parent", APP, 10).turn("Ask a helper", "It saw a gibbon.").save(&home);
    home.text(&["index"]);
    assert_eq!(home.files_holding("gibbon"), [""; 0]);
}

#[test]
fn the_turns_before_a_conversation_enters_leave_the_archive_too() {
    let home = Home::new();
    home.configure("exclude = ['/srv/acme']");
    let log = Log::new("drifter", APP, 0).turn("Now for the gibbon deal", "Where is it?");
    log.save(&home);
    assert_eq!(home.found("gibbon"), ["drifter"]);
    log.run("cd /srv/acme && ls", "deal.txt").save(&home);
    home.text(&["index"]);
    assert_eq!(home.files_holding("gibbon"), [""; 0]);
}
