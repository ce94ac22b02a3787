//! Says what failed, why, and what to try next; picks the exit code.

use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

use eddy_redact::Redactor;

use crate::style::{BAD, DIM};

/// An error with a next step.
#[derive(Debug)]
struct Failure {
    message: String,
    hint: String,
    code: u8,
}

/// The command could not be done: exit code 1.
pub fn failure(message: impl fmt::Display, hint: impl fmt::Display) -> anyhow::Error {
    Failure { message: message.to_string(), hint: hint.to_string(), code: 1 }.into()
}

/// The command was asked for wrongly: exit code 2.
pub fn bad_usage(message: impl fmt::Display, hint: impl fmt::Display) -> anyhow::Error {
    Failure { message: message.to_string(), hint: hint.to_string(), code: 2 }.into()
}

pub fn report(error: &anyhow::Error) -> ExitCode {
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    let own = error.chain().find_map(|cause| cause.downcast_ref::<Failure>());
    let hint = error.chain().find_map(hint);

    let safe = |text: &str| Redactor::new().redact(&eddy_quote::plain(text)).into_owned();
    let mut text = format!("{BAD}error:{BAD:#} {}\n", safe(&format!("{error:#}")));
    if let Some(hint) = hint {
        text += &format!("{DIM}{}{DIM:#}\n", safe(&hint));
    }
    // With standard error gone too, the exit code is all that is left.
    let _ = anstream::stderr().write_all(text.as_bytes());
    ExitCode::from(own.map_or(1, |own| own.code))
}

/// The next step that an error of eddy's own suggests.
fn hint(cause: &(dyn std::error::Error + 'static)) -> Option<String> {
    let own = cause.downcast_ref::<Failure>().map(|own| own.hint.as_str());
    own.or_else(|| cause.downcast_ref().map(eddy::MemoryError::hint))
        .or_else(|| cause.downcast_ref().map(eddy::ArchiveError::hint))
        .or_else(|| cause.downcast_ref().map(eddy_briefing::Error::hint))
        .map(str::to_owned)
        .or_else(|| Some(cause.downcast_ref::<eddy::Error>()?.hint().into_owned()))
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
