//! The terminal browser: finds a conversation, shows its talk and its work, and carries it on.
//!
//! [`browse`] takes over the terminal until the user leaves. [`Options`] say what it opens on, and
//! a [`Resume`] is the agent's command that the user has asked for, which the caller runs.
//!
//! One thread draws and never waits for the archive. A second answers its requests from what is
//! archived by now, and a third catches up.
//!
//! ```no_run
//! use eddy::{Eddy, Environment};
//! use eddy_tui::{Options, browse};
//! use jiff::{Timestamp, tz::TimeZone};
//!
//! let environment = Environment::new("/home/dev", std::env::vars(), Timestamp::now, TimeZone::system);
//! let options = Options { words: "rate limit".to_owned(), ..Options::default() };
//! if let Some(resume) = browse(&Eddy::load(environment)?, options)? {
//!     std::process::Command::new(&resume.command[0]).args(&resume.command[1..]).status()?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod action;
mod browser;
mod clipboard;
mod cursor;
mod event_loop;
mod field;
mod filters;
mod keys;
mod line;
mod list;
mod outline;
mod picker;
mod reader;
mod render;
mod screen;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod worker;

pub use crate::clipboard::Clipboard;
pub use crate::event_loop::{Options, browse};
pub use crate::filters::Filters;
pub use crate::worker::Resume;
