//! The folder `team`: which projects have opted in, and what was last sent and received.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::private;
use serde::{Deserialize, Serialize};

use super::shared::Shared;
use crate::error::{Error, Result};

const FOLDER: &str = "team";
const ROSTER: &str = "team/projects.json";
const CLONES: &str = "team/clones";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Membership {
    pub(super) url: String,
    pub(super) name: String,
    /// The first name, which keeps naming the folder so that its files can be withdrawn.
    pub(super) folder: String,
    pub(super) has_synced: bool,
    /// The ids of the checkpoints that the repository may hold from here.
    pub(super) sent: Vec<String>,
    pub(super) received: Vec<Shared>,
}

/// Each project's membership, by its root.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Roster(BTreeMap<Utf8PathBuf, Membership>);

/// An empty folder to clone into, which one process holds at a time.
pub(super) struct Clones {
    pub(super) folder: Utf8PathBuf,
    _lock: File,
}

impl Roster {
    pub(super) fn read(data_dir: &Utf8Path) -> Result<Self> {
        let path = data_dir.join(ROSTER);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            read => {
                read.and_then(|json| Ok(serde_json::from_slice(&json)?)).map_err(Error::at(&path))
            }
        }
    }

    pub(super) fn change(data_dir: &Utf8Path, edit: impl FnOnce(&mut Self)) -> Result<()> {
        let path = data_dir.join(ROSTER);
        let lock = lock_file(data_dir, "projects.lock")?;
        lock.lock().map_err(Error::at(&path))?;
        let mut roster = Self::read(data_dir)?;
        edit(&mut roster);
        private::replace(&path, serde_json::json!(roster).to_string().as_bytes())
            .map_err(Error::at(&path))
    }

    pub(super) fn insert(&mut self, root: &Utf8Path, membership: Membership) {
        self.0.insert(root.to_owned(), membership);
    }

    pub(super) fn remove(&mut self, root: &Utf8Path) -> Option<Membership> {
        self.0.remove(root)
    }

    pub(super) fn lock_clones(data_dir: &Utf8Path) -> Result<Clones> {
        let lock = lock_file(data_dir, "clones.lock")?;
        let folder = data_dir.join(CLONES);
        lock.lock().and_then(|()| empty(&folder)).map_err(Error::at(&folder))?;
        Ok(Clones { folder, _lock: lock })
    }

    pub(super) fn purge(data_dir: &Utf8Path, ids: &[String]) -> Result<()> {
        if !data_dir.join(ROSTER).exists() {
            return Ok(());
        }
        // A sync that was killed has left its clone behind; one that is running removes its own.
        let (lock, clones) = (lock_file(data_dir, "clones.lock")?, data_dir.join(CLONES));
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {}
            locked => locked
                .map_err(io::Error::from)
                .and_then(|()| empty(&clones))
                .map_err(Error::at(&clones))?,
        }
        Self::change(data_dir, |roster| {
            for Membership { sent, received, .. } in roster.0.values_mut() {
                let forgotten = received.extract_if(.., |one| ids.contains(&one.checkpoint.id));
                sent.extend(forgotten.map(|one| one.checkpoint.id));
            }
        })
    }
}

fn lock_file(data_dir: &Utf8Path, name: &str) -> Result<File> {
    let folder = data_dir.join(FOLDER);
    private::create_dir(&folder)
        .and_then(|()| private::open(folder.join(name)))
        .map_err(Error::at(&folder))
}

fn empty(folder: &Utf8Path) -> io::Result<()> {
    private::remove(folder)?;
    private::create_dir(folder)
}
