//! Removes secrets from text and JSON, and leaves code alone.
//!
//! A [`Redactor`] puts `[redacted:<kind>]` in place of each secret, or reports the places as
//! [`Finding`]s. [`Redactor::scrub`] wraps any [`Scrub`] value in [`Redacted`], so that storage can
//! ask for proof that redaction ran.
//!
//! ```
//! let redactor = eddy_redact::Redactor::new();
//! assert_eq!(redactor.redact("DB_PASSWORD=hunter22"), "DB_PASSWORD=[redacted:password]");
//! assert_eq!(redactor.redact("token = get_token()"), "token = get_token()");
//! ```

mod escapes;
mod json;
mod judge;
mod marker;
mod proof;
mod redactor;
mod rules;
mod text;
mod view;

pub use proof::{Redacted, Scrub, Scrubber};
pub use redactor::{Error, Finding, Redactor};

/// Rises when the built-in rules remove more, so that stored text can be scrubbed again.
pub const RULES_VERSION: u32 = 2;
