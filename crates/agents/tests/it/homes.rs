//! The agents whose history is found and read in a whole made-up home.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{Failure, Host, Location, Reader, Reading, Source, resume, scan};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;
use trajectory_format::{Agent, Conversation, Options, Origin, Text};

use crate::damage::{change, keys};
use crate::layouts::outline;
use crate::made_up_home::{files, lay_out};
use crate::secrets::filter;
use crate::{prompts, write};

#[rustfmt::skip]
pub const AGENTS: [&str; 13] = [
    "opencode", "copilot", "qwen", "cline", "roo", "kilo",
    "cursor", "antigravity", "copilot-chat", "pi", "kiro", "droid", "continue",
];
const STORE: &str = ".local/share/opencode/opencode.db";

pub struct Home {
    pub path: Utf8PathBuf,
    pub locations: Vec<Location>,
    _folder: TempDir,
}

impl Home {
    pub fn with(files: &Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(folder.path()).unwrap().to_owned();
        lay_out(folder.path(), files);
        Self { locations: locations(&path, &AGENTS, &|_| None), path, _folder: folder }
    }

    /// A store that cannot be listed stands for itself.
    pub fn sources(&self) -> Vec<Source<'_>> {
        let mut sources = Vec::new();
        // A fresh file has another stamp at each scan.
        scan(&self.locations, SystemTime::now() + Duration::from_secs(60), |found| {
            let source = found.into_source();
            sources.extend(source.sessions().unwrap_or_else(|_| vec![source]));
        });
        // The order is that of the paths on Linux, where `lay_out` moves no folder.
        sources.sort_by_key(|source| {
            let path = source.id.path.as_str().replace('\\', "/");
            let path = path.replace("AppData/Roaming/kiro", ".local/share/kiro");
            (path.replace("AppData/Roaming/", ".config/"), source.id.session.clone())
        });
        sources
    }

    pub fn readings(&self, options: Options) -> Vec<Result<Reading, Failure>> {
        let mut reader = Reader::new(options);
        self.sources().iter().map(|source| reader.read(source)).collect()
    }

    pub fn conversations(&self, options: Options) -> Vec<Conversation> {
        self.readings(options)
            .into_iter()
            .filter_map(|reading| reading.unwrap().conversation)
            .collect()
    }
}

pub fn locations(
    home: &Utf8Path,
    agents: &[&str],
    var: &dyn Fn(&str) -> Option<String>,
) -> Vec<Location> {
    let agents = &Vec::from_iter(agents.iter().map(|&name| Agent::from(name)));
    Host { home, var, windsurf_roots: &[], devin_stores: &[], agents }.locations(&home.join("eddy"))
}

#[test]
fn each_home_gives_what_was_said_and_done_and_no_credentials() {
    for agent in AGENTS {
        let mut text = String::new();
        for reading in Home::with(&files(agent)).readings(Options::default()) {
            let Reading { conversation, skipped, .. } = reading.unwrap();
            assert!(skipped.is_empty(), "{agent}: {skipped:?}");
            let Some(mut conversation) = conversation else { continue };
            assert!(!json!(conversation).to_string().contains("UNSEEN"), "{conversation:#?}");
            // A conversation without times has that of its file.
            if conversation.steps.iter().all(|step| step.at.is_none()) {
                (conversation.started, conversation.updated) = (None, None);
            }
            let Conversation { parent, forked_from, remote, aliases, .. } = &conversation;
            let [parent, original] =
                [parent, forked_from].map(|link| link.as_ref().map(|it| &it.id));
            let command =
                resume(&conversation).map(|words| words.join(" ")).map_err(|hint| hint.to_string());
            text += &format!(
                "parent {parent:?}, fork of {original:?}, {remote:?} {aliases:?} {command:?}\n"
            );
            text += &(outline(&conversation) + "\n");
        }
        insta::assert_snapshot!(agent, text);
    }
}

#[test]
fn no_diff_or_listing_hides_a_secret_from_the_filter() {
    for agent in AGENTS {
        let mut all = Home::with(&files(agent)).conversations(Options::default().filter(&filter));
        for conversation in &mut all {
            conversation.visit_texts(&mut |text| {
                if let Text::Plain(text) = text {
                    *text = filter(text).into_owned();
                }
            });
        }
        let text = json!(all).to_string();
        assert!(text.contains("[gone]") && !text.contains("hunter"), "{text}");
    }
}

