//! `hook`, `status` and the background process.

mod agents;
mod capturing;
mod cure;
mod failing;
#[cfg(target_os = "linux")]
mod processes;
mod push;
mod senders;

use std::process::{Command, Output};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::{Home, feed};

const ID: &str = "7c1f3a52-0b9e-4d61-a8c4-5e2d9f60b173";

/// The hook, run in the project `shop`.
fn hook(home: &Home) -> Command {
    let project = home.path.join("shop");
    fs::create_dir_all(&project).unwrap();
    let mut command = home.command(&["hook"]);
    command.current_dir(project);
    command
}

#[track_caller]
fn assert_silent(output: &Output) {
    assert_eq!(
        (output.status.code(), &*output.stdout, &*output.stderr),
        (Some(0), &[][..], &[][..])
    );
}

#[track_caller]
fn send_to(command: Command, event: &Value) {
    assert_silent(&feed(command, event.to_string()));
}

#[track_caller]
fn send(home: &Home, event: &Value) {
    send_to(hook(home), event);
}

fn event(name: &str, turn: usize, tool_info: Value) -> Value {
    json!({"agent_action_name": name, "trajectory_id": ID, "execution_id": format!("turn-{turn}"), "tool_info": tool_info})
}

fn asks(turn: usize, text: &str) -> Value {
    event("pre_user_prompt", turn, json!({"user_prompt": text}))
}

fn answers(turn: usize, text: &str) -> Value {
    event("post_cascade_response", turn, json!({"response": text}))
}

/// Writes a transcript outside the editor's folders, and returns the event that names it.
fn transcript(home: &Home, prompts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let rows = prompts.into_iter().map(|text| {
        let asked = json!({"type": "user_input", "status": "done", "user_input": {"user_response": text.as_ref()}});
        let answered = json!({"type": "planner_response", "status": "done", "planner_response": {"response": "Done."}});
        format!("{asked}\n{answered}\n")
    });
    let path = home.put(format!("elsewhere/{ID}.jsonl"), rows.collect::<String>());
    event("post_cascade_response_with_transcript", 0, json!({"transcript_path": path}))
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(90), "it never happened");
        thread::sleep(Duration::from_millis(25));
    }
}

/// The status of the latest conversation.
fn progress(home: &Home) -> Value {
    home.json(&["status"])["captures"][0].take()
}

/// Waits until nothing is pending and the background process has left.
#[track_caller]
fn settle(home: &Home) {
    eventually(|| {
        let status = home.json(&["status"]);
        status["waiting"] == false && status["captures"][0]["pending"] == false
    });
}

fn spool(home: &Home) -> camino::Utf8PathBuf {
    home.data_dir().join(format!("spool/{ID}.jsonl"))
}

fn texts(home: &Home) -> Vec<String> {
    crate::support::column(&home.json(&["show", ID])["steps"], "text")
}
