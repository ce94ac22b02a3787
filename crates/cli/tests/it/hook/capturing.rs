use std::fs;

use serde_json::json;
use trajectory_format::Agent;

use super::*;
use crate::support::{chat, column, fake_token, prompt, reply};

#[test]
fn spooled_turns_are_archived_without_secrets_and_the_spool_is_cleaned() {
    let home = Home::new();
    home.configure("min_serialize_interval = 0");
    assert!(home.text(&["status"]).starts_with("Nothing was captured live yet"));
    let token = fake_token();
    for turn in 0..2 {
        for event in [asks(turn, "continue"), answers(turn, &format!("Used {token}"))] {
            send(&home, &event);
            send(&home, &event);
            assert!(home.files_holding(&token).is_empty());
        }
        settle(&home);
        assert!(!spool(&home).exists());
    }
    let texts = texts(&home);
    assert_eq!((texts.len(), &*texts[0], &*texts[2]), (4, "continue", "continue"));
    assert_eq!(home.json(&["show", ID])["project"], home.path.join("shop").as_str());

    let status = home.text(&["status"]);
    assert!(status.starts_with("Live capture works"), "{status}");
    assert!(status.contains(&format!("{ID}  cascade · shop · ")), "{status}");
    assert!(
        status.contains("Captured 2 times") && status.contains("nothing is pending"),
        "{status}"
    );
}

#[test]
fn a_transcript_and_its_spool_are_one_conversation_with_the_hooks_project_and_times() {
    let home = Home::new();
    home.configure("min_serialize_interval = 0");
    let mut asked = asks(0, "Why is checkout slow?");
    asked["timestamp"] = json!("2026-06-29T10:15:30-07:00");
    send(&home, &asked);
    send(&home, &answers(0, "### Planner Response\n\nDone."));
    let named = transcript(&home, ["Why is checkout slow?"]);
    send(&home, &named);
    settle(&home);
    fs::remove_dir_all(home.path.join("elsewhere")).unwrap();

    let listed = &home.json(&["last"])["conversations"];
    assert_eq!(column(listed, "project"), [home.path.join("shop")]);
    assert_eq!(listed[0]["started"], "2026-06-29T17:15:30Z");
    assert_eq!(texts(&home), ["Why is checkout slow?", "Done."]);
}

#[test]
fn a_transcript_is_removed_only_once_its_conversation_is_quiet() {
    let home = Home::new();
    home.put(".codeium/windsurf/hooks.json", "{}");
    home.text(&["install"]);
    transcript(&home, ["pelican"]);
    let text = fs::read(home.path.join(format!("elsewhere/{ID}.jsonl"))).unwrap();
    let [fresh, old] =
        [ID, "old"].map(|id| home.put(format!(".windsurf/transcripts/{id}.jsonl"), &text));
    let an_hour_ago = std::time::SystemTime::now() - Duration::from_secs(3600);
    fs::File::options().write(true).open(&old).unwrap().set_modified(an_hour_ago).unwrap();

    send(
        &home,
        &event("post_cascade_response_with_transcript", 0, json!({"transcript_path": fresh})),
    );
    eventually(|| !old.exists() && home.data_dir().join("capture/cleanup").exists());
    assert!(fresh.exists() && home.json(&["status"])["waiting"] == true);
    assert!(home.found("pelican").contains(&"old".to_owned()));
}

#[test]
fn the_command_line_can_name_the_agent() {
    let home = Home::new();
    home.configure("finalizer_quiet_seconds = 0");
    let event =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "transcript_path": null});
    for args in [&["hook"][..], &["hook", "--agent", "nobody"]] {
        send_to(home.command(args), &event);
    }
    let status = home.json(&["status"]);
    assert_eq!((&status["captures"], column(&status["log"], "message").len()), (&json!([]), 2));
    send_to(home.command(&["hook", "--agent=devin"]), &event);
    assert_eq!(progress(&home)["agent"], "devin");
}

