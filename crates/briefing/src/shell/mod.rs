//! What a command line did, and whether it worked.

mod job;
mod run;
mod tools;

pub(crate) use eddy_recall::work::shell::output::telling_line;
pub(crate) use eddy_recall::work::shell::{line, output, program};

pub(crate) use self::job::{Check, Job};
pub(crate) use self::run::Run;

/// The telling line of what a program that eddy started has said. It is redacted before it is cut.
pub(crate) fn complaint(said: &str) -> String {
    telling_line(&eddy_redact::Redactor::new().redact(said))
}
