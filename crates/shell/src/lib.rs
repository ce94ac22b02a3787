//! Reads the shell commands that an agent ran. Nothing here runs anything or reads the disk.
//!
//! A [`CommandLine`] is split into simple commands, and each does some [`Job`]s. A [`Run`] says
//! which jobs of a recorded step passed and which failed, and sums that up as a [`Verdict`].
//! [`Job::mends`] says whether a later pass settles a failure. [`StepOutcome`] extends the verdict
//! to edits and other steps. An [`Invocation`] is a part of a line that is worth running again.
//!
//! ```
//! use eddy_shell::{Run, Verdict};
//! use trajectory_format::{Body, Command, Step};
//!
//! let run = |line: &str, output: &str| {
//!     let (command, output) = (line.to_owned(), output.to_owned());
//!     let command = Command { command, output, exit_code: Some(0), ..Command::default() };
//!     Run::of(&Step::new(Body::Command(command)), str::to_owned).unwrap()
//! };
//! // The exit code is that of `tail`, so the output decides.
//! let narrow = run("pytest tests/test_cart.py | tail -3", "1 failed, 2 passed");
//! assert_eq!(narrow.verdict, Verdict::Failed);
//! assert!(run("uv run pytest", "40 passed").mends(&narrow.failed));
//! assert!(!run("pytest", "no tests ran").mends(&narrow.failed));
//! ```

mod bypass;
mod commits;
mod evidence;
mod invocation;
mod job;
mod launchers;
mod line;
mod messages;
mod outcome;
mod output;
mod parse;
mod programs;
mod run;
mod started;
mod verdict;

pub use self::bypass::adds_bypass;
pub use self::commits::{NewCommit, commits, is_hash};
pub use self::invocation::Invocation;
pub use self::job::Job;
pub use self::line::CommandLine;
pub use self::messages::abridged;
pub use self::outcome::StepOutcome;
pub use self::output::{error_line, is_boilerplate, shows_error};
pub use self::parse::SimpleCommand;
pub use self::programs::{Check, Role, is_versioning};
pub use self::run::Run;
pub use self::verdict::{ParseVerdictError, Verdict};

/// Rises whenever a step could get another [`Verdict`] or other [`Job`]s. Whoever stores them
/// stores this too, and makes them again when it differs.
pub const VERSION: u32 = 5;
