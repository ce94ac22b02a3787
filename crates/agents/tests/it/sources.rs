//! Finding, stamping and reading each shape of source.

use std::fs;
use std::io::Write;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{
    Failure, Fidelity, Format, Host, Layout, Location, Reader, Reading, Shape, Source, all_agents,
    scan,
};
use serde_json::json;
use trajectory_format::{Agent, Body, Conversation, Options, Step, cascade, devin};

use crate::{fixture, lines, prompts, write};

/// A home folder with every agent's usual locations.
pub struct Home {
    pub path: Utf8PathBuf,
    pub locations: Vec<Location>,
    _scratch: tempfile::TempDir,
}

impl Home {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(scratch.path()).unwrap().to_owned();
        for (name, content) in files {
            write(&path.join(name), content);
        }
        let agents = &all_agents();
        let host =
            Host { home: &path, var: &|_| None, windsurf_roots: &[], devin_stores: &[], agents };
        Self { locations: host.locations(&path.join("eddy")), path, _scratch: scratch }
    }

    /// The digest and the sources by path, at a time when no file is fresh.
    pub fn scan(&self) -> (i64, Vec<Source<'_>>) {
        let mut sources = Vec::new();
        let later = SystemTime::now() + Duration::from_secs(60);
        let digest = scan(&self.locations, later, |found| sources.push(found.into_source()));
        sources.sort_by_key(|source| source.id.key());
        (digest, sources)
    }

    pub fn stamps(&self) -> Vec<i64> {
        self.scan().1.iter().map(|source| source.stamp).collect()
    }

    pub fn conversations(&self) -> Vec<Conversation> {
        self.scan().1.iter().map(|source| read(source).unwrap().into_conversation()).collect()
    }
}

fn read(source: &Source) -> Result<Reading, Failure> {
    Reader::new(Options::default()).read(source)
}

fn saying(id: &str, texts: &[&str]) -> Conversation {
    let steps = texts.iter().map(|&text| Step::new(Body::Prompt { text: text.into() })).collect();
    Conversation { id: id.into(), steps, ..Conversation::default() }
}

fn row(text: &str) -> String {
    lines(&[json!({"type": "user", "message": {"content": text}})])
}

#[test]
fn a_log_changes_its_stamp_when_it_grows() {
    let [a, b] = [".claude/projects/p/a.jsonl", ".claude/projects/p/b.jsonl"];
    let home = Home::with(&[(a, &row("One")), (b, &row("Other"))]);
    let (digest, before) = (home.scan().0, home.stamps());
    assert_eq!((home.scan().0, &home.stamps()), (digest, &before));

    let mut log = fs::File::options().append(true).open(home.path.join(a)).unwrap();
    log.write_all(row("Two").as_bytes()).unwrap();
    let after = home.stamps();
    assert!(home.scan().0 != digest && after[0] != before[0] && after[1] == before[1]);
    assert_eq!(prompts(&home.conversations()[0]), ["One", "Two"]);
}

#[test]
fn a_document_is_read_as_it_was_last_written() {
    let home = Home::with(&[(".codeium/windsurf/brain/c1/plan.md", "# Round totals")]);
    let path = home.path.join(".codeium/windsurf/cascade/c1.pb");
    write(&path, cascade::write(&saying("c1", &["One", "Two"]), &Options::default()));
    let before = home.stamps();
    let bytes = cascade::write(&saying("c1", &["One"]), &Options::default());
    write(&path, &bytes);
    assert_ne!(home.stamps(), before);

    let [plan, dialogue] = &home.conversations()[..] else { panic!("two sources") };
    assert_eq!((prompts(dialogue), &plan.parent.as_ref().unwrap().id), (vec!["One"], &dialogue.id));
    let (_, sources) = home.scan();
    let format = sources[1].location.format;
    assert!(format.is_whole && sources[0].location.format.is_read_last);
    let sealed = format.sealed.unwrap();
    assert!(sealed.id(&path) == "c1" && sealed.is_intact(&bytes) && !sealed.is_intact(&bytes[1..]));
    write(&path, &bytes[1..]);
    assert_eq!(read(&sources[1]), Err(Failure::Authentication));
}

#[test]
fn a_folder_changes_its_stamp_with_any_of_its_files() {
    static TASKS: Format = Format::native(
        1,
        Shape::Folder(Layout::flat(|_, name| name.starts_with("task-")), |folder, _| {
            let text = fs::read_to_string(folder.join("messages/first"))?;
            Ok(Reading::of(saying(folder.file_name().unwrap(), &[&text])))
        }),
    );
    let mut home = Home::with(&[
        ("t/task-1/messages/first", "One"),
        ("t/task-1/title", ""),
        ("t/task-2", "A file"),
        ("t/other/title", ""),
    ]);
    let agent = Agent::new("newcomer");
    home.locations =
        vec![Location { agent: agent.clone(), format: &TASKS, path: home.path.join("t") }];
    let mut seen = home.stamps();
    let folder = home.path.join("t/task-1");
    let changes: [&dyn Fn(); 3] = [
        &|| write(&folder.join("messages/first"), "Another"),
        &|| write(&folder.join("messages/second"), "Two"),
        &|| fs::remove_file(folder.join("title")).unwrap(),
    ];
    for change in changes {
        change();
        assert!(!seen.contains(&home.stamps()[0]));
        seen.extend(home.stamps());
    }
    let [task] = &home.conversations()[..] else { panic!("one source") };
    assert_eq!((prompts(task), &task.agent), (vec!["Another"], &agent));
}

