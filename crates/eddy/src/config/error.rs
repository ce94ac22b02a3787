//! What can be wrong with the settings.

use std::{fmt, io};

use camino::Utf8PathBuf;

use super::settings::KEYS;

/// Why the settings cannot be used.
///
/// No message quotes a value. A pattern may spell a secret and an excluded path a client's name,
/// and the messages reach logs and models.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// `config.toml` exists, but is unreadable, too large or not text.
    #[error("cannot read {file}")]
    Unreadable {
        /// The file.
        file: Utf8PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// `config.toml` is not TOML.
    #[error("cannot read {file}: line {line}: {message}")]
    Syntax {
        /// The file.
        file: Utf8PathBuf,
        /// Counted from 1.
        line: usize,
        /// What the parser expected.
        message: String,
    },
    /// A key is no setting. It is not passed over, because it may be a misspelt `exclude`.
    #[error("{file} has the unknown key `{key}`")]
    UnknownKey {
        /// The file.
        file: Utf8PathBuf,
        /// The key as it is written.
        key: String,
    },
    /// A key is set in two spellings.
    #[error("{0} is set twice")]
    Repeated(Setting),
    /// A value has the wrong form.
    #[error("{setting} must be {expected}")]
    Value {
        /// Where the value is.
        setting: Setting,
        /// The right form.
        expected: String,
    },
    /// A path or a pattern would not do what its author meant.
    #[error("{setting}: entry {number} {fault}")]
    Entry {
        /// Where the list is.
        setting: Setting,
        /// Which entry, counted from 1.
        number: usize,
        /// What is wrong with it.
        fault: EntryFault,
    },
    /// A pattern is no regular expression.
    #[error("cannot use {setting}")]
    Pattern {
        /// Where the list is.
        setting: Setting,
        /// Which pattern, and why.
        source: eddy_redact::Error,
    },
}

/// One setting, and where it was set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// Its key, such as `exclude`.
    pub key: String,
    /// The file that sets it, or `None` for its variable.
    pub file: Option<Utf8PathBuf>,
}

/// What is wrong with one entry of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EntryFault {
    /// It is blank.
    #[error("is empty")]
    Empty,
    /// TOML has turned `\b`, `\r` or the like into a control character.
    #[error("holds a control character, which is what a backslash in double quotes makes")]
    Escape,
    /// It has a `*` that does not stand for a whole folder's content.
    #[error("holds a `*`")]
    Wildcard,
    /// It names a variable other than the home folder's.
    #[error("holds a variable, which an editor that is started from a dock would not see")]
    Variable,
    /// It has quotes that nothing has removed.
    #[error("is in quotes of its own")]
    Quoted,
    /// It looks like several entries in one string.
    #[error("is a list in one string")]
    List,
    /// It is a relative path that leads to no folder.
    #[error("is a relative path that leads to no folder")]
    Relative,
}

impl ConfigError {
    /// What the user can do next.
    pub fn hint(&self) -> String {
        let hint = match self {
            Self::Syntax { message, .. } if message.contains("escape") => EntryFault::Escape.hint(),
            Self::Unreadable { .. } | Self::Syntax { .. } => "Fix the file, or move it away.",
            Self::UnknownKey { .. } => return format!("The keys are: {}.", KEYS.join(", ")),
            Self::Repeated(_) => "Keep one of them.",
            Self::Value { .. } => "Fix it, or remove it to get the default.",
            Self::Entry { fault, .. } => fault.hint(),
            Self::Pattern { .. } => "Fix the regular expression.",
        };
        hint.to_owned()
    }
}

impl EntryFault {
    fn hint(self) -> &'static str {
        match self {
            Self::Empty => "Remove it.",
            Self::Escape => r"Put text with backslashes in single quotes: 'D:\work\app'.",
            Self::Wildcard => "Name a folder. Everything below it is covered.",
            Self::Variable => "Write the path out. `~` stands for the home folder.",
            Self::Quoted => "Leave out the quotes and brackets.",
            Self::List => {
                "Give each folder a string of its own: [\"one\", \"two\"]. A variable separates them \
                 as PATH does. If this is one folder, end it with `/`."
            }
            Self::Relative => {
                "Give the whole path, such as `~/work/app`, or only the folder's name."
            }
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "`{}` in {file}", self.key),
            None => write!(f, "the variable {}", variable_name(&self.key)),
        }
    }
}

pub(super) fn variable_name(key: &str) -> String {
    format!("EDDY_{}", key.to_uppercase())
}
