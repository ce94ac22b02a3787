//! Tests of the public API, on files in scratch folders.
#![allow(clippy::unwrap_used, reason = "helpers fail a test by panicking")]

mod blocks;
mod files;
mod json_edits;
mod ownership;
mod round_trip;
mod scratch;
mod shells;
mod toml_edits;
