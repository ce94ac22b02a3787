//! Finds archived conversations again: search, `blame`, `how` and `fix`.
//!
//! A [`Host`] says where history lies. A [`Memory`] is an [archive](eddy_archive::Archive) with an
//! index that follows it. [`catch_up`](Memory::catch_up) archives and indexes what has changed,
//! and a [`Query`] is then answered with [`Hit`]s: by its words, and with a
//! [model](Memory::use_model) by its meaning too.
//!
//! To use the data folder of a user of eddy, under
//! that user's exclusions and patterns, take the crate `eddy` instead.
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

#![warn(clippy::missing_errors_doc, clippy::missing_panics_doc)]

mod embedding;
mod error;
mod index;
mod meaning;
mod memory;
mod search;
mod vectors;
pub mod work;

pub use eddy_agent_logs::{Host, Location, all_agents};
pub use eddy_archive::{Action, CatchUp, Exclusions, Filter, Key, Project, Settings, Summary};
pub use trajectory_format::{Agent, Kind};

pub use crate::error::{Error, Result};
pub use crate::memory::Memory;
pub use crate::search::{Correction, Highlighter, Hit, Match, Query, Results};
