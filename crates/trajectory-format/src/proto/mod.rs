//! The messages of `proto/cascade.proto`, and their plain values as Rust's.

#[rustfmt::skip]
mod generated;
pub(crate) mod wire;

use jiff::Timestamp;
use prost::bytes::Bytes;

pub(crate) use self::generated::*;
use crate::text::{first_filled, lossy};

/// Takes over a field's buffer as a string, with U+FFFD in place of invalid UTF-8.
pub(crate) fn text(field: Bytes) -> String {
    String::from_utf8(field.into()).unwrap_or_else(|error| lossy(error.as_bytes()).into_owned())
}

/// The [`text`] of the first field that has some.
pub(crate) fn first_text<const N: usize>(fields: [Bytes; N]) -> String {
    first_filled(fields.into_iter().map(text))
}

/// The plain path in the first field that has one.
pub(crate) fn path<const N: usize>(fields: [Bytes; N]) -> String {
    crate::path_from_uri(&first_text(fields))
}

/// `None` for a time that is unset or impossible.
pub(crate) fn time(field: Option<Time>) -> Option<Timestamp> {
    let Time { seconds, nanos } = field.filter(|time| time.seconds > 0)?;
    Timestamp::new(seconds, if (0..1_000_000_000).contains(&nanos) { nanos } else { 0 }).ok()
}
