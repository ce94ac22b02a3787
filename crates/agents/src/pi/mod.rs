//! pi: a header, then rows that form a tree. The last row's ancestors are the live branch.

mod log;
mod tree;

use camino::Utf8Path;
use trajectory_format::{Agent, Error, Options, Reading};

use self::log::Log;
use crate::host::Host;
use crate::logs::pieces;
use crate::profile::{Profile, Root};
use crate::sources::{Annotation, Extent, Format, Layout, Piece, Shape, has_extension, opens_with};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("pi"),
    display_name: "pi",
    formats: &[&SESSIONS],
    hooks: None,
    installer: None,
    locate,
    in_editor: None,
    resume: Ok(&["pi", "--session"]),
};

/// Logs lie in a folder for each project, or directly in a folder that the user has chosen.
const LAYOUT: Layout =
    Layout { enters: |folders| folders.len() == 1, claims: |_, name| has_extension(name, "jsonl") };

static SESSIONS: Format = Format {
    read_piece: Some(read_piece),
    may_hold: |path| opens_with(path, r#""type":"session""#),
    ..Format::native(1, Shape::Log(LAYOUT, read))
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let home = host.folder_in("PI_CODING_AGENT_DIR").unwrap_or_else(|| host.in_home(".pi/agent"));
    let chosen = host.folder_in("PI_CODING_AGENT_SESSION_DIR");
    [home.join("sessions")].into_iter().chain(chosen).map(|path| (&SESSIONS, path)).collect()
}

fn read(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    pieces::read_whole(path, Log::new(&PROFILE.agent, path, options), options)
}

fn read_piece(path: &Utf8Path, extent: &Extent, options: &Options) -> Result<Piece, Error> {
    pieces::read_one(path, extent, Log::new(&PROFILE.agent, path, options), options)
}
