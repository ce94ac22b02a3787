//! What there is to know in order to set eddy up in one agent.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Launch, Piece, Receipt, Shell};
use trajectory_format::Agent;
use windsurf_config::Product;

use super::approvals::Approval;
use crate::host::Host;

/// The shell of an agent that uses PowerShell on Windows.
pub(crate) const NATIVE_SHELL: Shell = if cfg!(windows) { Shell::PowerShell } else { Shell::Posix };
/// The shell of an agent that uses `bash` or `sh` on Windows too.
pub(crate) const BASH: Shell = if cfg!(windows) { Shell::GitBash } else { Shell::Posix };

/// How eddy is set up in one agent.
#[derive(Debug)]
pub struct Installer {
    /// Whether the end-to-end suite runs the real program.
    pub is_tried: bool,
    /// The variables that move the agent's folders. Its server and hooks are given them too.
    pub variables: &'static [&'static str],
    /// The shell that runs its hook lines, where `doctor` can find that shell as the agent does.
    pub shell: Option<Shell>,
    /// The copies of the agent that are present, or else the usual one.
    pub installations: fn(&Host<'_>) -> Vec<Installation>,
    /// What the copies should have, given that one is present.
    pub wanted: fn(&Host<'_>, &Setup<'_>) -> Vec<Piece>,
    /// What else an install could have left, for when its receipt is lost.
    pub leftovers: fn(&Host<'_>, &Setup<'_>) -> Vec<Piece>,
    /// The files for a workspace. They can be committed.
    pub for_project: fn(&Host<'_>, &Utf8Path) -> Vec<Piece>,
    /// What the user must still allow in the agent. It is also given the current folder.
    pub approvals: fn(&Host<'_>, Option<&Utf8Path>) -> Vec<Approval>,
}

impl Installer {
    /// An untried agent that no variable moves, and that needs nothing but its pieces.
    pub(crate) const fn new(
        installations: fn(&Host<'_>) -> Vec<Installation>,
        wanted: fn(&Host<'_>, &Setup<'_>) -> Vec<Piece>,
    ) -> Self {
        Self {
            is_tried: false,
            variables: &[],
            shell: Some(NATIVE_SHELL),
            installations,
            wanted,
            leftovers: |_, _| Vec::new(),
            for_project: |_, _| Vec::new(),
            approvals: |_, _| Vec::new(),
        }
    }
}

/// One copy of an agent, with a configuration of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installation {
    /// Its name, for people.
    pub name: String,
    /// The folder of its configuration.
    pub folder: Utf8PathBuf,
    /// Whether it has run on this machine.
    pub is_present: bool,
    /// What [`windsurf_config::Config`] loads it as, if it can.
    pub product: Option<Product>,
}

impl Installation {
    /// A copy that is present if its folder is.
    pub(crate) fn new(name: &str, folder: Utf8PathBuf) -> Self {
        Self { name: name.into(), is_present: folder.is_dir(), folder, product: None }
    }

    /// A copy whose folder another program uses too. It is absent if the folder holds files, and
    /// all of them are the other program's.
    pub(crate) fn sharing(
        name: &str,
        folder: Utf8PathBuf,
        is_foreign: impl Fn(&str) -> bool,
    ) -> Self {
        let mut entries = eddy_files::entries(&folder).peekable();
        let is_used = entries.peek().is_none() || entries.any(|it| !is_foreign(it.file_name()));
        Self { is_present: is_used && folder.is_dir(), ..Self::new(name, folder.clone()) }
    }
}

/// What the pieces are made from.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    /// The absolute path of the `eddy` program.
    pub program: &'a Utf8Path,
    /// The variables that it needs in order to find its own folders and the agent's.
    pub variables: &'a BTreeMap<String, String>,
    /// Whether the user allows hooks that make an agent write transcripts.
    pub transcripts: bool,
    /// All agents that eddy is set up in, since one may load another's files.
    pub agents: &'a [Agent],
    /// What is installed now.
    pub receipt: &'a Receipt,
}

impl Setup<'_> {
    /// How an agent starts eddy with these arguments.
    pub fn launch(&self, args: &[&str]) -> Launch {
        Launch::new(self.program.as_str(), args).with_env(self.variables.clone())
    }

    /// How the agent of this name starts eddy's hook.
    pub(crate) fn hook(&self, agent: &str) -> Launch {
        self.launch(&["hook", "--agent", agent])
    }
}
