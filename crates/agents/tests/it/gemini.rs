//! What is particular to Gemini CLI.

use eddy_agent_logs::project_hash;
use serde_json::{Value, json};
use trajectory_format::{Kind, Step};

use crate::sources::Home;
use crate::{GEMINI, lines, prompts, read};

fn message(id: &str, kind: &str, texts: &[&str]) -> Value {
    let content = Vec::from_iter(texts.iter().map(|text| json!({"text": text})));
    json!({"id": id, "type": kind, "content": content})
}

#[test]
fn turns_that_are_written_again_after_a_summary_count_once() {
    for summary in ["<state_snapshot>Totals</state_snapshot>", "Totals"] {
        let rows = [
            message("1", "user", &["One"]),
            message("2", "user", &["Two", "<hook_context>Pushed</hook_context>"]),
            message("3", "gemini", &["Done."]),
            message("4", "user", &[summary]),
            message("5", "gemini", &["Got it. Thanks for the additional context!"]),
            message("6", "user", &["One", "Two", "<hook_context>Pushed</hook_context>"]),
            message("7", "gemini", &["Done."]),
            json!({"$patch": {"removeIds": ["1", "2", "3"]}}),
            message("8", "user", &["One"]),
        ];
        let read = read(GEMINI, "a.jsonl", lines(&rows));
        assert_eq!(prompts(&read), ["One", "Two", "One"]);
        assert_eq!(
            Vec::from_iter(read.steps[2..4].iter().map(Step::kind)),
            [Kind::Reply, Kind::Summary]
        );
    }
}

#[test]
fn a_cut_output_and_the_users_own_command_keep_their_exit_codes() {
    let output = "Output too large. Showing first 8 characters. See: /a\n<untrusted_context>\nOutput: No\nExit Code: 1\n</untrusted_context>";
    let call = json!({"name": "run_shell_command", "status": "success", "result": output});
    let own = "I ran the following shell command:\n```sh\nmake\n```\n\nThis produced the following result:\n```\nCommand exited with code 1.\nNo\n```";
    for row in [json!({"type": "gemini", "toolCalls": [call]}), message("1", "user", &[own])] {
        let step = json!(read(GEMINI, "a.jsonl", lines(&[row])).steps[0]);
        assert_eq!((&step["output"], &step["exit_code"]), (&json!("No"), &json!(1)));
    }
}

#[test]
fn a_hashed_project_is_looked_up_or_kept_as_its_hash() {
    let log =
        lines(&[json!({"projectHash": project_hash("/srv/shop")}), message("1", "user", &["Hi"])]);
    let chat = (".gemini/tmp/p/chats/a.jsonl", &*log);
    let unknown = Home::with(&[chat]).conversations().remove(0);
    assert_eq!((unknown.project, unknown.project_hash), (None, Some(project_hash("/srv/shop"))));
    let registry =
        (".gemini/projects.json", r#"{"projects":{"/srv/api":"api","/srv/shop":"shop"}}"#);
    let known = Home::with(&[chat, registry]).conversations().remove(0);
    assert_eq!((known.project.as_deref(), known.project_hash), (Some("/srv/shop"), None));
}

#[test]
fn every_workspace_folder_is_named() {
    let context = "<session_context>\n- **Workspace Directories:**\n  - /srv/shop\n  - /srv/api\n- **Directory Structure:**\n</session_context>";
    let read = read(
        GEMINI,
        "a.jsonl",
        lines(&[message("1", "user", &[context]), message("2", "user", &["Hi"])]),
    );
    assert_eq!(
        (read.project.unwrap(), read.folders),
        ("/srv/shop".into(), vec!["/srv/api".into()])
    );
}
