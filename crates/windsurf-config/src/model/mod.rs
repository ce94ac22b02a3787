//! The things that configuration files hold, each read from text and written back as text.

mod dialect;
mod fields;
mod flaw;
mod front_matter;
mod hook;
mod policy;
mod rule;
mod server;
mod skill;
mod variables;
mod workflow;

pub use dialect::Dialect;
pub use flaw::{Flaw, FlawKind, Parsed};
pub use hook::{Hook, HookFormat};
pub use policy::Policy;
pub use rule::{Rule, Trigger};
pub use server::{Server, Transport};
pub use skill::Skill;
pub use variables::Environment;
pub use workflow::Workflow;
