//! Runs the real program in scratch homes.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod browse;
mod carry;
mod faults;
mod formats;
mod keep;
mod live;
mod report;
mod setup;
mod support;
mod work;
