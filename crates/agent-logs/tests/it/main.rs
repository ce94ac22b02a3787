//! Tests of the readers through their public interface.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod copies;
mod damage;
mod layouts;
mod locations;
mod secrets;

use std::fs;

use camino::Utf8Path;
use eddy_agent_logs::{Error, READERS, Reader};
use serde_json::Value;
use trajectory_format::{Agent, Body, Conversation, Options};

const FIXTURES: [(Agent, &str); 6] = [
    (Agent::new("claude"), "claude.jsonl"),
    (Agent::new("codex"), "codex.jsonl"),
    (Agent::new("codex"), "codex-scripts.jsonl"),
    (Agent::new("codex"), "codex-bare.jsonl"),
    (Agent::new("gemini"), "gemini.jsonl"),
    (Agent::new("gemini"), "gemini.json"),
];

fn reader(agent: Agent) -> &'static Reader {
    READERS.iter().find(|reader| reader.agent == agent).unwrap()
}

fn fixture(name: &str) -> String {
    let folder = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/agent-logs");
    fs::read_to_string(folder.join(name)).unwrap()
}

/// Writes the files to a temporary folder and reads the first.
fn read_files(
    agent: Agent,
    files: &[(&str, &[u8])],
    options: &Options,
) -> Result<Option<Conversation>, Error> {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    for (name, content) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    reader(agent).read(&folder.join(files[0].0), options)
}

fn try_read(
    agent: Agent,
    name: &str,
    content: impl AsRef<[u8]>,
) -> Result<Option<Conversation>, Error> {
    read_files(agent, &[(name, content.as_ref())], &Options::default())
}

fn read(agent: Agent, name: &str, content: impl AsRef<[u8]>) -> Conversation {
    try_read(agent, name, content).unwrap().unwrap()
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn prompts(conversation: &Conversation) -> Vec<&str> {
    let texts = conversation.steps.iter().filter_map(|step| match &step.body {
        Body::Prompt { text } => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}
