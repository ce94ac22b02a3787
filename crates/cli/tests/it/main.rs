//! Runs the real program in scratch homes.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod backup;
mod blame;
mod brief;
mod browse;
mod corrections;
mod dismiss;
mod doctor;
mod exclude;
mod export;
mod export_again;
mod faults;
mod fix;
mod forget;
mod formats;
mod handoff;
mod hook;
mod how;
mod index;
mod install;
mod interrupted;
mod locations;
mod long;
mod manual;
mod mcp;
mod model;
mod neighbours;
mod note;
mod other_stores;
mod output;
mod overview;
mod packages;
mod projects;
#[cfg(unix)]
mod read_only;
mod relations;
mod relatives;
mod restore;
mod resume;
mod search;
mod settings;
mod show;
mod stats;
mod support;
mod team;
#[cfg(unix)]
mod temporary;
mod verdicts;
