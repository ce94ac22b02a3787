//! Live capture: `hook`, `status` and the background process.

mod background;
mod hook;
mod status;

use std::env;
use std::ffi::OsString;

use anyhow::Result;
use camino::Utf8Path;
use eddy_capture::Capture;
use jiff::Timestamp;

pub use self::hook::hook;
use crate::config::Config;
use crate::context::Context;

const BACKGROUND: &str = "background";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show whether live capture works, and what is pending
    Status,
    /// Take one editor event on standard input; always exits 0
    Hook {
        /// Bad usage would exit with 2, which blocks the user's prompt.
        #[arg(hide = true, allow_hyphen_values = true)]
        ignored: Vec<OsString>,
    },
    /// Run pending captures as they fall due
    #[command(name = BACKGROUND, hide = true)]
    Background,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Status => status::run(context),
            Self::Hook { .. } => {
                hook();
                Ok(())
            }
            Self::Background => background::run(context),
        }
    }
}

/// Restarts the background process if work is pending and none is waiting for it.
pub fn resume_pending(context: &Context) {
    in_background(&context.config, Capture::resume);
}

/// Has the background process catch up soon, and does not wait for it.
pub fn request_catch_up(config: &Config) {
    in_background(config, Capture::request_catch_up);
}

/// Removes all that the hooks kept of these conversations. Doing so twice is harmless.
pub fn purge(context: &Context, ids: &[String]) -> Result<()> {
    Ok(capture(&context.config.data_dir).purge(ids)?)
}

/// The command at hand does not depend on this, so a failure only goes to the log.
fn in_background(config: &Config, start: fn(&Capture) -> Result<(), eddy_capture::Error>) {
    let capture = capture(&config.data_dir);
    if !config.disabled
        && let Err(error) = start(&capture)
    {
        capture.log(&config.redactor, &error.to_string());
    }
}

fn capture(data_dir: &Utf8Path) -> Capture {
    Capture::new(data_dir, Timestamp::now, || {
        eddy_capture::detach(&env::current_exe()?, BACKGROUND)
    })
}
