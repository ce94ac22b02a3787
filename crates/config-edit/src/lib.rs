//! Puts a tool's entries into files that belong to the user, and takes them out again.
//!
//! A tool lists the [`Piece`]s that it wants in place: an MCP server in JSON or TOML, a hook in
//! JSON, a marked block of Markdown, or a file or script of its own. A [`Plan`] compares them with
//! the files, and lists a [`Change`] for each. It can be shown and then applied. No byte outside an
//! edit changes, and the [`Receipt`] lets a later plan restore every file exactly.
//!
//! ```
//! use config_edit::{Launch, Piece, Plan, Receipt, ServerEntry, ServerFormat, Syntax};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = camino::Utf8PathBuf::try_from(folder.path().join("config.toml"))?;
//! let before = "# mine\r\nmodel = 'small'";
//! std::fs::write(&path, before)?;
//!
//! let server = ServerEntry::stdio("notes", &Launch::new("/opt/notes", &["serve"]));
//! let wanted = [Piece::server(&path, ServerFormat::new(Syntax::Toml, "servers"), server)];
//! let mut receipt = Receipt::default();
//! let plan = Plan::install("notes", &receipt, &wanted);
//! assert!(plan.diff().contains("+[servers.notes]"));
//! plan.apply(|latest| {
//!     receipt = latest.clone(); // A real tool saves it to disk.
//!     Ok(())
//! })?;
//!
//! Plan::uninstall("notes", &receipt, &[]).apply(|_| Ok(()))?;
//! assert_eq!(std::fs::read_to_string(&path)?, before);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Files are UTF-8 and at most 64 MiB. JSON nests at most 512 deep, and TOML 80.

mod disk;
mod edit;
mod error;
pub mod json;
mod limit;
pub mod mask;
mod program;
mod syntax;
mod text;
mod toml;
mod tree;

pub use disk::{read_text, write_atomically};
pub use edit::{
    Change, ChangeKind, Fields, Goal, HookEntry, Piece, PieceState, Plan, Receipt, ServerEntry,
    ServerFormat, Subject,
};
pub use error::Error;
pub use limit::SizeLimit;
pub use program::{Launch, Shell, lasting_path, same_call};
pub use syntax::{Syntax, read_value};
pub use text::{BOM, without_bom};
