//! Cascade's sealed conversations: `cascade/<id>.pb`.

#[cfg(feature = "sqlite")]
mod cache;
mod command;
mod decode;
mod edit;
mod lookup;
mod models;
pub(crate) mod step_types;
mod talk;
mod tools;
mod usage;
mod walk;
#[cfg(feature = "write")]
mod write;

use std::fs::File;
use std::io::Read;
use std::path::Path;

#[cfg(feature = "sqlite")]
pub use self::cache::Cache;
#[cfg(feature = "write")]
pub use self::write::write;
use crate::builder::Builder;
use crate::proto::{self, Trajectory, step::Payload};
use crate::text::{filled, first_line, lossy};
use crate::{Agent, Conversation, Error, FileError, Options, Reading, unseal};

/// The largest sealed file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

const FILE_TOO_LARGE: Error = Error::TooLarge { limit: MAX_FILE_BYTES, unit: "bytes" };

/// Reads the sealed file at `path` with the default [`Options`].
///
/// # Errors
///
/// If the file is unreadable, and as [`read`].
pub fn open(path: impl AsRef<Path>) -> Result<Conversation, FileError> {
    open_with(path, &Options::default())
}

/// [`open`] with another key, or with a [filter](Options::filter).
///
/// # Errors
///
/// As [`open`].
pub fn open_with(path: impl AsRef<Path>, options: &Options) -> Result<Conversation, FileError> {
    let path = path.as_ref();
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let conversation = load(path).and_then(|mut sealed| read(&mut sealed, &name, options));
    conversation.map_err(|error| error.at(path))
}

fn load(path: &Path) -> Result<Vec<u8>, Error> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(FILE_TOO_LARGE);
    }
    let mut sealed = Vec::with_capacity(size as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut sealed)?;
    Ok(sealed)
}

/// Unseals a file's bytes in place, which leaves plaintext in `sealed`, and reads them.
///
/// `name` is the file's name without `.pb`. It becomes the id, and the ids inside the file become
/// aliases. If it is empty, the first of those is the id.
///
/// # Errors
///
/// [`Error::Authentication`] if the seal does not hold, [`Error::TooLarge`] past
/// [`MAX_FILE_BYTES`], and as [`read_plaintext`].
pub fn read(sealed: &mut [u8], name: &str, options: &Options) -> Result<Conversation, Error> {
    reading(sealed, name, options).map(Reading::into_conversation)
}

/// [`read`], with what was passed over.
///
/// # Errors
///
/// As [`read`].
pub fn reading(sealed: &mut [u8], name: &str, options: &Options) -> Result<Reading, Error> {
    if sealed.len() as u64 > MAX_FILE_BYTES {
        return Err(FILE_TOO_LARGE);
    }
    read_plaintext(unseal(sealed, options)?, name, options)
}

/// [`reading`] for a trajectory that is not sealed.
///
/// # Errors
///
/// [`Error::Decode`] if the bytes are no trajectory, and [`Error::TooLarge`] past the limits of a
/// [`Builder`]. One step that does not decode is only counted.
pub fn read_plaintext(plaintext: &[u8], name: &str, options: &Options) -> Result<Reading, Error> {
    let mut builder = Builder::default();
    let mut trajectory = decode::trajectory(plaintext, &mut builder.tally)?;

    let origin = trajectory.origin.take().unwrap_or_default();
    let ids = [name.into(), lossy(&trajectory.cascade_id), lossy(&trajectory.trajectory_id)];
    let mut ids = ids.map(|id| filled(id.into_owned())).into_iter().flatten();
    let mut workspaces = origin.workspaces.into_iter();
    let first = workspaces.next().unwrap_or_default();
    builder.head = Conversation {
        id: ids.next().unwrap_or_default(),
        aliases: ids.collect(),
        agent: Agent::CASCADE,
        title: title(&trajectory, options),
        project: filled(proto::path([first.folder_uri, first.git_root_uri])),
        folders: workspaces.map(|it| proto::path([it.folder_uri, it.git_root_uri])).collect(),
        remote: first.repository.map(|repository| proto::text(repository.origin_url)),
        branch: filled(proto::text(first.branch)),
        started: proto::time(origin.created),
        ..Conversation::default()
    };
    walk::fill(&mut builder, trajectory, options);
    builder.finish(options)
}

fn title(trajectory: &Trajectory, options: &Options) -> Option<String> {
    let checkpoints = trajectory.steps.iter().filter_map(|step| match &step.payload {
        Some(Payload::Checkpoint(checkpoint)) => Some(checkpoint),
        _ => None,
    });
    let titles = checkpoints.clone().map(|checkpoint| &checkpoint.title);
    let intents = checkpoints.map(|checkpoint| &checkpoint.intent);
    let mut candidates = [&trajectory.renamed_title].into_iter().chain(titles).chain(intents);
    candidates.find_map(|text| first_line(&lossy(text), options))
}
