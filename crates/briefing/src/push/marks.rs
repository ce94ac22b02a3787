//! Remembers what was pushed into which conversation, with an empty file for each pair.

use std::time::{Duration, SystemTime};
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::{private, stamp};

const FOLDER: &str = "pushed";

/// How long a push is remembered.
const REMEMBERED: Duration = Duration::from_secs(90 * 24 * 3600);

/// The marks of one conversation. Each has a name, such as the id of what was pushed.
#[derive(Clone, Debug)]
pub struct Marks {
    folder: Utf8PathBuf,
    session: i64,
}

impl Marks {
    /// Touches no file.
    pub fn new(data_dir: &Utf8Path, session: &str) -> Self {
        Self { folder: data_dir.join(FOLDER), session: stamp::digest(0, session) }
    }

    /// Whether the mark is set.
    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// Sets the mark, and tells whether it is new. Of two hooks that run at once, one is told so.
    /// Where no mark can be left each is new, since it is better to repeat a push than to make none.
    pub fn set(&self, name: &str) -> bool {
        let create = || private::options().create_new(true).open(self.path(name));
        let created = private::create_dir(&self.folder).and_then(|()| create());
        !created.is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
    }

    /// Removes the mark, and tells whether it was set. Of two hooks that run at once, one is told so.
    pub fn take(&self, name: &str) -> bool {
        fs::remove_file(self.path(name)).is_ok()
    }

    fn path(&self, name: &str) -> Utf8PathBuf {
        self.folder.join(format!("{:016x}", stamp::digest(self.session, name)))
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
