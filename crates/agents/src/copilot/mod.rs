//! GitHub Copilot CLI: a folder for each session, with a log of events.

pub(crate) mod folders;
mod hooks;
pub(crate) mod install;
mod log;
mod tools;
mod usage;

use camino::Utf8Path;
use trajectory_format::{Agent, Error, Options, Reading};

use self::log::Log;
use crate::host::Host;
use crate::logs::pieces;
use crate::profile::{Profile, Root};
use crate::sources::{
    Annotation, Extent, Format, Layout, Piece, Shape, opens_with, read_side_file, stem,
};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("copilot"),
    display_name: "Copilot CLI",
    formats: &[&EVENTS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: None,
    resume: Ok(&["copilot", "--resume"]),
};

const LOG: &str = "events.jsonl";
const WORKSPACE: &str = "workspace.yaml";

/// A log is `session/events.jsonl`, or in early versions `session.jsonl`.
const LAYOUT: Layout = Layout {
    enters: |folders| matches!(folders, [name] if !name.starts_with('.')),
    claims: |folders, name| if folders.is_empty() { name.ends_with(".jsonl") } else { name == LOG },
};

/// A rewind cuts the log.
static EVENTS: Format = Format {
    read_piece: Some(read_piece),
    is_whole: true,
    known_names: |folders| if folders.is_empty() { &[] } else { &[LOG] },
    companion: Some(|log| log.with_file_name(WORKSPACE)),
    may_hold: |path| path.file_name() == Some(LOG) || is_early_log(path),
    ..Format::native(2, Shape::Log(LAYOUT, read))
};

/// Copilot Chat's transcripts open alike, and name their editor.
fn is_early_log(path: &Utf8Path) -> bool {
    opens_with(path, r#""type":"session.start""#) && !opens_with(path, r#""vscodeVersion":"#)
}

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    vec![(&EVENTS, folders::home(host).join("session-state"))]
}

fn read(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    pieces::read_whole(path, new_log(path, options), options)
}

fn read_piece(path: &Utf8Path, extent: &Extent, options: &Options) -> Result<Piece, Error> {
    pieces::read_one(path, extent, new_log(path, options), options)
}

fn new_log<'a>(path: &Utf8Path, options: &'a Options) -> Log<'a> {
    let mut log = Log::new(PROFILE.agent.clone(), options);
    log.builder.head.id = stem(path).to_owned();
    if path.file_name() == Some(LOG) {
        let workspace = read_side_file(&path.with_file_name(WORKSPACE));
        log.builder.head.id = path.iter().nth_back(1).unwrap_or(LOG).to_owned();
        log.side_title = value(&workspace, "name").or_else(|| value(&workspace, "summary"));
        log.builder.head.project = value(&workspace, "cwd");
    }
    log
}

/// A value of a flat YAML file. One of several lines is a copy of a prompt, and is not needed.
fn value(yaml: &str, key: &str) -> Option<String> {
    let value = yaml.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(": "))?.trim();
    match value.chars().next()? {
        '"' => serde_json::from_str(value).ok(),
        '\'' => Some(value[1..].strip_suffix('\'')?.replace("''", "'")),
        '|' | '>' => None,
        _ => Some(value.to_owned()),
    }
}
