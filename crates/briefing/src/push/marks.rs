//! Remembers which conversation was pushed into which, with an empty file for each pair.

use std::time::{Duration, SystemTime};
use std::{fs, io};

use camino::Utf8Path;
use eddy_files::{private, stamp};

use crate::error::{Error, Result};

const FOLDER: &str = "pushed";

/// How long a push is remembered.
const REMEMBERED: Duration = Duration::from_secs(90 * 24 * 3600);

/// Creating the file decides, so that a hook that runs twice at once pushes once.
pub(crate) fn is_first_push(data_dir: &Utf8Path, session: &str, id: &str) -> Result<bool> {
    let folder = data_dir.join(FOLDER);
    let mark = folder.join(format!("{:016x}", stamp::digest(stamp::digest(0, session), id)));
    let created = private::create_dir(&folder).and_then(|()| {
        tempfile::NamedTempFile::new_in(&folder)?
            .persist_noclobber(&mark)
            .map_err(|error| error.error)
    });
    match created {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        other => other.map(|_| true).map_err(Error::at(&mark)),
    }
}

/// Removes the marks of pushes that are more than 90 days old at `now`.
pub fn forget_old_pushes(data_dir: &Utf8Path, now: SystemTime) {
    for entry in data_dir.join(FOLDER).read_dir().into_iter().flatten().flatten() {
        if entry
            .metadata()
            .and_then(|mark| mark.modified())
            .is_ok_and(|made| made + REMEMBERED < now)
        {
            // One that stays is removed the next time.
            let _ = fs::remove_file(entry.path());
        }
    }
}