#[test]
fn a_fork_shares_the_ids_and_times_of_what_it_copied() {
    for agent in ["opencode", "qwen"] {
        let all = Home::with(&files(agent)).conversations(Options::default());
        let fork = all.iter().find(|it| it.forked_from.is_some()).unwrap();
        let original = all.iter().find(|it| it.id.ends_with("main")).unwrap();
        assert_eq!(fork.steps[..3], original.steps[..3]);
        assert!(fork.calls[0].id.is_some() && fork.calls[0] == original.calls[0]);
    }
}

#[test]
fn a_scheduled_prompt_is_a_programs() {
    let all = Home::with(&files("qwen")).conversations(Options::default());
    let steps = all.iter().flat_map(|it| &it.steps).filter(|step| step.origin == Origin::Program);
    assert_eq!(Vec::from_iter(steps.map(|step| json!(step)["text"].clone())), ["Check the build."]);
}

#[test]
fn only_the_session_that_changed_gets_a_new_stamp_while_the_store_is_in_use() {
    let home = Home::with(&files("opencode"));
    let db = Connection::open(home.path.join(STORE)).unwrap();
    db.pragma_update(None, "journal_mode", "wal").unwrap();
    let stamps =
        || HashSet::from_iter(home.sources().into_iter().map(|it| (it.id.session, it.stamp)));
    for edit in [
        "UPDATE session SET title = 'Other' WHERE id = 'ses_sub'",
        "UPDATE message SET time_updated = 1 WHERE session_id = 'ses_sub'",
        "UPDATE part SET time_updated = 1 WHERE session_id = 'ses_sub'",
        "INSERT INTO part (id, session_id) VALUES ('prt_99', 'ses_sub')",
        "DELETE FROM part WHERE id = 'prt_99'",
    ] {
        let before: HashSet<_> = stamps();
        db.execute(edit, []).unwrap();
        let after = stamps();
        assert_eq!(
            Vec::from_iter(after.difference(&before).map(|(id, _)| id)),
            ["ses_sub"],
            "{edit}"
        );
    }
}

