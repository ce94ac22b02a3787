//! What is particular to Cursor, Antigravity, Copilot Chat, pi, Kiro, Droid and Continue.

use std::fs;

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Reader, Source};
use rusqlite::Connection;
use serde_json::json;
use trajectory_format::{Options, Origin, seal};

use crate::homes::{AGENTS, Home, locations};
use crate::made_up_home::files;
use crate::{prompts, write};

const CURSOR_STORE: &str = ".config/Cursor/User/globalStorage/state.vscdb";

/// The files and sessions that have another stamp after `change`.
fn changed_by(home: &Home, change: impl FnOnce()) -> Vec<String> {
    let before = home.sources();
    change();
    let is_known = |new: &Source| before.iter().any(|it| it.id == new.id && it.stamp == new.stamp);
    let changed = home.sources().into_iter().filter(|source| !is_known(source));
    let name = |it: Source| match it.id.session.is_empty() {
        true => it.id.path.file_name().unwrap().to_owned(),
        false => it.id.session,
    };
    changed.map(name).collect()
}

fn in_use(store: &Utf8Path) -> Connection {
    let db = Connection::open(store).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").unwrap();
    db
}

#[test]
fn a_file_that_the_user_names_is_read_as_its_agents() {
    for agent in AGENTS {
        let home = Home::with(&files(agent));
        let mut reader = Reader::new(Options::default());
        // A sealed file that lies anywhere is taken for Cascade's.
        let is_file =
            |it: &Source| it.id.session.is_empty() && it.id.path.extension() != Some("pb");
        for source in home.sources().into_iter().filter(is_file) {
            if let Some(conversation) = reader.read(&source).unwrap().conversation {
                assert_eq!(reader.read_any(&source.id.path), Ok(conversation));
            }
        }
    }
}

#[test]
fn a_log_changes_with_the_file_that_has_its_tokens() {
    for (agent, file, log) in [
        ("droid", ".factory/sessions/-srv-shop/d1.settings.json", "d1.jsonl"),
        ("kiro", ".kiro/sessions/cli/k1.json", "k1.jsonl"),
    ] {
        let home = Home::with(&files(agent));
        assert_eq!(changed_by(&home, || write(&home.path.join(file), "{}")), [log]);
    }
}

#[test]
fn a_database_changes_with_its_write_ahead_log() {
    let home = Home::with(&files("antigravity"));
    let db = in_use(&home.path.join(".gemini/antigravity-cli/conversations/a1.db"));
    let rewind = || assert!(db.execute("DELETE FROM steps WHERE idx > 1", []).unwrap() > 0);
    assert_eq!(changed_by(&home, rewind), ["a1.db"]);
    let all = home.conversations(Options::default());
    assert_eq!(all.iter().find(|it| it.id == "a1").unwrap().steps.len(), 1);
}

#[test]
fn only_the_chat_that_changed_is_read_again_while_cursor_runs() {
    let home = Home::with(&files("cursor"));
    let db =
        in_use(&home.locations.iter().find(|it| it.path.ends_with("state.vscdb")).unwrap().path);
    let changed = |edit: &str| changed_by(&home, || db.execute_batch(edit).unwrap());
    for edit in [
        "UPDATE cursorDiskKV SET value = replace(value, 'Round', 'Other') WHERE key = 'composerData:e1'",
        "UPDATE cursorDiskKV SET value = replace(value, 'now', 'at last') WHERE key = 'bubbleId:e1:h'",
        "INSERT INTO cursorDiskKV VALUES ('bubbleId:e1:lost', '{}')",
    ] {
        assert_eq!(changed(edit), ["e1"], "{edit}");
    }
    assert!(changed("INSERT INTO cursorDiskKV VALUES ('agentKv:blob:2', '{}')").is_empty());

    // Of an older chat, only the number and the size of its row are looked at.
    for number in 0..20 {
        changed(&format!("INSERT INTO cursorDiskKV VALUES ('composerData:new{number}', '{{}}')"));
    }
    let grow = "UPDATE cursorDiskKV SET value = value || ' ' WHERE key = 'composerData:e1'";
    assert_eq!(changed(grow), ["e1"]);
    let replace =
        "INSERT INTO cursorDiskKV SELECT * FROM cursorDiskKV WHERE key = 'composerData:e1'";
    assert!(changed(replace).contains(&"e1".to_owned()));
}

