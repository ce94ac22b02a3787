//! What the list is narrowed to.

use jiff::Timestamp;
use trajectory_format::Agent;

/// Which conversations to list. The default is all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filters {
    /// Only this project: a folder's name, or a path.
    pub project: Option<String>,
    /// Only these agents'; empty means all.
    pub agents: Vec<Agent>,
    /// Only those that went on until this time or later.
    pub since: Option<Timestamp>,
    /// Only those that had begun by this time.
    pub until: Option<Timestamp>,
}
