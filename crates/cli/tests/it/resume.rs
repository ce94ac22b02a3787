//! `eddy resume`.

use trajectory_format::Agent;

use crate::support::logs::Log;
use crate::support::shop::{first, shop, text_in};
use crate::support::{Home, chat, prompt};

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
    home.save(&chat(Agent::DEVIN, "calm-otter", project.as_str(), 2, [prompt("Hello.")]));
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
    assert_eq!(home.json(&["last"])["conversations"].as_array().unwrap().len(), 1);
    for session in &sessions {
        assert_eq!(home.text(&["resume", &session[..8]]), format!("claude --resume {session}\n"));
    }
    home.error(&["resume", "cccccccc"], 1);
}

#[test]
fn resuming_a_sub_agent_resumes_its_parent_in_the_parents_folder() {
    let home = Home::new();
    let parent = "aaaaaaaa-1111-4111-8111-111111111111";
    Log::new(parent, shop(&home), 0).turn("Count the lines.", "I asked a helper.").save(&home);
    home.put("elsewhere/a", "");
    let helper = Log::new("a1", home.path.join("elsewhere"), 5).turn("Count them.", "Two.");
    let id = helper.save_below(&home, parent);
    assert_eq!(text_in(&home, "shop", &["resume", &id]), format!("claude --resume {parent}\n"));
}
