//! Hooks and their background work, all in this process.

mod excluded;
mod payloads;
mod transcripts;

use std::fs;

use eddy::Eddy;
use serde_json::{Value, json};

use crate::support::Home;

/// No capture is throttled, and nothing waits for the finalizer.
const AT_ONCE: &str = "min_serialize_interval = 0\nfinalizer_quiet_seconds = 0\n";

/// eddy as a hook finds it in the folder `here`.
fn load(home: &Home, settings: &str) -> Eddy {
    home.load(format!("{AT_ONCE}{settings}"), &[]).unwrap()
}

/// The same in another folder below the home.
fn in_folder(home: &Home, folder: &str) -> Eddy {
    let mut environment = home.environment(&[]);
    environment.current_dir = Some(home.path.join(folder));
    Eddy::load(environment).unwrap()
}

fn send(eddy: &Eddy, payload: &Value) {
    assert_eq!(eddy.hook(None, payload.to_string().as_bytes()), None);
}

fn cascade(name: &str, id: &str, tool_info: Value) -> Value {
    json!({"agent_action_name": name, "trajectory_id": id, "tool_info": tool_info})
}

fn prompt(id: &str, text: &str) -> Value {
    cascade("pre_user_prompt", id, json!({"user_prompt": text}))
}

fn reply(id: &str, text: &str) -> Value {
    cascade("post_cascade_response", id, json!({"response": text}))
}

fn devin(name: &str, id: &str) -> Value {
    json!({"hook_event_name": name, "session_id": id})
}

/// The rows of a conversation's spool.
fn spooled(eddy: &Eddy, id: &str) -> Vec<Value> {
    let text = fs::read_to_string(eddy.config().data_dir.join(format!("spool/{id}.jsonl")));
    text.unwrap_or_default().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn status(eddy: &Eddy) -> eddy_capture::Status {
    eddy.capture_status().unwrap().status
}

fn log(eddy: &Eddy) -> Vec<String> {
    status(eddy).log.into_iter().map(|entry| entry.message).collect()
}

fn forget(eddy: &Eddy, id: &str) {
    let mut memory = eddy.memory().unwrap();
    let selection = eddy::Selection { ids: vec![id.into()], ..Default::default() };
    let plan = eddy.plan_forgetting(&memory, selection).unwrap();
    eddy.forget(&mut memory, &plan).unwrap();
}
