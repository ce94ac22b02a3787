#![doc = include_str!("../README.md")]
//!
//! # Main types
//!
//! [`open`] and [`Host::conversations`] are all that it takes to read history without its secrets.
//!
//! Below them, [`AGENTS`] has one [`Profile`] for each agent. A [`Host`] lists the [`Location`]s of
//! a machine, [`scan`] finds and stamps the [`Source`]s in them, and a [`Reader`] turns a source
//! into a [`Reading`], which is not redacted: see [`read_redacted`]. A location's [`Format`] tells
//! an archive how to treat what it reads there.

#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::missing_errors_doc, clippy::missing_panics_doc)]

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
mod deprecated;
mod devin;
mod droid;
mod editors;
mod gemini;
mod history;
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
mod redaction;
mod roo;
mod sources;
mod survey;
mod table;
mod workspaces;

pub use camino;
pub use eddy_redact::{self, Redactor};
pub use trajectory_format::{self, Agent, Body, Conversation, Reading, Skipped, Step};

pub use crate::cascade::folders::locations as editor_locations;
#[expect(deprecated, reason = "only its users are to be warned")]
pub use crate::deprecated::{LogReader, READERS};
pub use crate::gemini::project_hash;
pub use crate::history::open;
pub use crate::hook::{EventKind, HookCall, HookEvent, Hooks, Message, Transcripts, Unread};
pub use crate::host::Host;
pub use crate::install::{Approval, Installation, Installer, OWNER, Setup};
pub use crate::profile::Profile;
pub use crate::redaction::{Texts, read_redacted};
pub use crate::sources::{
    Annotation, Extent, Failure, Fidelity, FileError, Format, Found, Index, Layout, Location,
    Piece, Reader, Sealed, Shape, Source, SourceId, Store, scan,
};
pub use crate::survey::{Survey, Variables};
pub use crate::table::{
    AGENTS, NotResumable, all_agents, display_name, profile, read_hook, resume,
};