#[test]
fn a_sealed_file_is_rescued_before_the_editor_drops_it() {
    let home = Home::new();
    let steps = [
        prompt("Why is checkout slow?"),
        crate::support::command("make profile", "", 0),
        reply("Done."),
    ];
    home.save(&chat(Agent::CASCADE, ID, "/work/shop", 1, steps));
    send(&home, &asks(0, "Why is checkout slow?"));
    send(&home, &answers(0, "Done."));
    settle(&home);
    fs::remove_file(home.sealed_file(ID)).unwrap();
    assert_eq!(column(&home.json(&["show", ID])["steps"], "kind"), ["prompt", "command", "reply"]);
}

#[test]
fn devin_is_captured_from_its_store_and_its_cascade_events_are_not_spooled() {
    let home = Home::new();
    home.save(&chat(Agent::DEVIN, ID, "/work/api", 1, [prompt("Add paging"), reply("Added.")]));
    let under_devin = |event: &Value| {
        let mut command = hook(&home);
        command.env("DEVIN_PROJECT_DIR", "/work/api");
        send_to(command, event);
    };
    for (name, serialized) in [("Stop", 1), ("SessionEnd", 2)] {
        under_devin(&json!({"hook_event_name": name, "session_id": ID}));
        under_devin(&answers(0, "pelican"));
        settle(&home);
        let progress = progress(&home);
        assert_eq!(
            (&progress["serialized"], &progress["agent"]),
            (&json!(serialized), &json!("devin"))
        );
    }
    fs::remove_file(home.devin_store()).unwrap();
    assert_eq!(texts(&home), ["Add paging", "Added."]);
    assert!(home.files_holding("pelican").is_empty());
}

#[test]
fn a_session_that_is_not_in_the_store_is_remarked_on() {
    let home = Home::new();
    send(&home, &json!({"hook_event_name": "SessionEnd", "session_id": "calm-otter"}));
    settle(&home);
    assert!(home.text(&["status"]).contains("Note: nothing was archived"));
}

#[test]
fn an_excluded_project_is_not_spooled_and_its_transcript_is_not_read() {
    let home = Home::new();
    home.configure("exclude = ['~/shop']");
    send(&home, &asks(0, "pelican"));
    transcript(&home, ["pelican"]);
    fs::create_dir(home.path.join(".windsurf")).unwrap();
    fs::rename(home.path.join("elsewhere"), home.path.join(".windsurf/transcripts")).unwrap();
    assert!(home.found("pelican").is_empty() && home.files_holding("pelican").is_empty());
    let status = home.text(&["status"]);
    assert!(status.starts_with("The hooks work"), "{status}");
    assert!(status.contains("Skipped an event of an excluded project"), "{status}");

    home.configure("");
    assert_eq!(home.found("pelican"), [ID]);
}

#[test]
fn the_finalizer_can_be_turned_off_and_status_does_not_catch_up() {
    let home = Home::new();
    home.configure("finalizer_quiet_seconds = 0");
    send(&home, &asks(0, "pelican"));
    let status = home.json(&["status"]);
    assert_eq!(
        (&status["waiting"], &status["captures"][0]["pending"]),
        (&json!(false), &json!(true))
    );
    assert_eq!(home.files_holding("pelican"), [spool(&home)]);
    assert_eq!(home.found("pelican"), [ID]);
}

#[test]
fn a_relative_data_folder_is_the_same_one_in_the_background() {
    let home = Home::new();
    let mut command = hook(&home);
    command.env("EDDY_HOME", "memory");
    send_to(command, &answers(0, "Done."));
    home.configure("home = '~/shop/memory'");
    // Not `status`, which would start a process of its own.
    eventually(|| !home.path.join(format!("shop/memory/spool/{ID}.jsonl")).exists());
    settle(&home);
    assert_eq!(texts(&home), ["Done."]);
}
