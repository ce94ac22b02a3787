//! Codex CLI: a "rollout" of what the model was sent, mixed with events that the user was shown.
//!
//! Rows are `{timestamp, type, payload}`. The oldest logs have a header and then bare payloads.

mod calls;
mod copied;
mod edits;
mod folders;
mod hooks;
mod index;
mod install;
mod log;
mod messages;
mod rows;
mod scripts;
mod shell;
mod tools;
mod trust;
mod usage;

use camino::Utf8Path;
use jiff::Timestamp;
use trajectory_format::{Agent, Error, Options, Reading};

pub(crate) use self::edits::Edits;
use self::log::Log;
use crate::host::Host;
use crate::logs::{
    self,
    pieces::{self, Resumable},
};
use crate::profile::{Profile, Root};
use crate::sources::{Annotation, Extent, Format, Piece, Shape, has_extension};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("codex"),
    display_name: "Codex",
    formats: &[&ROLLOUTS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: None,
    resume: Ok(&["codex", "resume"]),
};

/// How many forks of forks are followed to their originals.
const MAX_FORK_DEPTH: usize = 8;

static ROLLOUTS: Format = Format {
    read_piece: Some(read_piece),
    index: Some(index::INDEX),
    may_hold: |path| !has_extension(path, "pb"),
    ..Format::native(2, Shape::Log(index::LAYOUT, read))
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let home = folders::home(host);
    index::FOLDERS.map(|name| (&ROLLOUTS, home.join(name))).into()
}

/// Each file of a thread gives the whole thread, since a later one takes back turns of an earlier.
fn read(path: &Utf8Path, annotation: &Annotation, options: &Options) -> Result<Reading, Error> {
    let mut parts: Vec<_> = annotation.parts.iter().map(|part| part.as_path()).collect();
    if parts.is_empty() {
        parts.push(path);
    }
    read_thread(&parts, MAX_FORK_DEPTH, options)
}

fn read_thread(parts: &[&Utf8Path], depth: usize, options: &Options) -> Result<Reading, Error> {
    let mut log = Log::new(PROFILE.agent.clone(), index::thread_of(parts[0]), options);
    for part in parts {
        logs::read(part, &mut log)?;
    }
    let copied_until = log.copied_until();
    let mut reading = log.into_builder().finish(options)?;
    restore_ids(&mut reading, copied_until, parts[0], depth, options);
    Ok(reading)
}

fn read_piece(path: &Utf8Path, extent: &Extent, options: &Options) -> Result<Piece, Error> {
    let mut log = Log::new(PROFILE.agent.clone(), index::thread_of(path), options);
    let rows = pieces::read(path, extent, &mut log)?;
    let copied_until = log.copied_until();
    let mut piece = rows.finish(log, options)?;
    restore_ids(&mut piece.reading, copied_until, path, MAX_FORK_DEPTH, options);
    Ok(piece)
}

/// Reads the original of a fork that has copied rows, for their ids and times.
fn restore_ids(
    reading: &mut Reading,
    copied_until: Option<Timestamp>,
    path: &Utf8Path,
    depth: usize,
    options: &Options,
) {
    if let Some(fork) = &mut reading.conversation
        && let Some((link, until)) = fork.forked_from.as_ref().zip(copied_until)
        && depth > 0
    {
        let parts = index::parts_of(&link.id, path);
        let parts: Vec<_> = parts.iter().map(|part| part.as_path()).collect();
        if !parts.is_empty()
            && let Ok(original) = read_thread(&parts, depth - 1, options)
        {
            copied::restore_ids(fork, until, &original.into_conversation());
        }
    }
}
