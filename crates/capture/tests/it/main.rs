//! Tests of the public API, on a scratch folder and a clock that moves only when told to.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod events;
mod probes;
mod rig;
mod schedule;
mod turns;
mod worker;
