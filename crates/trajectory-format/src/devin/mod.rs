//! The sessions of Devin Local, the Devin CLI and Devin's cloud.
//!
//! | Source | Reader |
//! |---|---|
//! | `cli/sessions.db` | [`Store`] |
//! | `cli/sessions/<slug>/`, the file store | [`read_folder`] |
//! | `User/acp-messages/<uuid>.db`, the editor's cache of a cloud session | [`cloud`] |
//!
//! ```no_run
//! use trajectory_format::{Options, devin::Store};
//!
//! let store = Store::open("sessions.db")?;
//! for session in store.sessions()? {
//!     println!("{}", store.read(&session.id, &Options::default())?.heading());
//! }
//! # Ok::<(), trajectory_format::Error>(())
//! ```

mod acp;
mod calls;
pub mod cloud;
mod columns;
mod files;
mod forest;
mod messages;
mod session;
mod store;
mod terminal;
mod tools;
#[cfg(feature = "write")]
mod write;

pub use self::files::read_folder;
pub use self::store::Store;
#[cfg(feature = "write")]
pub use self::write::write;
pub use crate::sqlite::Session;
