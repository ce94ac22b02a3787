//! Tests of the public API, on a scratch folder and a clock that moves only when told to.
#![allow(clippy::unwrap_used, reason = "a failed step of a helper is a failed test")]

mod events;
mod hook;
mod probes;
mod rig;
mod schedule;
mod turns;
mod worker;
