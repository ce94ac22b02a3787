//! The library, over scratch homes.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod copies;
mod growing;
mod keeping;
mod ranking;
mod searching;
mod support;
mod updating;
