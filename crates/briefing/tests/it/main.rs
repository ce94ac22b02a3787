//! Tests of the public interface.

mod projects;
mod talk;
