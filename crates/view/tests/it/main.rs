//! Tests of the crate's public API.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod entries;
mod markdown;
mod marks;
mod page;
mod prose;
