//! Whole operations on a user's memory of coding agents, under that user's settings.
//!
//! An [`Environment`] describes the process. [`Eddy::load`] reads the [`Config`] from it, and every
//! operation is a method of the [`Eddy`] that it returns.

mod brief;
mod config;
mod environment;
mod error;
mod forget;
mod handle;
mod hook;
mod memory;
mod project;

pub use crate::config::{Config, ConfigError, EntryFault, Setting};
pub use crate::environment::Environment;
pub use crate::error::{Error, Result};
pub use crate::handle::Eddy;
pub use crate::hook::BACKGROUND_COMMAND;
