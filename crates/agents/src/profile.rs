//! What there is to know about an agent.

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::Agent;

use crate::editors::Editor;
use crate::hook::Hooks;
use crate::host::Host;
use crate::install::Installer;
use crate::sources::Format;

/// Where history of one format may lie.
pub(crate) type Root = (&'static Format, Utf8PathBuf);

/// The facts of one agent.
#[derive(Debug)]
pub struct Profile {
    /// Its name in settings, filters and JSON.
    pub agent: Agent,
    /// Its name for people.
    pub display_name: &'static str,
    /// The kinds of source that hold its history.
    pub formats: &'static [&'static Format],
    /// How it talks to eddy's hooks, if it does.
    pub hooks: Option<Hooks>,
    /// What `eddy install` gives it, if anything.
    pub installer: Option<Installer>,
    /// Lists the places to look, the usual one first. It is also given eddy's data folder.
    pub(crate) locate: fn(&Host, &Utf8Path) -> Vec<Root>,
    /// Lists further places in the user folder of an editor. It is asked of each one that is there.
    pub(crate) in_editor: Option<fn(&Editor) -> Vec<Root>>,
    /// The words before a conversation's id in the command that resumes it, or a hint for the user.
    pub(crate) resume: Result<&'static [&'static str], &'static str>,
}

impl Profile {
    /// The command that resumes the conversation `id`, or a hint for the user.
    pub(crate) fn resume_command(&self, id: &str) -> Result<Vec<String>, &'static str> {
        // An id comes from a file, and must not turn into an option.
        let id = id.trim_start_matches('-');
        Ok(self.resume?.iter().chain([&id]).map(|&word| word.to_owned()).collect())
    }
}
