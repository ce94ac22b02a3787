//! Tests of the public API, on files in scratch folders.
#![allow(clippy::unwrap_used, reason = "helpers fail a test by panicking")]

mod config;
mod pieces;
mod reading;
mod scratch;
