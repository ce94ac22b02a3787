//! Qwen Code: a row for each message, whose parts are those of Gemini's API.

mod folders;
mod hooks;
mod install;
mod log;
mod tools;

use camino::Utf8Path;
use trajectory_format::{Agent, Error, Link, Options, Reading};

use self::log::Log;
use crate::host::Host;
use crate::logs::pieces;
use crate::profile::{Profile, Root};
use crate::sources::{Annotation, Extent, Format, Layout, Piece, Shape, stem};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("qwen"),
    display_name: "Qwen Code",
    formats: &[&CHATS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: None,
    resume: Ok(&["qwen", "--resume"]),
};

const SUB_AGENTS: &str = "subagents";

/// Chats lie in `project/chats` and its `archive`, and those of sub-agents in
/// `project/subagents/session`. A name with a second dot is a side file.
const LAYOUT: Layout = Layout {
    enters: |folders| {
        matches!(
            folders,
            [_] | [_, "chats" | SUB_AGENTS] | [_, "chats", "archive"] | [_, SUB_AGENTS, _]
        )
    },
    claims: |folders, name| match (folders, name.strip_suffix(".jsonl")) {
        ([_, "chats", ..], Some(stem)) => !stem.contains('.'),
        ([_, SUB_AGENTS, _], Some(stem)) => stem.starts_with("agent-"),
        _ => false,
    },
};

static CHATS: Format = Format {
    read_piece: Some(read_piece),
    may_hold: |path| path.iter().any(|name| name == ".qwen"),
    ..Format::native(2, Shape::Log(LAYOUT, read))
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    vec![(&CHATS, folders::projects(host))]
}

fn read(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    pieces::read_whole(path, new_log(path, options), options)
}

fn read_piece(path: &Utf8Path, extent: &Extent, options: &Options) -> Result<Piece, Error> {
    pieces::read_one(path, extent, new_log(path, options), options)
}

fn new_log<'a>(path: &Utf8Path, options: &'a Options) -> Log<'a> {
    let mut log = Log::new(PROFILE.agent.clone(), options);
    let head = &mut log.builder.head;
    head.id = stem(path).to_owned();
    let mut folders = path.iter().rev().skip(1);
    if let (Some(session), Some(SUB_AGENTS)) = (folders.next(), folders.next()) {
        // A sub-agent's id is unique only within its session.
        head.id = format!("{}-of-{session}", head.id);
        head.parent = Some(Link { agent: head.agent.clone(), id: session.to_owned() });
    }
    log
}
