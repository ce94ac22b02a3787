//! Examples from the documentation of version 0.1, which must keep compiling as they were written.

#![expect(deprecated, reason = "they use that version's names")]

use camino::Utf8Path;
use trajectory_format::{Agent, Body, Conversation, Options, Step, Text, cascade, jsonl};

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

#[test]
fn a_sealed_file_is_redacted_in_two_steps() -> Result {
    let steps = vec![Step::new(Body::Prompt { text: "DB_PASSWORD=hunter22".into() })];
    let conversation = Conversation { id: "first".into(), steps, ..Conversation::default() };
    let mut sealed = cascade::write(&conversation, &Options::default());

    let redactor = eddy_redact::Redactor::new();
    let filter: &(dyn Fn(&str) -> std::borrow::Cow<'_, str> + Sync) = &|text| redactor.redact(text);
    let mut conversation = cascade::read(&mut sealed, "name", &Options::default().filter(filter))?;
    conversation.visit_texts(&mut |text| {
        match text {
            Text::Plain(text) => redactor.redact_in_place(text),
            Text::Json(value) => redactor.redact_json(value),
        };
    });
    assert_eq!(conversation.heading(), "DB_PASSWORD=[redacted:password]");
    Ok(())
}

#[test]
fn json_lines_are_visited() -> Result {
    let file = b"\xEF\xBB\xBF{\"n\":1}\r\n\r\n{\"n\":2}\n{\"n\":";
    let mut rows: Vec<serde_json::Value> = Vec::new();
    jsonl::for_each_line(&file[..], |line| rows.extend(jsonl::parse(line).ok()))?;
    assert_eq!(rows.len(), 2);
    Ok(())
}

#[test]
fn a_log_is_read_from_the_table_and_then_found() -> Result {
    use eddy_agent_logs::READERS;
    use eddy_recall::{Host, Memory, Query, Settings};

    let scratch = tempfile::tempdir()?;
    let home = Utf8Path::from_path(scratch.path()).unwrap();
    let log = home.join(".claude/projects/shop/first.jsonl");
    std::fs::create_dir_all(log.parent().unwrap())?;
    std::fs::write(&log, r#"{"type":"user","message":{"content":"Why is the build slow?"}}"#)?;

    let claude = READERS.iter().find(|reader| reader.agent == Agent::Claude).unwrap();
    let conversation = claude.read(&log, &Options::default())?.unwrap();
    assert_eq!(conversation.heading(), "Why is the build slow?");
    assert_eq!(claude.resume(&conversation.id), ["claude", "--resume", "first"]);

    let data_dir = home.join("eddy");
    let host =
        Host { home, var: &|_| None, windsurf_roots: &[], devin_stores: &[], agents: &Agent::ALL };
    let locations = host.locations(&data_dir);
    let mut memory = Memory::open(Settings { data_dir, locations, ..Settings::default() })?;
    memory.catch_up()?;
    assert_eq!(memory.search(&Query::new("build"))?.hits[0].summary.title, conversation.heading());
    Ok(())
}
