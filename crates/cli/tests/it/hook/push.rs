//! The push to Devin, and the summariser in the background.

use serde_json::{Value, json};
use trajectory_format::Agent;

use super::eventually;
use crate::support::mcp_client::Client;
use crate::support::shop::{FIRST, first, shop, text_in};
use crate::support::{Home, chat, feed, prompt, reply, success};

/// The context that the hook adds for a Devin event in `shop`, once the background has finished.
fn pushed(home: &Home, name: &str, session: &str, prompt: &str) -> Option<String> {
    let mut hook = home.command(&["hook"]);
    hook.env("DEVIN_PROJECT_DIR", shop(home)).env("EDDY_FINALIZER_QUIET_SECONDS", "0");
    let event = json!({"hook_event_name": name, "session_id": session, "prompt": prompt});
    let printed = success(feed(hook, event.to_string()));
    eventually(|| home.json(&["status"])["waiting"] == false);
    let answer: Value =
        serde_json::from_str(Some(&printed).filter(|text| !text.is_empty())?).unwrap();
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], name);
    Some(answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned())
}

fn indexed() -> Home {
    let home = Home::new();
    home.save(&first(&home));
    let bodies =
        [prompt("Why are thumbnails blurry?"), reply("The thumbnails are upscaled from previews.")];
    home.save(&chat(Agent::DEVIN, "elsewhere", "/work/blog", 2, bodies));
    home.text(&["index"]);
    home
}

#[test]
fn a_session_starts_with_the_brief_as_it_is_archived() {
    let home = Home::new();
    home.save(&first(&home));
    assert_eq!(pushed(&home, "SessionStart", "new", ""), None);
    // That hook had the background catch up.
    eventually(|| pushed(&home, "SessionStart", "new", "").is_some());
    assert_eq!(
        pushed(&home, "SessionStart", "newer", "").unwrap() + "\n",
        text_in(&home, "shop", &["brief"])
    );
}

#[test]
fn a_strong_match_is_pushed_once_to_each_conversation() {
    let home = indexed();
    let ask = |session| {
        pushed(
            &home,
            "UserPromptSubmit",
            session,
            "Why is there a unique index for webhook retries?",
        )
    };
    let context = ask("new").unwrap();
    assert!(context.starts_with("<eddy-history>") && context.contains("over a lock"), "{context}");
    assert_eq!(ask("new"), None);
    assert_eq!(ask("newer"), Some(context));
}

#[test]
fn ordinary_prompts_and_other_projects_get_nothing() {
    let home = indexed();
    for prompt in [
        "",
        "run the tests",
        "yes, go ahead and fix all the failing tests",
        "Add a dark theme to the payment settings page",
        "Why are thumbnails blurry and upscaled?",
    ] {
        assert_eq!(pushed(&home, "UserPromptSubmit", "new", prompt), None, "{prompt}");
    }
    assert!(pushed(&home, "UserPromptSubmit", "new", "What did we decide about Redis?").is_some());
}

#[test]
fn auto_recall_turns_both_off() {
    let home = indexed();
    home.configure("auto_recall = false");
    assert_eq!(pushed(&home, "SessionStart", "new", ""), None);
    assert_eq!(pushed(&home, "UserPromptSubmit", "new", "unique index for webhook retries"), None);
}

