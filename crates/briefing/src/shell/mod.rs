//! What a command line did, and whether it worked.

mod job;
mod run;

pub(crate) use eddy_recall::work::shell::output::telling_line;
pub(crate) use eddy_recall::work::shell::{line, output, program};

pub(crate) use self::job::{Check, Job};
pub(crate) use self::run::Run;
