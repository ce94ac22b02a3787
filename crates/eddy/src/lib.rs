//! Whole operations on a user's memory of coding agents, with that user's settings in force.
//!
//! An [`Environment`] holds the home folder, variables, clock and time zone. [`Eddy::load`] reads
//! the user's [`Config`] from it, and the operations are methods of that [`Eddy`]. Most take the
//! [`Memory`] that [`Eddy::memory`] returns: the archive and its index, caught up with every agent.
//! Each [`Error`] has a [hint](Error::hint) for the user.
//!
//! ```
//! use eddy::{Eddy, Environment, Query, Selection};
//! use jiff::{Timestamp, tz::TimeZone};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let home = camino::Utf8Path::from_path(scratch.path()).unwrap();
//! # std::fs::create_dir_all(home.join(".windsurf/transcripts"))?;
//! # let row = r#"{"type":"user_input","user_input":{"user_response":"Why do uploads for ACME-123456 time out?"}}"#;
//! # std::fs::write(home.join(".windsurf/transcripts/first.jsonl"), row)?;
//! // A real program passes `std::env::vars()`.
//! let variables = [("EDDY_REDACT".to_owned(), r"ACME-\d+".to_owned())];
//! let eddy = Eddy::load(Environment::new(home, variables, Timestamp::now, TimeZone::system))?;
//!
//! let mut memory = eddy.memory()?;
//! let found = memory.search(&Query::new("upload timing"))?.hits.remove(0).summary;
//! assert_eq!(found.title, "Why do uploads for [redacted:custom] time out?");
//!
//! let selection = Selection { ids: vec![found.id], ..Selection::default() };
//! let plan = eddy.plan_forgetting(&memory, selection)?;
//! eddy.forget(&mut memory, &plan)?;
//! assert!(eddy.memory()?.search(&Query::new("upload"))?.hits.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
pub use crate::view::stream;

/// Compiles the examples in the manual. Only the repository has that page, and only tests read it.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Manual;
