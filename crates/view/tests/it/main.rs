//! Tests of the crate's public API.

mod entries;
mod markdown;
mod marks;
mod page;
mod prose;
