//! Removes secrets from text and JSON, and leaves code alone.
//!
//! A [`Redactor`] puts `[redacted:<kind>]` in place of each secret, or reports the places as
//! [`Finding`]s. A [`Session`] redacts a whole [`Scrub`] record, removes each secret wherever else it
//! occurs there, and wraps the record in [`Redacted`], so that storage can ask for proof that
//! redaction ran. [`Redactor::redact_stream`] filters a reader, and [`markers`] finds the markers in text that was redacted before.
//!
//! ```
//! let redactor = eddy_redact::Redactor::new();
//! assert_eq!(redactor.redact("DB_PASSWORD=hunter22"), "DB_PASSWORD=[redacted:password]");
//! assert_eq!(redactor.redact("token = get_token()"), "token = get_token()");
//! ```

mod escapes;
mod finding;
mod json;
mod judge;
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
pub use marker::{Marker, markers};
pub use patterns::Error;
pub use redactor::Redactor;
pub use session::{Redacted, Scrub, Scrubber, Session};

/// Rises when the built-in rules remove more, so that stored text can be scrubbed again.
pub const RULES_VERSION: u32 = 3;
