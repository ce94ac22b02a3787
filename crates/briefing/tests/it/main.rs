//! Tests of the public interface.

mod commands;
mod composing;
mod projects;
mod sentences;
#[cfg(unix)]
mod summarizing;
mod talk;
