//! The layout of the data folder, and the lock that guards it.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use eddy_files::private;
use jiff::Timestamp;

use crate::error::{At, Error, Result};
use crate::files;

/// How long to wait for a lock that is normally held for microseconds.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const LOCK_RETRY: Duration = Duration::from_millis(2);

/// Live capture in one data folder. Any number of processes may use the same folder at once.
pub struct Capture {
    pub(crate) data: PathBuf,
    pub(crate) clock: Box<dyn Fn() -> Timestamp + Send + Sync>,
    pub(crate) launch: Box<dyn Fn() -> io::Result<()> + Send + Sync>,
}

impl Capture {
    /// Touches no file. `launch` must start a process that calls [`serve`](Self::serve), and
    /// return without waiting for it.
    pub fn new(
        data: impl Into<PathBuf>,
        clock: impl Fn() -> Timestamp + Send + Sync + 'static,
        launch: impl Fn() -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { data: data.into(), clock: Box::new(clock), launch: Box::new(launch) }
    }

    pub(crate) fn now(&self) -> Timestamp {
        (self.clock)()
    }

    /// A file or folder of our own state.
    pub(crate) fn state(&self, name: &str) -> PathBuf {
        self.data.join("capture").join(name)
    }

    pub(crate) fn spool(&self, id: &str) -> PathBuf {
        self.spool_folder().join(format!("{id}.jsonl"))
    }

    fn spool_folder(&self) -> PathBuf {
        self.data.join("spool")
    }

    pub(crate) fn spooled_ids(&self) -> Result<Vec<String>> {
        let spools = files::list(&self.spool_folder(), "jsonl")?;
        Ok(spools.iter().filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())).collect())
    }

    /// Whether a hook has ever stored anything here.
    pub(crate) fn is_in_use(&self) -> bool {
        self.state("lock").exists()
    }

    /// Holds up hooks and the background process until the result is dropped, so that their files
    /// can be moved.
    ///
    /// # Errors
    ///
    /// If the lock cannot be had within two seconds.
    pub fn pause(&self) -> Result<impl Sized + use<>> {
        self.lock()
    }

    /// Takes the lock on records and spools, or gives up after a short wait.
    pub(crate) fn lock(&self) -> Result<Lock> {
        let path = self.state("lock");
        let file = files::open(&path, &private::options())?;
        let began = Instant::now();
        while !acquired(file.try_lock(), &path)? {
            if began.elapsed() > LOCK_TIMEOUT {
                return Err(Error::Busy { path });
            }
            thread::sleep(LOCK_RETRY);
        }
        Ok(Lock(file))
    }

    /// Waits for the same lock. `None` when the folder is gone: this never makes it again.
    pub(crate) fn wait_for_lock(&self) -> Result<Option<Lock>> {
        let path = self.state("lock");
        let Some(file) = private::options().create(false).open(&path).if_found_at(&path)? else {
            return Ok(None);
        };
        file.lock().at(&path)?;
        Ok(Some(Lock(file)))
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Capture").field("data", &self.data).finish_non_exhaustive()
    }
}

/// A locked file. The system frees it when its process dies.
pub(crate) struct Lock(pub(crate) File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing alone frees it late on Windows, and while a child being started shares the file.
        let _ = self.0.unlock();
    }
}

pub(crate) fn acquired(attempt: Result<(), TryLockError>, path: &Path) -> Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause).at(path),
    }
}
