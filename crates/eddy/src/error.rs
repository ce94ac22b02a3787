//! What can go wrong, and what to do about it.

use std::borrow::Cow;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};

use crate::config::ConfigError;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. [`hint`](Self::hint) says what the user can do next.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is wrong.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// A relative path was given, and the environment has no current folder.
    #[error("the current folder is gone, or its path is not UTF-8")]
    NoCurrentDir,
    /// No forgotten conversation has an id that starts so.
    #[error("nothing forgotten has an id that starts with `{0}`")]
    NotForgotten(String),
    /// The project in this folder has not joined a team.
    #[error("{0} has no team")]
    NoTeam(String),
    /// The archive or its index failed.
    #[error(transparent)]
    Memory(eddy_recall::Error),
    /// The archive could not be used.
    #[error(transparent)]
    Archive(#[from] eddy_archive::Error),
    /// A brief could not be made, or a team's files could not be used.
    #[error(transparent)]
    Briefing(#[from] eddy_briefing::Error),
    /// An export could not be written.
    #[error(transparent)]
    Export(#[from] eddy_view::WriteError),
    /// The files that hooks keep could not be used.
    #[error(transparent)]
    Capture(#[from] eddy_capture::Error),
    /// A conversation that a hook reported could not be archived from this file.
    #[error("cannot read {path}{}", reason.as_ref().map(|why| format!(": {why}")).unwrap_or_default())]
    Unread {
        /// The spool, transcript or store.
        path: Utf8PathBuf,
        /// Why, if that is known.
        reason: Option<String>,
    },
    /// A model's file could not be downloaded.
    #[error("cannot download {url}: {reason}")]
    Download {
        /// Its address.
        url: String,
        /// What curl said, or what is wrong with the file.
        reason: String,
    },
    /// The program that downloads a model could not be run.
    #[error("cannot run curl")]
    NoCurl(#[source] io::Error),
    /// A file or folder cannot be changed.
    #[error("cannot write to {path}")]
    Unwritable {
        /// Which one.
        path: Utf8PathBuf,
        /// Why.
        source: io::Error,
    },
    /// Some data is still in the folder that version 0.1 used on Windows.
    #[error("cannot yet move all of eddy's data from {from} to {to}")]
    NotMoved {
        /// The former data folder.
        from: Utf8PathBuf,
        /// The new one.
        to: Utf8PathBuf,
        /// Why.
        source: Box<Error>,
    },
    /// What was forgotten has left the archive, but the index in this folder could not be removed.
    #[error("the search index in {0} may still hold words of what was forgotten")]
    IndexNotErased(Utf8PathBuf),
    /// None of these folders exists, so there is nothing to install into.
    #[error("found no agent to set up; looked for {}", .0.join(", "))]
    NoAgent(Vec<String>),
    /// The environment names no program for the agents to start.
    #[error("eddy's own path is unknown, or is not UTF-8")]
    NoProgram,
    /// The program lies in a cache, as under `uvx`, so the agents could not start it for long.
    #[error("this copy of eddy is in the cache {0}, so its hooks would stop when that is cleared")]
    ProgramInCache(Utf8PathBuf),
    /// A workspace was named that is not there.
    #[error("{0} is not a folder")]
    NotAFolder(Utf8PathBuf),
    /// The record of what is installed is damaged.
    #[error("cannot read {path}: {cause}")]
    InstallRecord {
        /// Its file.
        path: Utf8PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn unwritable(path: &Utf8Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Unwritable { path: path.to_owned(), source }
    }

    /// What the user can do next.
    pub fn hint(&self) -> Cow<'static, str> {
        let hint = match self {
            Self::Config(error) => return error.hint().into(),
            Self::NoCurrentDir => "Change to another folder.",
            Self::NotForgotten(_) => "`eddy forget --list` shows what is forgotten.",
            Self::NoTeam(_) => "Run `eddy team init GIT_URL` first.",
            Self::Memory(error) => error.hint(),
            Self::Archive(error) => error.hint(),
            Self::Briefing(error) => error.hint(),
            Self::Export(_) => "Check the folder's permissions and the free space on its disk.",
            Self::Unread { .. } => "`eddy doctor` says more about the sources.",
            Self::Download { .. } => {
                "Nothing was changed. Check the network, HTTPS_PROXY and HF_ENDPOINT, or name a \
                 model's folder in the setting `model`."
            }
            Self::NoCurl(_) => "Install curl, or name a model's folder in the setting `model`.",
            Self::NotMoved { .. } => {
                "Nothing is lost, and each command tries again. Restart the agents that use eddy, \
                 or check the free space. The setting `home` keeps the data where you want it."
            }
            Self::IndexNotErased(_) => {
                "Close the programs that have its files open, then run `eddy index`."
            }
            Self::NoAgent(_) => "Start your agent once, then run `eddy install` again.",
            Self::NoProgram => "Move the program to a folder with a plain name.",
            Self::ProgramInCache(_) => {
                "Install the same package with `uv tool install` or `pipx install`, then run \
                 `eddy install` again."
            }
            Self::NotAFolder(_) => "Name the workspace's folder.",
            Self::InstallRecord { .. } => {
                "Delete it. eddy then knows its entries by their look, but leaves the files and \
                 folders that it created."
            }
            Self::Capture(_) | Self::Unwritable { .. } => {
                "Check the data folder's permissions and the free space on its disk."
            }
        };
        hint.into()
    }
}

impl From<eddy_recall::Error> for Error {
    fn from(error: eddy_recall::Error) -> Self {
        match error {
            eddy_recall::Error::Archive(error) => Self::Archive(error),
            other => Self::Memory(other),
        }
    }
}
