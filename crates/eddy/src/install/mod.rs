//! Setting eddy up in the agents, checking that, and taking it out again.

mod apply;
mod checkup;
mod loaded;
mod machine;
mod probe;
mod record;
mod report;
mod target;

pub use self::apply::InstallOptions;
pub use self::checkup::{Checkup, Trial};
pub use self::loaded::AgentConfig;
pub(crate) use self::record::InstallRecord;
pub use self::report::{InstallReport, Notice, advice};
pub use self::target::installable_agents;
