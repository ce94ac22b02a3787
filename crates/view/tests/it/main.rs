//! Tests of the crate's public API.

mod markdown;
mod marks;
