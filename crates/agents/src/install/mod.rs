//! What eddy puts into an agent's configuration, and the parts that agents share.

pub(crate) mod approvals;
mod installer;
pub(crate) mod pieces;

pub use self::approvals::Approval;
pub(crate) use self::installer::{BASH, NATIVE_SHELL};
pub use self::installer::{Installation, Installer, Setup};
pub use self::pieces::OWNER;
