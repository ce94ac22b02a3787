//! Knows the coding agents: where each keeps its history, how to read it, and how to resume it.
//!
//! [`AGENTS`] has one [`Profile`] for each agent. A [`Host`] lists the [`Location`]s of a machine,
//! [`scan`] finds and stamps the [`Source`]s in them, and a [`Reader`] turns a source into a
//! [`Reading`]. A location's [`Format`] tells an archive how to treat what it reads there.
//!
//! ```
//! use std::time::SystemTime;
//!
//! use camino::Utf8Path;
//! use eddy_agent_logs::{Host, Reader, all_agents, resume, scan};
//! use trajectory_format::Options;
//!
//! # let scratch = tempfile::tempdir()?;
//! # let home = Utf8Path::from_path(scratch.path()).unwrap();
//! # std::fs::create_dir_all(home.join(".claude/projects/shop"))?;
//! # let row = r#"{"type":"user","message":{"content":"Why is the build slow?"}}"#;
//! # std::fs::write(home.join(".claude/projects/shop/first.jsonl"), row)?;
//! let agents = &all_agents();
//! let host = Host { home, var: &|_| None, windsurf_roots: &[], devin_stores: &[], agents };
//! let locations = host.locations(&home.join("eddy"));
//! let mut sources = Vec::new();
//! scan(&locations, SystemTime::now(), |found| sources.push(found.into_source()));
//!
//! let reading = Reader::new(Options::default()).read(&sources[0])?;
//! let conversation = reading.conversation.unwrap();
//! assert_eq!(conversation.heading(), "Why is the build slow?");
//! assert_eq!(resume(&conversation)?, ["claude", "--resume", "first"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod antigravity;
mod calls;
mod cascade;
mod claude;
mod cline;
mod codex;
mod continue_dev;
mod copilot;
mod copilot_chat;
mod cursor;
mod devin;
mod droid;
mod editors;
mod gemini;
mod hook;
mod host;
mod install;
mod kilo;
mod kiro;
mod logs;
mod opencode;
mod pi;
mod plans;
mod profile;
mod qwen;
mod roo;
mod sources;
mod survey;
mod table;
mod workspaces;

pub use trajectory_format::{Reading, Skipped};

pub use crate::cascade::folders::locations as editor_locations;
pub use crate::gemini::project_hash;
pub use crate::hook::{EventKind, HookCall, HookEvent, Hooks, Message, Transcripts, Unread};
pub use crate::host::Host;
pub use crate::install::{Approval, Installation, Installer, OWNER, Setup};
pub use crate::profile::Profile;
pub use crate::sources::{
    Annotation, Extent, Failure, Fidelity, Format, Found, Index, Layout, Location, Piece, Reader,
    Sealed, Shape, Source, SourceId, Store, scan,
};
pub use crate::survey::{Survey, Variables};
pub use crate::table::{AGENTS, all_agents, display_name, profile, read_hook, resume};
