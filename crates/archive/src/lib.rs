//! Keeps agent conversations for good: whole, redacted, and merged from all their copies.
//!
//! An [`Archive`] opens the data folder with its [`Settings`].
//! [`catch_up`](Archive::catch_up) reads the sources that have changed. A [`Filter`] selects
//! [`Summary`]s, often by [`Project`], and [`changes_since`](Archive::changes_since) is the feed
//! that an index follows. The archive never shrinks, except by [`forget`](Archive::forget).
//!
//! ```
//! use camino::Utf8Path;
//! use eddy_agent_logs::{Host, all_agents};
//! use eddy_archive::{Archive, Filter, Settings};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let home = Utf8Path::from_path(scratch.path()).unwrap();
//! # std::fs::create_dir_all(home.join(".claude/projects/shop"))?;
//! # let row = r#"{"type":"user","cwd":"/srv/shop","message":{"content":"Why is the build slow?"}}"#;
//! # std::fs::write(home.join(".claude/projects/shop/first.jsonl"), row)?;
//! let data_dir = home.join("eddy");
//! let host = Host { home, var: &|_| None, windsurf_roots: &[], devin_stores: &[], agents: &all_agents() };
//! let locations = host.locations(&data_dir);
//! let archive = Archive::open(Settings { data_dir, home: home.into(), locations, ..Settings::default() })?;
//! archive.catch_up(&archive.lock()?, &|_| ())?;
//!
//! let shop = archive.project_of("/srv/shop/src")?;
//! assert_eq!(archive.list(&Filter::project(shop), 1)?[0].title, "Why is the build slow?");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod admit;
mod archive;
mod backup;
mod browse;
mod db;
mod derived;
mod draft;
mod error;
mod exclusion;
mod filter;
mod forget;
mod git;
mod growth;
mod ingest;
mod merge;
mod notes;
mod pages;
mod project;
mod projects;
mod reading;
mod settings;
mod settle;

pub use crate::archive::{ARCHIVE_FILE, Archive, Lock, Position};
pub use crate::backup::{Backup, Placement, PutBack, Restored, SealedCopies, SealedMode};
pub use crate::db::{
    Action, Change, Key, Note, Problem, Relative, Rescrub, SkippedRows, SourceReport, Summary,
    move_archive,
};
pub use crate::error::{DatabaseError, Error, Result};
pub use crate::exclusion::Exclusions;
pub use crate::filter::{Filter, Scope, StepSet};
pub use crate::forget::{Forgetting, Selection};
pub use crate::git::git_in;
pub use crate::project::{Project, Projects, paths_in_command};
pub use crate::reading::{HookHint, read_file};
pub use crate::settings::{Progress, Settings, Stage, threads};
pub use crate::settle::CatchUp;
