#![doc = include_str!("../README.md")]
//!
//! # Main types
//!
//! An [`Environment`] holds the home folder, variables, clock and time zone. [`Eddy::load`] reads
//! the user's [`Config`] from it, and the operations are methods of that [`Eddy`]. Most take the
//! [`Memory`] that [`Eddy::memory`] returns: the archive and its index, caught up with every agent.
//! Each [`Error`] has a [hint](Error::hint) for the user.
//!
//! The types that those methods name can all be reached from here.

#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::missing_errors_doc, clippy::missing_panics_doc)]

mod backup;
mod brief;
mod config;
mod environment;
mod error;
mod forget;
mod handle;
mod health;
mod hook;
mod install;
mod listing;
mod locations;
mod memory;
mod model;
mod project;
mod relocation;
mod team;
mod view;

pub use eddy_archive::{
    ARCHIVE_FILE, Error as ArchiveError, Forgetting, Progress, Restored, SealedMode, Selection,
    SkippedRows, SourceReport, Stage, StepSet,
};
pub use eddy_recall::{
    Error as MemoryError, Filter, Highlighter, Hit, Match, Memory, Project, Query, Results,
    Summary, all_agents, work,
};

pub use eddy_agent_logs::Approval;
pub use eddy_briefing::Brief;
pub use eddy_redact::Redactor;
pub use trajectory_format::{Agent, Body, Conversation, Kind, Step};
pub use {camino, config_edit, jiff, trajectory_format};
pub use {eddy_archive, eddy_briefing, eddy_view};

pub use crate::backup::RestoredSettings;
pub use crate::config::{Config, ConfigError, EntryFault, Setting};
pub use crate::environment::Environment;
pub use crate::error::{Error, Result};
pub use crate::forget::Unforgotten;
pub use crate::handle::Eddy;
pub use crate::health::Health;
pub use crate::hook::{BACKGROUND_COMMAND, CaptureStatus, hook, log_hook_problem};
pub use crate::install::{
    AgentConfig, Checkup, InstallOptions, InstallReport, Notice, Trial, advice, installable_agents,
};
pub use crate::listing::{Listed, Overview};
pub use crate::model::{HUB_MODELS, HubFile, HubModel};
pub use crate::relocation::Moved;
pub use crate::view::stream;

/// Compiles the examples in the manual. Only the repository has that page, and only tests read it.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Manual;
