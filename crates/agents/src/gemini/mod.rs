//! Gemini CLI: a header, then each message again whenever it has changed.
//!
//! Older versions keep the same header and messages in one JSON document.

mod document;
mod folders;
mod hooks;
mod install;
mod log;
mod project;
mod tools;

use camino::Utf8Path;
use trajectory_format::{Agent, Error, Options, Reading};

use self::log::Log;
use self::project::CHATS;
pub use self::project::project_hash;
pub(crate) use self::tools::ran;
use crate::host::Host;
use crate::logs::pieces::{self, Resumable};
use crate::profile::{Profile, Root};
use crate::sources::{Annotation, Extent, Format, Layout, Piece, Shape, has_extension};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("gemini"),
    display_name: "Gemini",
    formats: &[&SESSIONS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: None,
    resume: Ok(&["gemini", "--resume"]),
};

/// Chats lie in `project/chats`, and those of sub-agents in `project/chats/session`.
const LAYOUT: Layout = Layout {
    enters: |folders| matches!(folders, [_] | [_, CHATS] | [_, CHATS, _]),
    claims: |folders, name| {
        folders.len() > 1
            && !name.starts_with('.')
            && (name.ends_with(".jsonl") || name.ends_with(".json"))
    },
};

static SESSIONS: Format = Format {
    read_piece: Some(read_piece),
    may_hold: |path| !has_extension(path, "pb"),
    ..Format::native(3, Shape::Log(LAYOUT, read))
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    vec![(&SESSIONS, folders::home(host).join("tmp"))]
}

fn read(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    let mut log = Log::new(PROFILE.agent.clone(), path, options);
    if !has_extension(path, "json") {
        return pieces::read_whole(path, log, options);
    }
    document::read(path, &mut log)?;
    log.into_builder().finish(options)
}

fn read_piece(path: &Utf8Path, extent: &Extent, options: &Options) -> Result<Piece, Error> {
    pieces::read_one(path, extent, Log::new(PROFILE.agent.clone(), path, options), options)
}
