//! The two places of the data folder on Windows.

use camino::{Utf8Path, Utf8PathBuf};
use eddy_archive::ARCHIVE_FILE;

use crate::environment::Environment;

/// Where the data belongs, and where version 0.1 kept it.
#[derive(Clone, Debug)]
pub(crate) struct DataFolders {
    /// In the local profile, which is not copied to a server at each sign-out.
    pub current: Utf8PathBuf,
    /// In the roaming profile, with the settings.
    pub former: Utf8PathBuf,
}

impl DataFolders {
    /// `None` on other systems, where the data folder has never moved.
    pub fn of(environment: &Environment) -> Option<Self> {
        environment.is_windows.then(|| Self {
            current: environment.default_data_dir(),
            former: environment.config_dir(),
        })
    }

    /// The former folder for as long as only that has an archive.
    pub fn in_use(&self) -> &Utf8Path {
        let has_archive = |folder: &Utf8Path| folder.join(ARCHIVE_FILE).exists();
        if !has_archive(&self.current) && has_archive(&self.former) {
            &self.former
        } else {
            &self.current
        }
    }

    /// Whether a link or the variables make them the same folder.
    pub fn are_one(&self) -> bool {
        let real = |folder: &Utf8Path| folder.canonicalize_utf8().ok();
        real(&self.current).is_some_and(|current| Some(current) == real(&self.former))
    }
}

/// The data folder, unless a setting names one.
pub(super) fn default_data_dir(environment: &Environment) -> Utf8PathBuf {
    match DataFolders::of(environment) {
        Some(folders) => folders.in_use().to_owned(),
        None => environment.default_data_dir(),
    }
}
