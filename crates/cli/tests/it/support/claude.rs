//! Logs of Claude Code, which has sub-agents and forks.

use serde_json::{Value, json};

use super::{APP, Home};

/// Prompts and replies in turn. A row's id follows from its text, so a fork repeats it.
pub fn rows(session: &str, texts: &[&str]) -> Vec<Value> {
    let row = |(turn, text): (usize, &&str)| {
        let role = ["user", "assistant"][turn % 2];
        json!({
            "type": role,
            "uuid": text,
            "parentUuid": turn.checked_sub(1).map(|before| texts[before]),
            "sessionId": session,
            "cwd": APP,
            "timestamp": format!("2026-03-01T09:{turn:02}:00Z"),
            "message": {"role": role, "content": [{"type": "text", "text": text}]},
        })
    };
    texts.iter().enumerate().map(row).collect()
}

/// Writes the log `name`, which is a session's id or a sub-agent's path below it.
pub fn put_log(home: &Home, name: &str, rows: &[Value]) {
    let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
    home.put(format!(".claude/projects/app/{name}.jsonl"), lines);
}

/// Writes the log of a sub-agent of `session`.
pub fn put_sub_agent(home: &Home, session: &str, name: &str, texts: &[&str]) {
    let mut rows = rows(session, texts);
    for row in &mut rows {
        (row["isSidechain"], row["agentId"]) = (true.into(), name.into());
    }
    put_log(home, &format!("{session}/subagents/agent-{name}"), &rows);
}
