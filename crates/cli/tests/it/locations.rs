//! History outside the usual places.

use std::fs;

use serde_json::json;
use trajectory_format::{Agent, devin};

use crate::support::zoo::{HERON, OTTER, WALRUS, first_half, listed, talk, walrus};
use crate::support::{Home, claude, success};

fn put_claude_log(home: &Home, folder: &str, session: &str, texts: &[&str]) {
    let rows = claude::rows(session, texts);
    let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
    home.put(format!("{folder}/app/{session}.jsonl"), lines);
}

fn put_store(home: &Home, path: &str, id: &str, day: i64) {
    devin::write(home.put(path, ""), &[talk(Agent::DEVIN, id, "/work/zoo", day, id)]).unwrap();
}

#[test]
fn a_folder_that_a_variable_led_to_is_read_without_it() {
    let home = Home::new();
    put_claude_log(&home, "second/projects", "one", &["Feed the lynx"]);
    put_store(&home, "moved/cli/sessions.db", "moved", 1);
    put_store(&home, "named.db", "named", 2);
    assert!(listed(&home).is_empty());
    let mut index = home.command(&["index"]);
    index.env("CLAUDE_CONFIG_DIR", home.path.join("second")).env("CODEX_HOME", &home.path);
    index.env("DEVIN_SESSIONS_DIR", home.path.join("moved"));
    success(index.env("CHISEL_SESSION_DB", home.path.join("named.db")).output().unwrap());

    put_claude_log(&home, "second/projects", "two", &["Feed the tapir"]);
    put_store(&home, "moved/sessions.db", "moved-again", 3);
    put_store(&home, "named.db", "named-again", 4);
    assert_eq!(listed(&home).len(), 6);
    let remembered = fs::read_to_string(home.data_dir().join("variables.json")).unwrap();
    assert!(!remembered.contains("CODEX_HOME"), "{remembered}");
}

#[test]
fn a_listed_folder_may_be_a_home_a_profile_or_the_store_itself() {
    let home = Home::new();
    for (number, folder) in
        ["other/.claude/projects", "profile/projects", "logs"].iter().enumerate()
    {
        put_claude_log(&home, folder, &format!("claude-{number}"), &[folder]);
    }
    put_store(&home, "laptop.db", OTTER, 1);
    home.save(&walrus());
    let copy = home.put("kept/cascade/".to_owned() + WALRUS + ".pb", "");
    fs::rename(home.sealed_file(WALRUS), copy).unwrap();
    home.configure(
        "[folders]\nclaude = ['~/other', 'profile', '~/logs', '/unmounted']\n\
         devin = 'laptop.db'\ncascade = 'kept'",
    );
    let mut found = listed(&home);
    found.sort();
    assert_eq!(found, [WALRUS, "claude-0", "claude-1", "claude-2", OTTER]);

    home.configure("folders = { clod = '~/other' }");
    assert!(home.error(&["last"], 1).contains("claude"));
}

#[test]
fn a_file_that_was_moved_aside_is_read_and_takes_nothing_back() {
    let home = Home::new();
    let aside = |id: &str| {
        let folder = home.sealed_file(id).with_file_name("old");
        fs::rename(home.sealed_file(id), home.put(folder.join(format!("{id}.pb")), "")).unwrap();
    };
    home.save(&talk(Agent::CASCADE, HERON, "/work/pond", 2, "heron"));
    aside(HERON);
    home.save(&walrus());
    let whole = fs::read(home.sealed_file(WALRUS)).unwrap();
    home.save(&first_half(walrus()));
    aside(WALRUS);
    home.put(home.sealed_file(WALRUS), &whole);
    assert_eq!(listed(&home), [WALRUS, HERON]);
    assert!(!home.json(&["show", WALRUS]).to_string().contains(r#""reverted":true"#));

    assert_eq!(home.json(&["backup", "backup"])["sealed"]["total"], 2);
    let copy = home.path.join(format!("backup/sealed/windsurf/cascade/{WALRUS}.pb"));
    assert_eq!(fs::read(copy).unwrap(), whole);
}

const CLOUD_KEY: &str = "windsurf.acp.messageStore.session.acp/devin-cloud/devin-1";

/// The editor's state, and its cache of one session.
struct Cloud {
    state: rusqlite::Connection,
    cache: rusqlite::Connection,
}

impl Cloud {
    fn new(home: &Home) -> Self {
        let apps = if cfg!(windows) { "AppData/Roaming" } else { ".config" };
        let open = |path: &str, tables: &str| {
            let file = home.put(format!("{apps}/Devin - Next/User/{path}"), "");
            rusqlite::Connection::open(file)
                .inspect(|db| db.execute_batch(tables).unwrap())
                .unwrap()
        };
        let tables = r#"PRAGMA journal_mode = wal; CREATE TABLE messages (position, kind, payload);
            CREATE TABLE meta AS SELECT 'info' AS key,
                '{"_meta": {"cognition.ai/sessionRepos": [{"name": "acme/zoo"}]}}' AS value"#;
        Self {
            state: open("globalStorage/state.vscdb", "CREATE TABLE ItemTable (key, value)"),
            cache: open("acp-messages/u.db", tables),
        }
    }

    /// Makes this prompt all that the cache holds.
    fn show(&self, text: &str) {
        let payload = json!({"id": text, "content": [{"content": {"text": text}}]}).to_string();
        self.cache.execute("DELETE FROM messages", []).unwrap();
        self.cache
            .execute("INSERT INTO messages VALUES (0, 'user_message', ?)", [payload])
            .unwrap();
    }

    fn list(&self) {
        let insert = r#"INSERT INTO ItemTable VALUES (?, '{"uuid": "u"}')"#;
        self.state.execute(insert, [CLOUD_KEY]).unwrap();
    }
}

#[test]
fn a_cloud_session_is_read_once_it_is_listed_and_again_when_its_window_moves() {
    let home = Home::new();
    let cloud = Cloud::new(&home);
    cloud.show("Feed the lynx");
    assert!(listed(&home).is_empty());
    cloud.list();
    assert_eq!(home.found("lynx"), ["devin-1"]);
    cloud.show("Feed the tapir");
    assert_eq!([home.found("lynx"), home.found("tapir")], [["devin-1"], ["devin-1"]]);
}

#[test]
fn a_cloud_session_on_an_excluded_repository_is_not_stored() {
    let home = Home::new();
    home.put("zoo/.git/HEAD", "ref: refs/heads/main\n");
    home.put("zoo/.git/config", "[remote \"origin\"]\n\turl = git@github.com:acme/zoo.git\n");
    home.configure("exclude = ['~/zoo']");
    let cloud = Cloud::new(&home);
    cloud.show("Feed the lynx");
    cloud.list();
    assert!(listed(&home).is_empty());
    assert!(home.files_holding("lynx").is_empty());
}
