//! Factory Droid: a log of messages, and a file of settings that holds the model and the tokens.

mod log;
mod tools;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::{Agent, Error, Options, Reading};

use self::log::Log;
use crate::host::Host;
use crate::logs::pieces;
use crate::profile::{Profile, Root};
use crate::sources::{
    Annotation, Extent, Format, Layout, Piece, Shape, has_extension, opens_with, read_side_file,
    stem,
};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("droid"),
    display_name: "Droid",
    formats: &[&SESSIONS],
    hooks: None,
    installer: None,
    locate,
    in_editor: None,
    resume: Ok(&["droid", "--resume"]),
};

/// Logs lie in a folder for each project, and those of early versions beside these folders.
const LAYOUT: Layout =
    Layout { enters: |folders| folders.len() == 1, claims: |_, name| has_extension(name, "jsonl") };

static SESSIONS: Format = Format {
    read_piece: Some(read_piece),
    companion: Some(settings_of),
    may_hold: |path| opens_with(path, r#""type":"session_start""#),
    ..Format::native(2, Shape::Log(LAYOUT, read))
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let home = host.folder_in("FACTORY_HOME_OVERRIDE").unwrap_or_else(|| host.home.to_owned());
    vec![(&SESSIONS, home.join(".factory").join("sessions"))]
}

fn settings_of(log: &Utf8Path) -> Utf8PathBuf {
    log.with_extension("settings.json")
}

fn read(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    pieces::read_whole(path, new_log(path, options), options)
}

fn read_piece(path: &Utf8Path, extent: &Extent, options: &Options) -> Result<Piece, Error> {
    pieces::read_one(path, extent, new_log(path, options), options)
}

fn new_log<'a>(path: &Utf8Path, options: &'a Options) -> Log<'a> {
    Log::new(&PROFILE.agent, stem(path), read_side_file(&settings_of(path)), options)
}
