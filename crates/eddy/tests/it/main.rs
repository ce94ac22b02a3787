//! Uses the library as another program would.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod hook;
mod install;
mod released;
mod settings;
mod support;
