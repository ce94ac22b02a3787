//! Keeps agent conversations for good, and finds them again.
//!
//! ```text
//! sources -> Conversation -> redact -> archive -> index -> answers
//! ```
//!
//! A [`Host`] says where history lies. A [`Memory`] opens the data folder;
//! [`catch_up`](Memory::catch_up) archives and indexes what has changed, and a [`Query`] is then
//! answered with [`Hit`]s. The archive never shrinks by itself, and the index is only a cache.
//!
//! ```
//! use camino::Utf8Path;
//! use eddy_recall::{Host, Memory, Query, Settings};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let home = Utf8Path::from_path(scratch.path()).unwrap();
//! # std::fs::create_dir_all(home.join(".windsurf/transcripts"))?;
//! # let row = r#"{"type":"user_input","user_input":{"user_response":"Why do uploads time out?"}}"#;
//! # std::fs::write(home.join(".windsurf/transcripts/first.jsonl"), row)?;
//! let data_dir = home.join("eddy");
//! let host = Host { home, var: &|_| None, windsurf_roots: &[], devin_stores: &[], agents: &eddy_recall::all_agents() };
//! let locations = host.locations(&data_dir);
//! let mut memory = Memory::open(Settings { data_dir, locations, ..Settings::default() })?;
//! memory.catch_up()?;
//!
//! let results = memory.search(&Query::new("upload timing"))?;
//! assert_eq!(results.hits[0].summary.title, "Why do uploads time out?");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod admit;
mod archive;
mod browse;
mod error;
mod exclusion;
mod filter;
mod index;
mod ingest;
pub mod keep;
mod memory;
mod merge;
mod project;
mod search;
pub mod work;
mod workers;

pub use eddy_files::private;
use eddy_files::stamp;
pub use eddy_quote as quote;
pub use trajectory_format::{Agent, Kind};

pub use crate::archive::{
    ARCHIVE_FILE, Action, Key, Note, Problem, Rescrub, SourceReport, Summary,
};
pub use crate::browse::read_file;
pub use crate::error::{Error, Result};
pub use crate::exclusion::Exclusions;
pub use crate::filter::Filter;
pub use crate::ingest::{CatchUp, Sighting};
pub use crate::memory::{Memory, Progress, Settings, Stage};
pub use crate::project::{Project, absolute, is_within};
pub use crate::search::{Correction, Hit, Match, Query, Results};
pub use eddy_agent_logs::{Host, Location, all_agents};
