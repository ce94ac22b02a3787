#![doc = include_str!("../README.md")]
//!
//! # Main types
//!
//! - [`Locations`] knows where each agent looks, on each operating system.
//! - [`Config`] is what an agent loads in a workspace, with what is wrong. Single files are read
//!   by [`Hook`], [`Server`], [`Rule`], [`Skill`], [`Workflow`] and [`Policy`].
//! - Servers, hooks, rules, skills and workflows each become a [`Piece`] for [`config_edit`]. Its
//!   [`Plan`] puts them in place, and its [`Receipt`] lets a later plan restore every file exactly.

#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::missing_errors_doc, clippy::missing_panics_doc)]

mod config;
pub mod limits;
mod locations;
mod model;
mod upgrade;

pub use camino;
pub use config::{Config, Loaded, Problem};
pub use config_edit::{self, Change, ChangeKind, Error, Launch, Piece, Plan, Receipt, Shell};
pub use locations::{Edition, Locations, Os, Product, Scope};
pub use model::{
    Dialect, Environment, Flaw, FlawKind, Hook, HookFormat, Parsed, Policy, Rule, Server, Skill,
    Transport, Trigger, Workflow,
};
pub use upgrade::upgrade_receipt;
