#![doc = include_str!("../README.md")]
//!
//! # Main types
//!
//! A [`Redactor`] puts `[redacted:<kind>]` in place of each secret, or reports the places as
//! [`Finding`]s. [`kinds()`] lists the kinds, and [`markers`] finds the markers in text that was
//! redacted before. [`Redactor::redact_stream`] filters a reader.
//!
//! A [`Session`] redacts a whole [`Scrub`] record, and removes each secret wherever else it occurs
//! there. It wraps the record in [`Redacted`], so that storage can ask for proof that redaction ran.

#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::missing_errors_doc, clippy::missing_panics_doc)]

mod escapes;
mod finding;
mod json;
mod judge;
mod kinds;
mod known;
mod marker;
mod patterns;
mod redactor;
mod rules;
mod session;
mod stream;
mod text;
mod undecided;
mod view;

pub use finding::Finding;
pub use kinds::{UnknownKind, kinds};
pub use marker::{Marker, markers};
pub use patterns::Error;
pub use redactor::Redactor;
pub use session::{Redacted, Scrub, Scrubber, Session};

/// Rises when the built-in rules remove more, so that stored text can be scrubbed again.
pub const RULES_VERSION: u32 = 3;
