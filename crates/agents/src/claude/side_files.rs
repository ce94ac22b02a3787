//! The files beside a log: long outputs of tools, and the logs of sub-agents.

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::ForeignPath;

use crate::sources::read_side_file;

/// How the name of a sub-agent's log starts.
pub const SUB_AGENT: &str = "agent-";
pub const TOOL_RESULTS: &str = "tool-results";
const SUB_AGENTS: &str = "subagents";

/// The folder of a session, which has the name of its log.
pub struct SideFiles(Utf8PathBuf);

impl SideFiles {
    pub fn of(log: &Utf8Path) -> Self {
        let runs = log.ancestors().take(4).find(|folder| folder.file_name() == Some(SUB_AGENTS));
        Self(runs.and_then(Utf8Path::parent).map_or_else(|| log.with_extension(""), Into::into))
    }

    /// The output that was saved to `path`. Only its name is used, so that a log cannot have just
    /// any file archived.
    pub fn output(&self, path: &str) -> Option<String> {
        let path = ForeignPath::new(path);
        let file = self.0.join(TOOL_RESULTS).join(plain_name(path.name())?);
        Some(read_side_file(&file)).filter(|output| !output.is_empty())
    }

    pub fn has_log_of(&self, agent: &str) -> bool {
        plain_name(&format!("{SUB_AGENT}{agent}.jsonl")).is_some_and(|name| {
            self.0.join(SUB_AGENTS).join(name).is_file() || self.0.with_file_name(name).is_file()
        })
    }
}

fn plain_name(name: &str) -> Option<&str> {
    Some(name).filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)))
}
