//! Drives the browser over real archives in scratch homes, with the worker in the same thread.

mod history;
mod layout;
mod list;
mod reader;
mod rig;