#[test]
fn cursor_finds_a_chats_folder_in_either_index() {
    let index =
        json!({"allComposers": [{"composerId": "e3", "workspaceIdentifier": {"id": "w9"}}]});
    for statements in [
        json!([["INSERT INTO ItemTable VALUES ('composer.composerHeaders', ?)", index]]),
        json!([
            [
                "CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, workspaceId, lastUpdatedAt)"
            ],
            ["INSERT INTO composerHeaders VALUES ('e3', 'w9', 1)"]
        ]),
    ] {
        let mut files = files("cursor");
        files[CURSOR_STORE].as_array_mut().unwrap().extend(statements.as_array().unwrap().clone());
        files[".config/Cursor/User/workspaceStorage/w9/workspace.json"] =
            json!({"folder": "file:///c%3A/src/app"});
        let all = Home::with(&files).conversations(Options::default());
        let chat = all.iter().find(|it| it.id == "e3").unwrap();
        assert_eq!(chat.project.as_deref(), Some(r"c:\src\app"));
    }
}

#[test]
#[cfg(unix)]
fn a_workspace_of_several_folders_gives_them_all() {
    let home = Home::with(&files("copilot-chat"));
    let file = home.path.join("all.code-workspace");
    write(
        &file,
        "\u{feff}{ // Mine.\r\n\"folders\": [{\"path\": \"api\"}, {\"uri\": \"file:///srv/web\"},] }",
    );
    let record = home.path.join(".config/Code/User/workspaceStorage/w1/workspace.json");
    write(&record, json!({"workspace": format!("file://{file}")}).to_string());
    let all = home.conversations(Options::default());
    let chat = all.iter().find(|it| it.id == "v1").unwrap();
    assert_eq!(chat.project.as_deref(), Some(home.path.join("api").as_str()));
    assert_eq!(chat.folders, ["/srv/web"]);
}

#[test]
#[cfg(unix)]
fn a_transcript_without_paths_gets_the_one_folder_that_fits_its_slug() {
    let mut home = Home::with(&json!({"my.shop/a": "", "my/shop-2/a": ""}));
    let slug = home.path.join("my.shop").as_str().replace(['/', '.'], "-");
    let row = json!({"role": "user", "message": {"content": "Hello"}});
    let file = home.path.join(format!(".cursor/projects/{slug}/agent-transcripts/t.jsonl"));
    write(&file, row.to_string());
    home.locations = locations(&home.path, &["cursor"], &|_| None);
    let project = || home.conversations(Options::default()).remove(0).project;
    assert_eq!(project(), Some(home.path.join("my.shop").into_string()));
    fs::create_dir(home.path.join("my/shop")).unwrap();
    assert_eq!(project(), None);
}

#[test]
fn a_button_sends_a_programs_prompt() {
    let all = Home::with(&files("copilot-chat")).conversations(Options::default());
    let steps = all.iter().flat_map(|it| &it.steps).filter(|step| step.origin == Origin::Program);
    assert_eq!(Vec::from_iter(steps.map(|it| json!(it)["text"].clone())), ["@agent Try Again"]);
}

#[test]
fn a_file_sealed_with_another_key_is_reported_and_its_transcript_is_read() {
    let home = Home::with(&files("antigravity"));
    let sealed = seal(b"", &Options::default().key([7; 32]));
    write(&home.path.join(".gemini/antigravity/conversations/a3.pb"), sealed);
    let readings = home.readings(Options::default());
    assert!(readings.contains(&Err(Failure::Authentication)));
    let mut read = readings.iter().flatten().filter_map(|it| it.conversation.as_ref());
    assert_eq!(prompts(read.find(|it| it.id == "a3").unwrap())[0], "And the tax?");
}

#[test]
fn each_agents_variable_moves_its_history() {
    let home = Home::with(&json!({}));
    let moved = home.path.join("moved");
    fs::create_dir_all(moved.join("antigravity-acp")).unwrap();
    for (agent, variable, below) in [
        ("cursor", "CURSOR_CONFIG_DIR", "chats"),
        ("antigravity", "GEMINI_HOME", "antigravity-acp/conversations"),
        ("pi", "PI_CODING_AGENT_DIR", "sessions"),
        ("pi", "PI_CODING_AGENT_SESSION_DIR", ""),
        ("kiro", "KIRO_HOME", "sessions"),
        ("droid", "FACTORY_HOME_OVERRIDE", ".factory/sessions"),
        ("continue", "CONTINUE_GLOBAL_DIR", "sessions"),
    ] {
        let var = |name: &str| (name == variable).then(|| moved.to_string());
        let found = locations(&home.path, &[agent], &var);
        assert!(found.iter().any(|it| it.path == moved.join(below)), "{variable}");
    }
}
