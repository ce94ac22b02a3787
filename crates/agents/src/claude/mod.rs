//! Claude Code: a row for each block of a message, linked to the row before it by `parentUuid`.

mod calls;
pub(crate) mod hooks;
mod input;
mod install;
mod log;
mod queue;
mod rows;
mod side_files;
mod tasks;
mod tools;
mod turns;
mod usage;

use camino::Utf8Path;
use trajectory_format::{Agent, Error, Options, Reading, builder};

use self::log::Log;
use self::side_files::SUB_AGENT;
use crate::host::Host;
use crate::logs::pieces;
use crate::profile::{Profile, Root};
use crate::sources::{Annotation, Extent, Format, Layout, Piece, Shape, has_extension};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("claude"),
    display_name: "Claude Code",
    formats: &[&LOGS, &DESKTOP_LOGS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: None,
    resume: Ok(&["claude", "--resume"]),
};

const VERSION: u32 = 3;
/// Sub-agents that Claude Code runs for itself, on a copy of the conversation.
const HIDDEN_AGENTS: [&str; 3] = ["acompact", "aprompt_suggestion", "aside_question"];

static LOGS: Format = Format {
    read_piece: Some(read_piece),
    may_hold: |path| !has_extension(path, "pb"),
    ..Format::native(VERSION, Shape::Log(Layout { enters, claims }, read))
};

/// Claude Desktop gives each local session a `.claude` folder of its own, three levels down.
static DESKTOP_LOGS: Format = Format {
    read_piece: Some(read_piece),
    ..Format::native(
        VERSION,
        Shape::Log(
            Layout {
                enters: |folders| match folders {
                    [_, _, _, ".claude", "projects", below @ ..] => enters(below),
                    _ => matches!(folders.get(3..), None | Some([] | [".claude"])),
                },
                claims: |folders, name| folders.get(5..).is_some_and(|below| claims(below, name)),
            },
            read,
        ),
    )
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let usual = || vec![host.in_home(".claude"), host.in_home(".config/claude")];
    let profiles = host.folder_in(install::FOLDER_VARIABLE).map_or_else(usual, |moved| vec![moved]);
    let desktop = (host.app_folders("XDG_CONFIG_HOME", ".config").into_iter())
        .map(|folder| folder.join("Claude").join("local-agent-mode-sessions"))
        .filter(|folder| folder.is_dir());
    let logs = profiles.into_iter().map(|folder| (&LOGS, folder.join("projects")));
    logs.chain(desktop.map(|folder| (&DESKTOP_LOGS, folder))).collect()
}

/// The deepest logs lie in `project/session/subagents/workflows/run`.
fn enters(folders: &[&str]) -> bool {
    folders.len() <= 5 && folders.get(2) != Some(&side_files::TOOL_RESULTS)
}

fn claims(folders: &[&str], name: &str) -> bool {
    name.ends_with(".jsonl")
        && match name.strip_prefix(SUB_AGENT) {
            Some(agent) => !HIDDEN_AGENTS.iter().any(|hidden| agent.starts_with(hidden)),
            None => folders.len() == 1 && !name.starts_with('.'),
        }
}

fn read(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    let log = Log::new(PROFILE.agent.clone(), path, options);
    let mut reading = pieces::read_whole(path, log, options)?;
    drop_warm_up(&mut reading);
    Ok(reading)
}

fn read_piece(path: &Utf8Path, extent: &Extent, options: &Options) -> Result<Piece, Error> {
    let log = Log::new(PROFILE.agent.clone(), path, options);
    let mut piece = pieces::read_one(path, extent, log, options)?;
    drop_warm_up(&mut piece.reading);
    Ok(piece)
}

/// At its start, Claude Code once sent each sub-agent this word to fill the prompt cache.
fn drop_warm_up(reading: &mut Reading) {
    let warm_up = Some(builder::sub_agent_title("Warmup"));
    reading.conversation.take_if(|conversation| conversation.title == warm_up);
}
