//! Kiro: the logs of its CLI and of its editor, and the database of the earlier CLI.

mod cli;
mod database;
mod editor;
mod tools;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::{Agent, Error, Options, Reading};

use crate::calls::Dialogue;
use crate::host::Host;
use crate::logs::json::Json;
use crate::profile::{Profile, Root};
use crate::sources::{
    Annotation, Format, Layout, Shape, has_extension, opens_with, read_side_file, stem,
};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("kiro"),
    display_name: "Kiro",
    formats: &[&LOGS, &DATABASE],
    hooks: None,
    installer: None,
    locate,
    in_editor: None,
    resume: Ok(&["kiro-cli", "chat", "--resume-id"]),
};

const VERSION: u32 = 1;
const EDITOR_LOG: &str = "messages.jsonl";

/// A log is `cli/<id>.jsonl`, or `<workspace>/<id>/messages.jsonl`.
const LAYOUT: Layout = Layout {
    enters: |folders| folders.len() <= 2 && !matches!(folders, ["cli", _]),
    claims: |folders, name| match folders {
        ["cli"] => has_extension(name, "jsonl"),
        _ => folders.len() == 2 && name == EDITOR_LOG,
    },
};

static LOGS: Format = Format {
    companion: Some(facts_of),
    known_names: |folders| if folders.len() == 2 { &[EDITOR_LOG] } else { &[] },
    may_hold: |path| is_editors(path) || opens_with(path, r#""kind":"Prompt""#),
    ..Format::native(VERSION, Shape::Log(LAYOUT, read))
};

static DATABASE: Format = Format::native(
    VERSION,
    Shape::Store(|path| Ok(Box::new(database::Conversations::open(&PROFILE.agent, path)?))),
);

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let home = host.folder_in("KIRO_HOME").unwrap_or_else(|| host.in_home(".kiro"));
    let mut folders = host.app_folders("XDG_DATA_HOME", ".local/share");
    if cfg!(windows) {
        folders.extend(host.folder_in("LOCALAPPDATA"));
    }
    let stores = folders.iter().map(|it| (&DATABASE, it.join("kiro-cli").join("data.sqlite3")));
    [(&LOGS, home.join("sessions"))].into_iter().chain(stores).collect()
}

fn is_editors(log: &Utf8Path) -> bool {
    log.file_name() == Some(EDITOR_LOG)
}

/// The file with a session's title, folder and model.
fn facts_of(log: &Utf8Path) -> Utf8PathBuf {
    if is_editors(log) { log.with_file_name("session.json") } else { log.with_extension("json") }
}

fn read(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    let facts = read_side_file(&facts_of(path));
    let dialogue = |id| Dialogue::new(&PROFILE.agent, id, &tools::VOCABULARY, options);
    match path.iter().nth_back(1).filter(|_| is_editors(path)) {
        Some(folder) => editor::read(path, Json::new(&facts), dialogue(folder)),
        None => cli::read(path, Json::new(&facts), dialogue(stem(path))),
    }
}