#[cfg(windows)]
#[test]
fn a_summarizer_may_be_a_cmd_file_or_a_line_with_quotes() {
    use super::{hook, progress, send_to};

    for summarizer in [r"['sum', 'a & b']", r#"'"sum.cmd" "a & b"'"#] {
        let home = Home::new();
        home.configure(&format!("summarizer = {summarizer}"));
        home.put("my tools/sum.cmd", "@echo error: %1 1>&2\r\n@exit 1\r\n");
        let bodies = [prompt("Never add Redis."), reply("Sessions live in signed cookies.")];
        home.save(&chat(Agent::DEVIN, "first", shop(&home).as_str(), 1, bodies));
        let mut command = hook(&home);
        command.env("PATH", home.path.join("my tools"));
        send_to(command, &json!({"hook_event_name": "SessionEnd", "session_id": "first"}));
        eventually(|| progress(&home)["serialized"] == 1);
        let remark = progress(&home)["remark"].take();
        assert!(remark.as_str().unwrap().contains(r#"error: "a & b""#), "{remark}");
    }
}

#[cfg(unix)]
#[test]
fn the_summarizer_runs_only_in_the_background_and_its_failure_is_told() {
    let home = Home::new();
    let end_session = |id: &str, day, script: &str| {
        home.configure(&format!("summarizer = ['sh', '{}']", home.put("summarize.sh", script)));
        let bodies = [prompt("Never add Redis."), reply("Sessions live in signed cookies.")];
        home.save(&chat(Agent::DEVIN, id, shop(&home).as_str(), day, bodies));
        let before = text_in(&home, "shop", &["brief"]);
        pushed(&home, "SessionEnd", id, "");
        eventually(|| home.json(&["status"])["captures"][0]["serialized"] == 1);
        (before, text_in(&home, "shop", &["brief"]))
    };
    let (before, after) = end_session("first", 1, "echo 'error: out of credit' >&2; exit 1");
    assert!(before == after && after.contains("Never add Redis."));
    assert!(home.text(&["status"]).contains("error: out of credit"));

    let items = json!([
        {"kind": "decision", "quote": "signed cookies", "step": 1},
        {"kind": "todo", "text": "Rotate the key.", "quote": "rotate", "step": 1},
    ]);
    let (before, after) = end_session("second", 2, &format!("echo '{items}'"));
    assert!(!before.contains("Rotate the key."));
    assert!(
        after.contains("in force\n- The agent: “Sessions live in signed cookies.” [second#1]"),
        "{after}"
    );
    assert!(after.contains("- To do: Rotate the key. (inferred) [second#1]"), "{after}");
}

#[cfg(unix)]
#[test]
fn where_nothing_can_be_written_a_push_still_answers_and_status_still_reports() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    let home = indexed();
    let brief = pushed(&home, "SessionStart", "earlier", "").unwrap();
    // Root may write anywhere, so it acts as nobody, who may not reach the build folder.
    let is_root = home.path.metadata().unwrap().uid() == 0;
    let program = home.path.join("eddy");
    let chmod = |mode| Command::new("chmod").args(["-R", mode, home.path.as_str()]).status();
    assert!(
        Command::new("cp")
            .args([env!("CARGO_BIN_EXE_eddy"), program.as_str()])
            .status()
            .unwrap()
            .success()
    );
    let project = shop(&home);
    assert!(chmod("a+rX,a-w").unwrap().success());
    let run = |args: &[&str], input: Value| {
        let mut command = Command::new(&program);
        command.args(args).current_dir(&project).env_clear().env("HOME", &home.path);
        if is_root {
            command.uid(65_534).gid(65_534);
        }
        let output = feed(command, input.to_string());
        assert_eq!(output.stderr, b"");
        success(output)
    };

    assert_eq!(run(&["hook"], super::answers(0, "Done.")), "");
    let answer = run(&["hook"], json!({"hook_event_name": "SessionStart", "session_id": "new"}));
    let status = run(&["status"], Value::Null);
    assert!(chmod("u+w").unwrap().success());
    let answer: Value = serde_json::from_str(&answer).unwrap();
    assert_eq!(answer["hookSpecificOutput"]["additionalContext"], brief);
    assert!(status.starts_with("Live capture cannot store anything"), "{status}");
}

#[test]
fn a_resumed_conversation_is_not_briefed_with_itself() {
    let home = indexed();
    assert!(pushed(&home, "SessionStart", "new", "").is_some());
    assert_eq!(pushed(&home, "SessionStart", FIRST, ""), None);
}

#[test]
fn a_quote_that_is_archived_later_makes_a_remembered_item_the_users() {
    let home = indexed();
    let mut server = home.command(&["mcp"]);
    server.env("CLAUDE_PROJECT_DIR", shop(&home));
    Client::connect(server)
        .call("remember", json!({"text": "Use cents.", "quote": "integer cents"}));
    assert!(text_in(&home, "shop", &["brief"]).contains("by the user\n- Use cents."));

    let bodies = [prompt("Prices are integer cents."), reply("Noted.")];
    home.save(&chat(Agent::DEVIN, "cents", shop(&home).as_str(), 3, bodies));
    pushed(&home, "SessionEnd", "cents", "");
    let brief = text_in(&home, "shop", &["brief"]);
    assert!(
        brief.contains("- “Prices are integer cents.” [cents#0]") && !brief.contains("Use cents."),
        "{brief}"
    );
}

#[test]
fn an_agents_log_of_a_summarizers_run_is_not_archived() {
    let home = Home::new();
    let runs = [
        ("/tmp/eddy-summarizer-x1", "Summarise this."),
        ("/work/app", "eddy-summarizer-task\nBelow are"),
    ];
    for (index, (folder, text)) in runs.into_iter().enumerate() {
        home.save(&chat(
            Agent::DEVIN,
            &format!("run-{index}"),
            folder,
            1,
            [prompt(text), reply("{}")],
        ));
    }
    assert_eq!(home.json(&["last"])["conversations"], json!([]));
}
