//! Where logs are found, and how a conversation is resumed.

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{Host, resume};
use serde_json::json;
use trajectory_format::{Agent, Conversation, Options};

use crate::{CLAUDE, CODEX, GEMINI, fixture, location, read, read_files};

#[test]
fn each_agents_variable_moves_its_roots() {
    for (agent, variable, usual, moved) in [
        (
            CLAUDE,
            "CLAUDE_CONFIG_DIR",
            &["/h/.claude/projects", "/h/.config/claude/projects"][..],
            &["/m/projects"][..],
        ),
        (
            CODEX,
            "CODEX_HOME",
            &["/h/.codex/sessions", "/h/.codex/archived_sessions"],
            &["/m/sessions", "/m/archived_sessions"],
        ),
        (GEMINI, "GEMINI_CLI_HOME", &["/h/.gemini/tmp"], &["/m/.gemini/tmp"]),
    ] {
        for (value, expected) in [(None, usual), (Some(""), usual), (Some("/m"), moved)] {
            let var = |name: &str| value.filter(|_| name == variable).map(str::to_owned);
            let expected = Vec::from_iter(expected.iter().map(Utf8PathBuf::from));
            let (home, agents) = (Utf8Path::new("/h"), &[Agent::from(agent)]);
            let host = Host { home, var: &var, windsurf_roots: &[], devin_stores: &[], agents };
            let roots =
                host.locations(Utf8Path::new("/d")).into_iter().map(|location| location.path);
            assert_eq!(Vec::from_iter(roots), expected);
        }
    }
}

#[test]
fn only_logs_are_claimed() {
    for (agent, path, is_log) in [
        (CLAUDE, "-srv-shop/1234.jsonl", true),
        (CLAUDE, "-srv-shop/agent-a1.jsonl", true),
        (CLAUDE, "-srv-shop/1234/subagents/workflows/w1/agent-a1.jsonl", true),
        (CLAUDE, "-srv-shop/1234/subagents/workflows/w1/journal.jsonl", false),
        (CLAUDE, "-srv-shop/1234/subagents/agent-aprompt_suggestion-1.jsonl", false),
        (CLAUDE, "-srv-shop/sessions-index.json", false),
        (CLAUDE, "-srv-shop/._1234.jsonl", false),
        (CODEX, "2026/09/01/rollout-1.jsonl", true),
        (CODEX, "rollout-1.jsonl.zst", true),
        (CODEX, "2026/09/01/rollout-1.jsonl.tmp", false),
        (GEMINI, "shop/chats/session-1.json", true),
        (GEMINI, "shop/chats/1234/5678.jsonl", true),
        (GEMINI, "shop/logs.json", false),
        (GEMINI, "shop/checkpoints/a.json", false),
    ] {
        assert_eq!(location(agent, Utf8Path::new("/h")).format.claims(path), is_log, "{path}");
    }
}

#[test]
fn gemini_names_the_project_beside_its_chats() {
    let log = fixture("gemini.jsonl");
    let files =
        [("p/chats/a.jsonl", log.as_bytes()), ("p/.project_root", b"\xEF\xBB\xBF/srv/other\r\n")];
    let conversation = read_files(GEMINI, &files, &Options::default()).unwrap().into_conversation();
    assert_eq!(conversation.project.as_deref(), Some("/srv/other"));
}

#[test]
fn an_old_gemini_log_gives_its_project_away_in_an_edit() {
    for (whole, root) in [("/srv/shop/src/a.rs", "/srv/shop"), (r"C:\shop\src\a.rs", r"C:\shop")] {
        let result = format!("Successfully modified file: {whole} (1 replacements).");
        let call = json!({"name": "replace", "args": {"file_path": "src/a.rs"}, "result": result});
        let log = json!({"messages": [{"type": "gemini", "toolCalls": [call]}]});
        let conversation = read(GEMINI, "a.json", log.to_string());
        assert_eq!(conversation.project.as_deref(), Some(root));
        assert_eq!(json!(conversation.steps[0])["path"], whole);
    }
}

#[test]
fn resuming_uses_the_agents_own_command() {
    let command = |agent: &str, id: &str| {
        resume(&Conversation { agent: agent.into(), id: id.into(), ..Conversation::default() })
    };
    assert_eq!(command(CLAUDE, "bird-of-prey").unwrap(), ["claude", "--resume", "bird-of-prey"]);
    assert_eq!(command(GEMINI, "1234").unwrap(), ["gemini", "--resume", "1234"]);
    assert_eq!(command(CODEX, "--yolo").unwrap(), ["codex", "resume", "yolo"]);
    assert_eq!(command("devin", "calm-otter").unwrap(), ["devin", "--resume", "calm-otter"]);
    assert!(command("cascade", "1234").unwrap_err().to_string().contains("--sessions"));
    assert!(command("newcomer", "1234").is_err());
}
