//! Answers from the work itself: who changed a file, how a thing is run, what ended an error.

mod outcome;
pub mod shell;
mod standby;

pub use self::outcome::Outcome;
pub use self::standby::Standby;
