//! Moves the data out of Windows' roaming profile, where version 0.1 kept it beside the settings.
//!
//! The archive decides which folder is in use, so it moves first, in one step. All else follows,
//! as does whatever turns up in the former folder later: from a hook that ran during the move, an
//! older eddy, or another machine that shares the profile. Each step can be done again.

mod contents;
#[cfg(test)]
mod tests;

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_archive::{ARCHIVE_FILE, Error as ArchiveError, move_archive};
use eddy_capture::Capture;
use eddy_files::{private, retry};

use crate::config::DataFolders;
use crate::error::{Error, Result};
use crate::handle::Eddy;
use crate::install::InstallRecord;

/// The former folder's archive while it is merged. No other process opens it by this name.
const MERGING_FILE: &str = "merging.db";

/// What [`Eddy::move_data`] has done.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moved {
    /// The folder that held the data.
    pub from: Utf8PathBuf,
    /// A second archive that could not be merged whole, being damaged or holding excluded projects.
    pub set_aside: Option<Utf8PathBuf>,
}

impl Eddy {
    /// On Windows, moves any data from `%APPDATA%\eddy` to `%LOCALAPPDATA%\eddy`, and loads the
    /// settings anew. `None` if there is none, or if a setting names the data folder.
    ///
    /// Until the archive is moved it is used where it lies, so a hook need not wait for this.
    ///
    /// # Errors
    ///
    /// [`Error::NotMoved`] if a file is in use or cannot be written. Nothing is lost, `self` is
    /// good to use, and the next call goes on.
    pub fn move_data(&mut self) -> Result<Option<Moved>> {
        let Some(folders) = self.config().default_folders.clone() else { return Ok(None) };
        let DataFolders { current, former } = &folders;
        let holds_data = || {
            [ARCHIVE_FILE, MERGING_FILE].iter().any(|name| former.join(name).exists())
                || contents::is_any_in(former, self.config().model.as_deref())
        };
        // Hooks that were installed with `EDDY_HOME` go on writing to that folder.
        let must_stay = || folders.are_one() || InstallRecord::sets_data_dir(former);
        if !holds_data() || must_stay() {
            *self = self.in_folder_of(&folders)?;
            return Ok(None);
        }
        let moved = self.move_under_lock(&folders);
        *self = self.in_folder_of(&folders)?;
        moved.map(Some).map_err(|cause| Error::NotMoved {
            from: former.clone(),
            to: current.clone(),
            source: Box::new(cause),
        })
    }

    /// This handle, or a new one if the archive has moved since it was loaded.
    fn in_folder_of(&self, folders: &DataFolders) -> Result<Self> {
        if self.config().data_dir == folders.in_use() { Ok(self.clone()) } else { self.reload() }
    }

    fn move_under_lock(&self, folders: &DataFolders) -> Result<Moved> {
        let DataFolders { current, former } = folders;
        let lock = private::claim_dir(current)
            .and_then(|()| private::open(current.join("move.lock")))
            .map_err(Error::unwritable(current))?;
        lock.lock().map_err(Error::unwritable(current))?;

        // No catch-up in the new folder may miss which conversations are excluded.
        contents::copy_exclusion_marks(former, current)?;
        if folders.in_use() == former {
            move_archive(&former.join(ARCHIVE_FILE), &current.join(ARCHIVE_FILE))?;
        }
        let eddy = self.in_folder_of(folders)?;
        let captures = [Capture::new(former, self.environment().clock, || Ok(())), eddy.capture()];
        contents::move_all(former, current, &captures, self.config().model.as_deref())?;

        let (archive, merging) = (former.join(ARCHIVE_FILE), former.join(MERGING_FILE));
        let mut set_aside = eddy.merge_archive(&merging)?;
        if archive.exists() {
            move_archive(&archive, &merging)?;
            set_aside = eddy.merge_archive(&merging)?.or(set_aside);
        }
        // It stays if it holds the settings, or anything else of the user's.
        let _ = fs::remove_dir(former);
        Ok(Moved { from: former.clone(), set_aside })
    }

    /// Merges the archive in `file`, if there is one, and removes it. If some of it was left out,
    /// it gets another name instead, which is returned.
    fn merge_archive(&self, file: &Utf8Path) -> Result<Option<Utf8PathBuf>> {
        let Ok(metadata) = file.metadata() else { return Ok(None) };
        let mut memory = self.open_memory()?;
        let is_whole = match self.restore(&mut memory, file) {
            Ok((restored, forgotten_there)) => {
                if !forgotten_there.is_empty() {
                    self.forget_in_data_dir(&mut memory, &forgotten_there)?;
                }
                !restored.damaged && restored.excluded == 0
            }
            Err(Error::Archive(ArchiveError::Ruined(_) | ArchiveError::Foreign(_))) => {
                metadata.len() == 0
            }
            Err(error) => return Err(error),
        };
        if is_whole {
            return private::remove(file).map(|()| None).map_err(Error::unwritable(file));
        }
        let mut names = (1..).map(|number| file.with_file_name(format!("unmerged-{number}.db")));
        let name = names.find(|name| !name.exists()).expect("the numbers do not end");
        retry::rename(file, &name).map_err(Error::unwritable(file))?;
        Ok(Some(name))
    }
}
