//! What can go wrong, and what to do about it.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use rusqlite::ErrorCode;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A source that cannot be read is a [`Problem`](crate::Problem) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("cannot access {path}")]
    Io {
        /// The file or folder.
        path: Utf8PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The archive could not be read or written.
    #[error("cannot use the archive: {0}")]
    Archive(DatabaseError),
    /// The archive's content is not what eddy wrote.
    #[error("the archive is damaged: {0}")]
    DamagedArchive(String),
    /// A later eddy wrote the archive.
    #[error("the archive has format {found}, and this eddy knows formats up to {known}")]
    NewerArchive {
        /// The archive's format.
        found: i64,
        /// The newest format that this build reads.
        known: i64,
    },
    /// No conversation has an id that starts so.
    #[error("no conversation has an id that starts with `{0}`")]
    UnknownId(String),
    /// Several conversations have an id that starts so.
    #[error("`{prefix}` is the start of several ids: {}", ids.join(", "))]
    AmbiguousId {
        /// What was asked for.
        prefix: String,
        /// Some of the ids.
        ids: Vec<String>,
    },
    /// A file that was asked for by name holds no conversation that eddy can read.
    #[error("cannot read {path}: {reason}")]
    Unreadable {
        /// The file.
        path: Utf8PathBuf,
        /// Why not.
        reason: String,
    },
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
    /// The settings name no folder for sealed files.
    #[error("eddy is not set to read the agent that wrote these sealed files")]
    NoSealedStore,
}

/// What SQLite said.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct DatabaseError(rusqlite::Error);

impl Error {
    /// What the user can do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Io { .. } | Self::Archive(_) => {
                "Check the folder's permissions and the free space on its disk, then run the command again."
            }
            Self::DamagedArchive(_) => {
                "It was left as it is. `eddy doctor` says how to recover it."
            }
            Self::NewerArchive { .. } => "It was left as it is. Upgrade eddy.",
            Self::UnknownId(_) => "`eddy last` and `eddy search` show ids.",
            Self::AmbiguousId { .. } => "Give more of the id.",
            Self::Unreadable { .. } => {
                "eddy reads Cascade's .pb files and transcripts, and the logs of the agents that `eddy doctor` lists."
            }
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
            Self::NoSealedStore => "Add it to the setting `agents`.",
        }
    }

    /// Whether the disk is full, or the data folder may not be written.
    pub fn is_refused_write(&self) -> bool {
        match self {
            Self::Io { source, .. } => is_refusal(source),
            Self::Archive(DatabaseError(error)) => matches!(
                error.sqlite_error_code(),
                Some(
                    ErrorCode::ReadOnly
                        | ErrorCode::DiskFull
                        | ErrorCode::CannotOpen
                        | ErrorCode::PermissionDenied
                        | ErrorCode::SystemIoFailure
                )
            ),
            _ => false,
        }
    }

    /// For `map_err`: names the path of an I/O error.
    pub(crate) fn at(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self + '_ {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::DamagedArchive(cause.to_string())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::damaged(error),
            _ => Self::Archive(DatabaseError(error)),
        }
    }
}

fn is_refusal(error: &io::Error) -> bool {
    use io::ErrorKind::{
        FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull,
    };
    matches!(
        error.kind(),
        PermissionDenied | ReadOnlyFilesystem | StorageFull | QuotaExceeded | FileTooLarge
    ) || eddy_files::retry::is_in_use(error)
}
