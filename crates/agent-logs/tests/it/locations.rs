//! Where logs are found, and how a conversation is resumed.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use trajectory_format::{Agent, Options};

use crate::{fixture, read, read_files, reader};

#[test]
fn each_agents_variable_moves_its_roots() {
    for (agent, variable, usual, moved) in [
        (
            Agent::new("claude"),
            "CLAUDE_CONFIG_DIR",
            &["/h/.claude/projects", "/h/.config/claude/projects"][..],
            &["/m/projects"][..],
        ),
        (
            Agent::new("codex"),
            "CODEX_HOME",
            &["/h/.codex/sessions", "/h/.codex/archived_sessions"],
            &["/m/sessions", "/m/archived_sessions"],
        ),
        (Agent::new("gemini"), "GEMINI_CLI_HOME", &["/h/.gemini/tmp"], &["/m/.gemini/tmp"]),
    ] {
        for (value, expected) in [(None, usual), (Some(""), usual), (Some("/m"), moved)] {
            let var = |name: &str| value.filter(|_| name == variable).map(str::to_owned);
            let expected = Vec::from_iter(expected.iter().map(Utf8PathBuf::from));
            assert_eq!(reader(agent.clone()).roots(Utf8Path::new("/h"), &var), expected);
        }
    }
}

#[test]
fn only_logs_are_claimed() {
    for (agent, path, is_log) in [
        (Agent::new("claude"), "-srv-shop/1234.jsonl", true),
        (Agent::new("claude"), "-srv-shop/agent-a1.jsonl", true),
        (Agent::new("claude"), "-srv-shop/1234/subagents/workflows/w1/agent-a1.jsonl", true),
        (Agent::new("claude"), "-srv-shop/1234/subagents/workflows/w1/journal.jsonl", false),
        (Agent::new("claude"), "-srv-shop/1234/subagents/agent-aprompt_suggestion-1.jsonl", false),
        (Agent::new("claude"), "-srv-shop/sessions-index.json", false),
        (Agent::new("claude"), "-srv-shop/._1234.jsonl", false),
        (Agent::new("codex"), "2026/09/01/rollout-1.jsonl", true),
        (Agent::new("codex"), "rollout-1.jsonl.zst", true),
        (Agent::new("codex"), "2026/09/01/rollout-1.jsonl.tmp", false),
        (Agent::new("gemini"), "shop/chats/session-1.json", true),
        (Agent::new("gemini"), "shop/chats/1234/5678.jsonl", true),
        (Agent::new("gemini"), "shop/logs.json", false),
        (Agent::new("gemini"), "shop/checkpoints/a.json", false),
    ] {
        assert_eq!(reader(agent).is_log(path), is_log, "{path}");
    }
}

#[test]
fn gemini_names_the_project_beside_its_chats() {
    let log = fixture("gemini.jsonl");
    let files =
        [("p/chats/a.jsonl", log.as_bytes()), ("p/.project_root", b"\xEF\xBB\xBF/srv/other\r\n")];
    let conversation =
        read_files(Agent::new("gemini"), &files, &Options::default()).unwrap().unwrap();
    assert_eq!(conversation.project.as_deref(), Some("/srv/other"));
}

#[test]
fn an_old_gemini_log_gives_its_project_away_in_an_edit() {
    for (whole, root) in [("/srv/shop/src/a.rs", "/srv/shop"), (r"C:\shop\src\a.rs", r"C:\shop")] {
        let result = format!("Successfully modified file: {whole} (1 replacements).");
        let call = json!({"name": "replace", "args": {"file_path": "src/a.rs"}, "result": result});
        let log = json!({"messages": [{"type": "gemini", "toolCalls": [call]}]});
        let conversation = read(Agent::new("gemini"), "a.json", log.to_string());
        assert_eq!(conversation.project.as_deref(), Some(root));
        assert_eq!(json!(conversation.steps[0])["path"], whole);
    }
}

#[test]
fn resuming_uses_the_agents_own_command() {
    assert_eq!(reader(Agent::new("claude")).resume("1234"), ["claude", "--resume", "1234"]);
    assert_eq!(reader(Agent::new("gemini")).resume("1234"), ["gemini", "--resume", "1234"]);
    assert_eq!(reader(Agent::new("codex")).resume("--yolo"), ["codex", "resume", "yolo"]);
}
