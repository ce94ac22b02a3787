//! Tests of the public interface.

mod checkout;
mod checks;
mod decisions;
mod lessons;
mod page;
mod projects;
mod push;
mod recap;
mod rules;
#[cfg(unix)]
mod summarizing;
mod talk;
mod work;
