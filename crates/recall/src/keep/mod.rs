//! Keeping and removing: backups, restoring from them, and forgetting.
//!
//! A backup is a folder with an archive and, below `sealed/`, Cascade's own files.
//! [`Memory::restore`](crate::Memory::restore) merges that archive into this machine's, and
//! [`Memory::backup`](crate::Memory::backup) merges it into a snapshot that then takes its place.

mod backup;
mod error;
mod forget;
mod originals;
mod put_back;
mod restore;
mod salvage;
mod sealed;
mod tombstones;

pub use self::backup::Backup;
pub use self::error::Error;
pub use self::forget::{Forgetting, Selection};
pub use self::put_back::{CASCADE_CAP, Placement, PutBack};
pub use self::restore::Restored;
pub use self::sealed::SealedCopies;

type Result<T, E = Error> = std::result::Result<T, E>;
