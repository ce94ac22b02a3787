//! Tests of the crate's public API.

#![allow(clippy::unwrap_used)]

mod entries;
mod markdown;
mod marks;
mod page;
mod prose;
