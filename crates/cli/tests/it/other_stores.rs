//! Agents that keep one conversation in two stores, or keys beside their conversations.

use serde_json::{Value, json};

use crate::support::{Home, column};

#[path = "../../../agents/tests/it/made_up_home.rs"]
mod made_up_home;

/// Lays out the files whose path has this part, or the others.
fn put(home: &Home, files: &Value, part: &str, has_it: bool) {
    let mut files = files.clone();
    files.as_object_mut().unwrap().retain(|path, _| path.contains(part) == has_it);
    made_up_home::lay_out(home.path.as_std_path(), &files);
    home.text(&["index"]);
}

/// The prompts of the one conversation with these words.
fn standing_prompts(home: &Home, words: &str) -> Vec<String> {
    let [id] = &home.found(words)[..] else { panic!("{:?}", home.found(words)) };
    let mut steps = home.json(&["show", id])["steps"].take();
    assert!(steps.as_array().unwrap().iter().all(|step| step["reverted"] != true), "{steps:#}");
    steps.as_array_mut().unwrap().retain(|step| step["kind"] == "prompt");
    column(&steps, "text")
}

#[test]
fn a_task_that_kilo_moved_into_its_store_is_one_conversation() {
    for is_task_first in [true, false] {
        let (home, files) = (Home::new(), made_up_home::files("kilo"));
        put(&home, &files, "tasks", is_task_first);
        put(&home, &files, "tasks", !is_task_first);
        assert_eq!(standing_prompts(&home, "mended"), ["Mend the sum.", "Now the product."]);
    }
}

#[test]
fn a_task_that_cline_carried_on_as_a_session_is_one_conversation() {
    let mut files = made_up_home::files("cline");
    files.as_object_mut().unwrap().retain(|path, _| path.contains("tasks"));
    let sent = files.as_object().unwrap().iter().find(|(path, _)| path.contains("api_"));
    let mut messages = sent.unwrap().1.as_array().unwrap().clone();
    for text in
        ["Warning: this is a legacy conversation.", "<user_input>Now the product.</user_input>"]
    {
        messages.push(json!({"role": "user", "content": text}));
    }
    files[".cline/data/sessions/1790000000000/1790000000000.messages.json"] =
        json!({"messages": messages});
    for is_task_first in [true, false] {
        let home = Home::new();
        put(&home, &files, "tasks", is_task_first);
        put(&home, &files, "tasks", !is_task_first);
        assert_eq!(
            standing_prompts(&home, "mended"),
            ["Mend the sum.", "Not yet.", "Now the product."]
        );
    }
}

#[test]
fn a_chat_of_cursor_and_its_transcript_are_one_conversation() {
    let mut files = made_up_home::files("cursor");
    files.as_object_mut().unwrap().retain(|path, _| path.contains("globalStorage"));
    let row = |role: &str, text: &str| json!({"role": role, "message": {"content": text}});
    let time = "<timestamp>Sunday, Mar 1, 2026, 10:00 AM (UTC)</timestamp>";
    files[".cursor/projects/srv-shop/agent-transcripts/e1/e1.jsonl"] = json!([
        row("user", &format!("{time}\n<user_query>\nWhy is the café total off?\n</user_query>")),
        row("assistant", "It rounds now."),
    ]);
    for is_transcript_first in [true, false] {
        let home = Home::new();
        put(&home, &files, "transcripts", is_transcript_first);
        put(&home, &files, "transcripts", !is_transcript_first);
        // The second is on a side branch.
        assert_eq!(standing_prompts(&home, "café"), ["Why is the café total off?", "Use floats"]);
        assert_eq!(home.json(&["show", "e1"])["project"], "/srv/shop");
    }
}

#[test]
fn no_login_reaches_eddys_folder_and_doctor_lists_only_what_is_there() {
    let home = Home::new();
    assert!(home.text(&["last"]).starts_with("No conversations found, and no agent"));
    let agents = [
        "opencode",
        "copilot",
        "qwen",
        "cline",
        "roo",
        "cursor",
        "antigravity",
        "copilot-chat",
        "kiro",
        "droid",
    ];
    for agent in agents {
        put(&home, &made_up_home::files(agent), "", true);
    }
    assert_eq!(home.found("overloaded").len(), 4);
    assert!(home.files_holding("UNSEEN").iter().all(|path| !path.starts_with(home.data_dir())));
    let mut listed = column(&home.json(&["doctor"])["sources"], "agent");
    listed.dedup();
    assert_eq!(listed, agents);
    assert!(!home.text(&["doctor"]).contains("not there"));

    home.configure("devin_db = [\"~/mistyped.db\"]");
    assert!(home.text(&["doctor"]).contains("mistyped.db  not there"));
}
