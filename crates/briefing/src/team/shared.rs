//! One file of the team's repository.

use serde::{Deserialize, Serialize};

use crate::checkpoint::Checkpoint;

/// A checkpoint with its author.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Shared {
    pub(super) author: String,
    /// The name of the code's repository, which tells projects apart that share a team.
    pub(super) project: Option<String>,
    pub(super) checkpoint: Checkpoint,
}
