//! The filter sees a secret whole, before a diff or a title can break it up.

use std::borrow::Cow;

use serde_json::{Value, json};
use trajectory_format::{Conversation, Options, Text};

use crate::{CLAUDE, CODEX, GEMINI, lines, read_files};

const SECRET: &str = "BEGIN\nhunter\nEND";

pub fn filter(text: &str) -> Cow<'_, str> {
    text.replace(SECRET, "[gone]").into()
}

fn redacted(agent: &str, name: &str, rows: &[Value]) -> Conversation {
    let options = Options::default().filter(&filter);
    let log = lines(rows);
    let mut conversation =
        read_files(agent, &[(name, log.as_bytes())], &options).unwrap().into_conversation();
    conversation.visit_texts(&mut |text| {
        if let Text::Plain(text) = text {
            *text = filter(text).into_owned();
        }
    });
    conversation
}

#[test]
fn no_diff_or_listing_hides_a_secret_from_the_filter() {
    let claude = |name: &str, input: Value, content: &str, detail: Value| {
        let call = json!({"type": "tool_use", "id": "t", "name": name, "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": "t", "content": content});
        let rows = vec![
            json!({"type": "assistant", "message": {"content": [call]}}),
            json!({"type": "user", "message": {"content": [result]}, "toolUseResult": detail}),
        ];
        (CLAUDE, rows)
    };
    let codex = |kind: &str, payload| (CODEX, vec![json!({"type": kind, "payload": payload})]);
    let gemini = |shown: Value| {
        let call =
            json!({"name": "write_file", "args": {"content": SECRET}, "resultDisplay": shown});
        (GEMINI, vec![json!({"type": "gemini", "toolCalls": [call]})])
    };
    let added = "+BEGIN\n+hunter\n+END";
    let hunk = format!("@@ -0,0 +1,3 @@\n{added}\n");
    let patch = format!("*** Begin Patch\n*** Add File: key\n{added}\n*** End Patch");
    let changes = json!({"key": {"type": "update", "unified_diff": hunk}});
    let edit = json!({"old_string": "END", "new_string": "END\nmore"});
    for (agent, rows) in [
        claude("Write", json!({"content": SECRET}), "", json!({})),
        claude("Write", json!({}), "", json!({"structuredPatch": [{"lines": [added]}]})),
        claude("Edit", edit, "", json!({"originalFile": SECRET})),
        claude("Read", json!({}), "1\tBEGIN\n2\thunter\n3\tEND", json!({})),
        codex(
            "response_item",
            json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch}),
        ),
        codex("event_msg", json!({"type": "patch_apply_end", "changes": changes})),
        gemini(json!({"fileDiff": hunk})),
        gemini(json!({"newContent": SECRET})),
        gemini(Value::Null),
    ] {
        let text = json!(redacted(agent, "a.jsonl", &rows)).to_string();
        assert!(text.contains("[gone]") && !text.contains("hunter"), "{text}");
    }
}

#[test]
fn a_title_is_cut_after_the_filter() {
    let rows = [json!({"type": "user", "message": {"content": SECRET}})];
    assert_eq!(redacted(CLAUDE, "agent-a1.jsonl", &rows).heading(), "Sub-agent: [gone]");
}
