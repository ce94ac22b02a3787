//! Tests of the public API, on files in scratch folders.
#![allow(clippy::unwrap_used, reason = "helpers fail a test by panicking")]

mod blocks;
mod config;
mod files;
mod json_edits;
mod ownership;
mod reading;
mod round_trip;
mod scratch;
mod shells;
