//! Why a backup or a restore is refused.

use camino::Utf8PathBuf;

/// Why a backup or a restore failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or this machine's archive could not be used.
    #[error(transparent)]
    Recall(#[from] crate::Error),
    /// The folder is eddy's own, or lies in it.
    #[error("{0} is in eddy's data folder")]
    InDataFolder(Utf8PathBuf),
    /// The folder holds no archive.
    #[error("there is no backup in {0}")]
    NoBackup(Utf8PathBuf),
    /// Another program's database has the archive's name.
    #[error("{0} is not an archive of eddy's")]
    Foreign(Utf8PathBuf),
    /// Nothing in the file can be read.
    #[error("{0} is damaged, and nothing in it can be read")]
    Ruined(Utf8PathBuf),
    /// The backup has no sealed file with this id.
    #[error("the backup has no sealed file whose id starts with `{0}`")]
    NoSealedFile(String),
    /// The conversation has a tombstone, here or in the backup.
    #[error("`{0}` was forgotten")]
    Forgotten(String),
    /// The conversation belongs to an excluded project.
    #[error("`{0}` belongs to an excluded project")]
    Excluded(String),
    /// A different file stands where a sealed file would go.
    #[error("{0} exists, and differs from the backup's copy")]
    Occupied(Utf8PathBuf),
    /// The settings name no folder of Cascade's.
    #[error("eddy is not set to read Cascade")]
    NoCascade,
}

impl Error {
    /// What the user can do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Recall(error) => error.hint(),
            Self::InDataFolder(_) | Self::Foreign(_) => "Choose another folder.",
            Self::NoBackup(_) => "Give the folder that holds archive.db.",
            Self::Ruined(_) => {
                "Try another backup. `eddy restore DIR ID` still puts this one's sealed files back."
            }
            Self::NoSealedFile(_) => {
                "Only Cascade has sealed files. Without ids, `eddy restore DIR` brings every conversation into eddy."
            }
            Self::Forgotten(_) => "`eddy forget --undo ID` lets it come back.",
            Self::Excluded(_) => "Take the project out of `exclude` first.",
            Self::Occupied(_) => "Nothing was changed. Move that file away to use the backup's.",
            Self::NoCascade => "Add `cascade` to the setting `agents`.",
        }
    }
}
