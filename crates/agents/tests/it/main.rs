//! Tests of the readers through their public interface.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod claude;
mod codex;
mod copies;
mod damage;
mod editor_homes;
mod gemini;
mod history;
mod homes;
mod layouts;
mod locations;
mod made_up_home;
mod sealed;
mod secrets;
mod skipped;
mod sources;
#[expect(dead_code, reason = "shared with the tests of that crate")]
#[path = "../../../trajectory-format/tests/it/wire.rs"]
mod wire;

use std::fs;

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Location, Reader, Reading, Source, profile};
use serde_json::Value;
use trajectory_format::{Agent, Body, Conversation, Options};

const CLAUDE: &str = "claude";
const CODEX: &str = "codex";
const GEMINI: &str = "gemini";

const FIXTURES: [(&str, &str); 6] = [
    (CLAUDE, "claude.jsonl"),
    (CODEX, "codex.jsonl"),
    (CODEX, "codex-scripts.jsonl"),
    (CODEX, "codex-bare.jsonl"),
    (GEMINI, "gemini.jsonl"),
    (GEMINI, "gemini.json"),
];

/// A folder in the agent's usual format.
fn location(agent: &str, path: &Utf8Path) -> Location {
    let agent = Agent::from(agent);
    Location { format: profile(&agent).unwrap().formats[0], agent, path: path.to_owned() }
}

fn write(path: &Utf8Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn fixture(name: &str) -> String {
    let folder = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/agent-logs");
    fs::read_to_string(folder.join(name)).unwrap()
}

/// Writes the files to a temporary folder and reads the first.
fn read_files(agent: &str, files: &[(&str, &[u8])], options: &Options) -> Result<Reading, Failure> {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    for (name, content) in files {
        write(&folder.join(name), content);
    }
    Reader::new(*options).read(&Source::file(&location(agent, folder), folder.join(files[0].0)))
}

fn reading(agent: &str, name: &str, content: impl AsRef<[u8]>) -> Result<Reading, Failure> {
    read_files(agent, &[(name, content.as_ref())], &Options::default())
}

fn try_read(
    agent: &str,
    name: &str,
    content: impl AsRef<[u8]>,
) -> Result<Option<Conversation>, Failure> {
    reading(agent, name, content).map(|reading| reading.conversation)
}

fn read(agent: &str, name: &str, content: impl AsRef<[u8]>) -> Conversation {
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

/// An object with these fields added.
fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}
