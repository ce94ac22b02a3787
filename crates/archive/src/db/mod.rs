//! All SQL: one SQLite file of whole, redacted conversations.

mod absorb;
mod actions;
mod connection;
mod cursors;
mod derived;
mod folders;
mod format_1;
mod incoming;
mod kinds;
mod names;
mod notes;
mod open;
mod read;
mod relations;
mod relocate;
mod rescrub;
mod rewrite;
mod salvage;
mod sources;
mod splice;
mod summary;
#[cfg(test)]
mod tests;
mod tombstones;
mod transfer;
mod wipe;
mod worktrees;
mod write;

pub(crate) use self::absorb::Absorbed;
pub use self::actions::Action;
pub(crate) use self::connection::{BUSY_TIMEOUT, Db};
pub(crate) use self::incoming::{Arrival, Gathered, Incoming, Origin};
pub(crate) use self::names::{Names, Tombstone, Tombstones};
pub use self::notes::Note;
pub(crate) use self::open::{open, open_existing};
pub use self::read::Change;
pub use self::relocate::move_archive;
pub use self::rescrub::Rescrub;
pub(crate) use self::salvage::Salvage;
pub use self::sources::{Problem, SkippedRows, SourceReport};
pub(crate) use self::sources::{SourceOutcome, SourceRows};
pub use self::summary::{Key, Relative, Summary};
pub(crate) use self::transfer::Stored;
pub(crate) use self::write::{Encoder, Writer};
