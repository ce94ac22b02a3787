//! Serves eddy's memory to agents over the Model Context Protocol, on standard input and output.
//!
//! A [`Server`] is made from an [`Eddy`](eddy::Eddy), and [`serve`](Server::serve) answers until the
//! client hangs up. Every tool keeps to one project unless the call says otherwise, and answers in
//! under 4 KB of quoted history.
//!
//! ```no_run
//! use eddy::{Eddy, Environment};
//! use jiff::{Timestamp, tz::TimeZone};
//!
//! let mut environment = Environment::new("/home/dev", [], Timestamp::now, TimeZone::system);
//! environment.current_dir = Some("/home/dev/bookshop".into());
//! eddy_mcp::Server::new(Eddy::load(environment)?).serve()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod arguments;
mod error;
mod scope;
mod server;
mod tools;
mod transport;
mod workspace;

pub use crate::error::Error;
pub use crate::server::Server;
