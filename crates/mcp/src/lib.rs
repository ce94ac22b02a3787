//! Serves eddy's memory to agents over the Model Context Protocol, on standard input and output.
//!
//! A [`Server`] says where it was started and how to get the user's settings;
//! [`serve`](Server::serve) answers until the client hangs up. Every tool only reads, keeps to
//! the current project where one is known, and answers in under 4 KB of quoted history.
//!
//! ```no_run
//! use eddy_mcp::{Server, Settings, Surroundings};
//!
//! let surroundings = Surroundings {
//!     home: "/home/dev".into(),
//!     project_dir: Some("/home/dev/bookshop".into()),
//!     working_dir: None,
//! };
//! let mut settings = Settings::default();
//! settings.memory.data_dir = "/home/dev/.local/share/eddy".into();
//! Server::new(surroundings, move || Ok(settings.clone())).serve()?;
//! # Ok::<(), eddy_mcp::Error>(())
//! ```

mod answer;
mod arguments;
mod error;
mod scope;
mod server;
mod tools;
mod transport;

pub use crate::error::Error;
pub use crate::scope::Surroundings;
pub use crate::server::{Server, Settings};
