//! The crate as its users see it.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod cascade;
mod cascade_edits;
#[cfg(feature = "devin")]
mod devin;
#[cfg(feature = "devin")]
mod devin_access;
#[cfg(feature = "devin")]
mod devin_calls;
#[cfg(feature = "devin")]
mod devin_stores;
mod generated;
mod helpers;
mod memory;
mod seal;
mod support;
mod transcript;
mod wire;
#[cfg(feature = "write")]
mod write;
