//! Finds, reads, checks and edits the configuration of Windsurf's Cascade and of Devin Local.
//!
//! - [`Locations`] knows where each agent looks, on each operating system.
//! - [`Config`] is what an agent loads in a workspace, with what is wrong. Single files are read
//!   by [`Hook`], [`Server`], [`Rule`], [`Skill`], [`Workflow`] and [`Policy`].
//! - Servers, hooks, rules, skills and workflows each become a [`Piece`] for [`config_edit`]. Its
//!   [`Plan`] puts them in place, and its [`Receipt`] lets a later plan restore every file exactly.
//!
//! ```
//! use windsurf_config::{Dialect, Launch, Piece, Plan, Receipt, Server};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = camino::Utf8PathBuf::try_from(folder.path().join("mcp_config.json"))?;
//! let before = "// mine\r\n{ \"mcpServers\": { \"docs\": { \"url\": \"http://localhost\" } } }";
//! std::fs::write(&path, before)?;
//!
//! let server = Server::stdio("notes", Launch::new("/opt/notes/bin/notes", &["serve"]));
//! let wanted = [Piece::server(&path, Dialect::Cascade, server)];
//! let mut receipt = Receipt::default();
//! let plan = Plan::install("notes", &receipt, &wanted);
//! assert!(plan.diff().contains("/opt/notes/bin/notes"));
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
//! Files are UTF-8 and at most 64 MiB, JSON nests at most 512 deep, and a rule has at most 16 KiB
//! of globs. Nothing here has been tried against the real editor.

mod config;
pub mod limits;
mod locations;
mod model;
mod upgrade;

pub use config::{Config, Loaded, Problem};
pub use config_edit::{Error, Launch, Piece, Plan, Receipt, Shell};
pub use locations::{Edition, Locations, Os, Product, Scope};
pub use model::{
    Dialect, Environment, Flaw, FlawKind, Hook, HookFormat, Parsed, Policy, Rule, Server, Skill,
    Transport, Trigger, Workflow,
};
pub use upgrade::upgrade_receipt;
