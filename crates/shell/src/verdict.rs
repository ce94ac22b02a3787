//! The one word for how a command ended.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How a command line ended. [`Verdict::of`] judges a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It did its work.
    Passed,
    /// It exited with an error, its output reports one, or the agent's tool could not run it.
    Failed,
    /// It was refused, skipped or interrupted.
    Canceled,
    /// The record proves nothing: it has no result, ran no tests, or exited with an answer such
    /// as `grep`'s 1.
    Unknown,
}

impl Verdict {
    /// The lower-case name, which [`FromStr`] reads back.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Canceled => "canceled",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A text that is not the name of a [`Verdict`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseVerdictError(String);

impl fmt::Display for ParseVerdictError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not a verdict", self.0)
    }
}

impl std::error::Error for ParseVerdictError {}

impl FromStr for Verdict {
    type Err = ParseVerdictError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let all = [Self::Passed, Self::Failed, Self::Canceled, Self::Unknown];
        let found = all.into_iter().find(|verdict| verdict.name() == name);
        found.ok_or_else(|| ParseVerdictError(name.to_owned()))
    }
}