#[test]
fn a_store_in_use_shows_which_session_has_changed() {
    let home = Home::with(&[]);
    let store =
        home.locations.iter().find(|it| matches!(it.format.shape, Shape::Store(_))).unwrap();
    fs::create_dir_all(store.path.parent().unwrap()).unwrap();
    devin::write(&store.path, &[saying("a", &["One"]), saying("b", &["Other"])]).unwrap();
    let writer = rusqlite::Connection::open(&store.path).unwrap();
    writer.execute_batch("PRAGMA journal_mode = wal; SELECT count(*) FROM sessions").unwrap();
    let (digest, sources) = home.scan();
    assert!(sources[0].is_store());
    let before = sources[0].sessions().unwrap();

    let change = r#"UPDATE sessions SET title = 'New', created_at = 1780000000,
                    workspace_dirs = '["/srv/api"]' WHERE id = 'a'"#;
    if !writer.column_exists(None, "sessions", "workspace_dirs").unwrap() {
        writer.execute_batch("ALTER TABLE sessions ADD workspace_dirs").unwrap();
    }
    writer.execute_batch(change).unwrap();
    let after = sources[0].sessions().unwrap();
    assert!(home.scan().0 != digest && after[0].stamp != before[0].stamp);
    assert!(!after[1].is_store() && after[1].stamp == before[1].stamp);
    let session = read(&after[0]).unwrap().into_conversation();
    assert_eq!((session.heading(), session.folders), ("New".into(), vec!["/srv/api".into()]));
    assert_eq!(session.incarnation.unwrap().as_second(), 1_780_000_000);
}

#[test]
fn claude_desktops_sessions_are_found_and_their_work_is_not_searched() {
    let apps = if cfg!(windows) { "AppData/Roaming" } else { ".config" };
    let session = format!("{apps}/Claude/local-agent-mode-sessions/a/b/local_1");
    let log = format!("{session}/.claude/projects/p/s.jsonl");
    let other = format!("{session}/outputs/projects/p/s.jsonl");
    let home = Home::with(&[(&log, &row("Sort the receipts")), (&other, &row("Data"))]);
    assert_eq!(
        Vec::from_iter(home.conversations().iter().map(Conversation::heading)),
        ["Sort the receipts"]
    );
}

#[test]
fn a_named_file_is_read_in_the_format_that_fits() {
    let transcript = r#"{"type":"user_input","user_input":{"user_response":"Hello"}}"#;
    let logs = ["claude.jsonl", "codex.jsonl", "gemini.json"].map(fixture);
    let home = Home::with(&[
        ("a.jsonl", &logs[0]),
        ("b.txt", &logs[1]),
        ("c.json", &logs[2]),
        ("d.jsonl", transcript),
        ("e", "Text\n"),
    ]);
    let mut reader = Reader::new(Options::default());
    for (name, agent) in
        [("a.jsonl", "claude"), ("b.txt", "codex"), ("c.json", "gemini"), ("d.jsonl", "cascade")]
    {
        assert_eq!(reader.read_any(&home.path.join(name)).unwrap().agent.name(), agent);
    }
    assert!(matches!(reader.read_any(&home.path.join("e")), Err(Failure::Malformed(_))));
    let named = Location::of_transcript(&Agent::CASCADE, &home.path.join("d.jsonl")).unwrap();
    assert_eq!(named.format.fidelity, Fidelity::Transcript);
}

#[cfg(unix)]
#[test]
fn a_fifo_is_reported_without_being_opened() {
    let home = Home::with(&[(".codex/sessions/keep", "")]);
    for name in [".codex/sessions/rollout-1.jsonl", ".codex/session_index.jsonl"] {
        assert!(
            std::process::Command::new("mkfifo")
                .arg(home.path.join(name))
                .status()
                .unwrap()
                .success()
        );
    }
    let failure = Failure::Malformed("it is not a regular file".into());
    assert_eq!(read(&home.scan().1[0]), Err(failure));
    assert_eq!(home.stamps(), home.stamps());
}

#[test]
fn a_log_that_unpacks_past_the_limit_is_refused() {
    let frame = zstd::encode_all(&vec![b'x'; 8 << 20][..], 1).unwrap();
    let home = Home::with(&[]);
    let start = zstd::encode_all(fixture("codex.jsonl").as_bytes(), 1).unwrap();
    write(
        &home.path.join(".codex/sessions/rollout-1.jsonl.zst"),
        [start, frame.repeat(1000)].concat(),
    );
    let Err(Failure::Malformed(reason)) = read(&home.scan().1[0]) else { panic!("it was read") };
    assert!(reason.contains("once unpacked"), "{reason}");
}
