//! One conversation from many readings and many copies, without ever losing a step.
//!
//! Each kind of source has a copy of its own, which [`update`] grows. What the user sees is
//! [`combine`] of those copies.

mod combine;
mod matcher;
mod payload;
mod update;

pub(crate) use self::combine::combine;
pub(crate) use self::update::{Reading, update};
pub(crate) use eddy_agent_logs::Fidelity;
