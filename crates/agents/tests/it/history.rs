//! Reading with redaction in one call.

use std::error::Error;

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Host, Redactor, open};
use serde_json::json;
use trajectory_format::{Body, Command, Conversation, Options, Step, cascade, devin};

use crate::{lines, prompts, write};

/// Made at run time, and of no provider's shape.
fn password() -> String {
    ["heron", "417", "x"].concat()
}

/// The password is named once, and used again where no rule would know it.
fn leaky(id: &str) -> Conversation {
    let output = format!("DB_PASSWORD={}", password());
    let steps = [
        Body::Prompt { text: format!("Run ./seed {}", password()) },
        Body::Command(Command { command: "env".into(), output, ..Command::default() }),
    ];
    Conversation { id: id.into(), steps: steps.map(Step::new).into(), ..Conversation::default() }
}

fn claude_log() -> String {
    let prompt = |text: String| json!({ "type": "user", "message": { "content": text } });
    lines(
        &[format!("Run ./seed {}", password()), format!("DB_PASSWORD={}", password())].map(prompt),
    )
}

fn assert_redacted(conversation: &Conversation) {
    assert_eq!(prompts(conversation)[0], "Run ./seed [redacted:password]");
    assert!(!serde_json::to_string(conversation).unwrap().contains(&password()));
}

#[test]
fn a_log_and_a_sealed_file_open_without_their_secrets() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    write(&folder.join("a.pb"), cascade::write(&leaky("a"), &Options::default()));
    write(&folder.join("b.jsonl"), claude_log());
    for (name, agent) in [("a.pb", "cascade"), ("b.jsonl", "claude")] {
        let conversation = open(folder.join(name), &Redactor::new()).unwrap();
        assert_eq!(conversation.agent.name(), agent);
        assert_redacted(&conversation);
    }
}

#[test]
fn an_error_names_the_file_and_the_cause() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("gone");
    let error = open(&path, &Redactor::new()).unwrap_err();
    assert_eq!(error.to_string(), format!("cannot read {}", path.display()));
    let cause = path.metadata().unwrap_err().to_string();
    assert_eq!(error.source().unwrap().to_string(), cause);

    devin::write(&path, &[leaky("one")]).unwrap();
    let error = open(&path, &Redactor::new()).unwrap_err();
    assert_eq!(error.source.reason(), "it is a database, not the file of one conversation");
}

#[test]
fn a_home_gives_its_logs_and_sessions_and_goes_on_after_a_bad_file() {
    let scratch = tempfile::tempdir().unwrap();
    let home = Utf8Path::from_path(scratch.path()).unwrap();
    let (torn, stores) =
        (home.join(".codeium/windsurf/cascade/torn.pb"), [home.join("sessions.db")]);
    write(&torn, "not sealed");
    write(&home.join(".claude/projects/shop/log.jsonl"), claude_log());
    write(&home.join(".claude/projects/shop/empty.jsonl"), "");
    devin::write(&stores[0], &[leaky("one"), leaky("two")]).unwrap();

    let host = Host { devin_stores: &stores, ..Host::new(home) };
    let redactor = Redactor::new();
    let mut read = host.conversations(&redactor);
    let error = read.next().unwrap().unwrap_err();
    assert_eq!((error.path, error.source), (torn.into(), Failure::Authentication));
    let ids: Vec<_> = read.map(Result::unwrap).inspect(assert_redacted).map(|it| it.id).collect();
    assert_eq!(ids, ["one", "two", "log"]);
}
