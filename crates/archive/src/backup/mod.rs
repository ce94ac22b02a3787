//! Backups, and restoring from them.
//!
//! A backup is a folder with an archive and, below `sealed/`, the agents' sealed files. Both
//! directions merge one archive into another, conversation by conversation.

mod compare;
mod damaged;
mod manifest;
mod put_back;
mod restore;
mod sealed;
mod update;

pub use self::put_back::{Placement, PutBack};
pub use self::restore::Restored;
pub use self::sealed::{SealedCopies, SealedMode};
pub use self::update::Backup;
