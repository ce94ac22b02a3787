//! Which project a folder, a conversation or a step belongs to. Nothing else answers that.
//!
//! When a conversation is archived, each [`Folder`] that it worked in is recorded with the
//! repository that was there. [`Projects`] groups those records by what the disk holds today.

mod disk;
mod folder;
mod grouping;
mod identity;
mod members;
mod repository;
mod whereabouts;

pub(crate) use self::disk::Disk;
pub(crate) use self::folder::{Checkout, Folder, FolderKey, Spans};
pub use self::grouping::Projects;
pub use self::members::Project;
pub(crate) use self::repository::{Repository, normal_remote};
pub use self::whereabouts::paths_in_command;
pub(crate) use self::whereabouts::{Stay, Stays, main_folder, starts_turn, visits};