#[test]
fn reading_a_store_leaves_no_trace() {
    let home = Home::with(&files("opencode"));
    let store = home.path.join(STORE);
    Connection::open(&store).unwrap().pragma_update(None, "journal_mode", "wal").unwrap();
    let before = fs::read(&store).unwrap();
    assert_eq!(home.conversations(Options::default()).len(), 3);
    assert_eq!(fs::read(&store).unwrap(), before);
    assert_eq!(fs::read_dir(store.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn renamed_fields_are_reported_as_drift() {
    for (agent, field) in [
        ("opencode", "type"),
        ("copilot", "content"),
        ("qwen", "parts"),
        ("cline", "messages"),
        ("roo", "say"),
        ("cursor", "type"),
        ("antigravity", "step_index"),
        ("copilot-chat", "message"),
        ("pi", "role"),
        ("kiro", "content"),
        ("droid", "content"),
        ("continue", "history"),
    ] {
        let renamed = files(agent).to_string().replace(&format!("\"{field}\":"), "\"new\":");
        let readings = Home::with(&renamed.parse().unwrap()).readings(Options::default());
        assert!(readings.iter().flatten().any(|it| it.skipped.drift.is_some()), "{agent}");
    }
}

#[test]
fn a_bad_row_of_a_store_is_counted_and_costs_only_itself() {
    let home = Home::with(&files("opencode"));
    let before = home.conversations(Options::default());
    let rows = "INSERT INTO part (id, message_id, data)
        VALUES ('x', 'msg_01', '{\"ty'), ('y', 'msg_01', '{\"type\":\"hologram\"}')";
    Connection::open(home.path.join(STORE)).unwrap().execute(rows, []).unwrap();
    assert_eq!(home.conversations(Options::default()), before);
    let skipped = home.readings(Options::default()).swap_remove(1).unwrap().skipped;
    assert_eq!((skipped.torn, skipped.unknown), (1, [("hologram".to_owned(), 1)].into()));
}

#[test]
fn a_task_whose_calls_are_unreadable_keeps_what_was_said() {
    let home = Home::with(&files("roo"));
    let shown = home.sources().pop().unwrap().id.path;
    write(&shown.with_file_name("api_conversation_history.json"), "[{\"role\":");
    let reading = home.readings(Options::default()).pop().unwrap().unwrap();
    assert_eq!((reading.skipped.torn, reading.skipped.unknown["call without its message"]), (1, 2));
    assert_eq!(prompts(&reading.into_conversation()), ["Why is the café total off?", "Half even"]);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    for agent in
        ["copilot", "qwen", "cline", "roo", "copilot-chat", "pi", "kiro", "droid", "continue"]
    {
        let home = Home::with(&files(agent));
        let steps = || {
            Vec::from_iter(
                home.conversations(Options::default())
                    .into_iter()
                    .map(|it| (it.project, it.title, it.steps)),
            )
        };
        let before = steps();
        for name in files(agent).as_object().unwrap().keys() {
            let Ok(text) = fs::read_to_string(home.path.join(name)) else { continue };
            write(&home.path.join(name), format!("\u{feff}{}", text.replace('\n', "\r\n")));
        }
        assert_eq!(steps(), before);
    }
}

#[test]
fn each_agents_variable_moves_its_history() {
    for (agent, variable, first) in [
        ("opencode", "XDG_DATA_HOME", "/m/opencode/opencode.db"),
        ("opencode", "OPENCODE_DB", "/m"),
        ("kilo", "KILO_DB", "/m"),
        ("copilot", "COPILOT_HOME", "/m/session-state"),
        ("qwen", "QWEN_HOME", "/m/projects"),
        ("cline", "CLINE_DIR", "/m/data/sessions"),
        ("cline", "CLINE_DATA_DIR", "/m/sessions"),
    ] {
        let var = |name: &str| (name == variable).then(|| "/m".to_owned());
        assert_eq!(locations("/h".into(), &[agent], &var)[0].path, Utf8Path::new(first));
    }
}

#[test]
fn an_extension_is_looked_for_only_in_editors_that_are_there() {
    let home = Home::with(&json!({
        "Library/Application Support/Windsurf - Next/User/settings.json": {},
        "Library/Application Support/Paint/User/settings.json": {},
        ".devin-server/data/User/settings.json": {},
        ".cursor-server/bin/node": "",
    }));
    let tasks = "User/globalStorage/rooveterinaryinc.roo-cline/tasks";
    let expected = [".devin-server/data", "Library/Application Support/Windsurf - Next"];
    let found = locations(&home.path, &["roo"], &|_| None).into_iter().map(|it| it.path);
    assert_eq!(Vec::from_iter(found), expected.map(|editor| home.path.join(editor).join(tasks)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_changed_home_gives_sound_conversations(
        agent in select(AGENTS.to_vec()),
        changes in prop::collection::vec(
            (
                prop::collection::vec(any::<Index>(), 3..13),
                prop::option::of(select(vec![json!(-1), json!(u64::MAX), json!("[é"), json!("<é>'"), json!([{}]), json!(true)])),
            ),
            1..30,
        ),
        damage in prop::collection::vec(any::<(Index, Index, u8)>(), 0..4),
    ) {
        let mut files = files(agent);
        for (path, other) in changes {
            change(&mut files, &path, other);
        }
        let home = Home::with(&files);
        let sources = home.sources();
        for (source, at, byte) in damage.into_iter().filter(|_| !sources.is_empty()) {
            let path = &source.get(&sources).id.path;
            let mut bytes = fs::read(path).unwrap();
            if !bytes.is_empty() {
                *at.get_mut(&mut bytes) = byte;
                write(path, bytes);
            }
        }
        for reading in home.readings(Options::default()) {
            prop_assert_ne!(reading.as_ref().err().map(Failure::reason), Some("its reader crashed"));
            let Some(conversation) = reading.ok().and_then(|it| it.conversation) else { continue };
            prop_assert!(!conversation.id.is_empty() && !prompts(&conversation).contains(&""));
            let named = conversation.steps.iter().filter(|step| step.id.is_some()).count();
            prop_assert_eq!(keys(&conversation).iter().filter(|(_, id)| id.is_some()).count(), named);
            let stored = serde_json::to_string(&conversation).unwrap();
            prop_assert_eq!(serde_json::from_str::<Conversation>(&stored).unwrap().steps, conversation.steps);
        }
    }
}
