//! What an install or uninstall tells the user.

use std::fmt;

use camino::Utf8PathBuf;
use config_edit::{Change, ChangeKind, Error};
use eddy_agent_logs::Approval;
use trajectory_format::Agent;

/// What was done, or in a dry run would be.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InstallReport {
    /// The names of the agents that an install for the user found.
    pub agents: Vec<String>,
    /// What was done about each piece.
    pub changes: Vec<Change>,
    /// What the user must still allow in those agents. A dry run lists none.
    pub approvals: Vec<Approval>,
    /// In a dry run, the edits as a unified diff without secrets.
    pub diff: Option<String>,
    /// What else the user should know.
    pub notices: Vec<Notice>,
}

/// Something that the user should know after an install, an uninstall or a checkup. It displays as
/// sentences.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A hook now makes an agent write unredacted transcripts.
    TranscriptsWritten {
        /// The agent's name for people.
        agent: &'static str,
        /// Where they go.
        folder: Utf8PathBuf,
    },
    /// The transcripts that only that hook asked for are archived and deleted.
    TranscriptsCleared {
        /// The agent's name for people.
        agent: &'static str,
    },
    /// That hook was removed, and some transcripts are left.
    TranscriptsStay {
        /// The agent's name for people.
        agent: &'static str,
        /// Where they are.
        folder: Utf8PathBuf,
    },
    /// The setup of the agents with these names has not been run against the real programs.
    Untried(Vec<String>),
    /// The agent with this name was asked for, and is not present.
    Absent(String),
    /// These agents are present, and eddy was not asked to set them up.
    NotSetUp(Vec<Agent>),
    /// Settings come from these variables, which the hooks and the server may not be given.
    SettingsInVariables {
        /// The names of the variables.
        names: Vec<String>,
        /// The file of settings, which they always read.
        file: Utf8PathBuf,
    },
    /// An agent cannot run `eddy` by its name.
    NotOnPath,
    /// Files changed that an agent reads when it starts.
    Restart,
    /// A workspace was set up, but the user's own agents are not.
    NoUserInstall,
    /// No piece was found.
    NothingToUninstall,
    /// The archive is left in this file.
    ArchiveStays(Utf8PathBuf),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TranscriptsWritten { agent, folder } => write!(
                f,
                "The transcript hook makes {agent} itself write unredacted transcripts to\n\
                 {folder}. Unless another hook asks for them too, eddy deletes\n\
                 each once it is archived. `eddy install --no-transcripts` leaves that hook out."
            ),
            Self::TranscriptsCleared { agent } => write!(
                f,
                "Uninstalling archives and deletes the transcripts that {agent} wrote only for eddy."
            ),
            Self::TranscriptsStay { agent, folder } => write!(
                f,
                "Unredacted transcripts of {agent} stay in {folder},\n\
                 because they may not be archived whole, or another hook may want them."
            ),
            Self::Untried(names) => write!(
                f,
                "Untried: the setup of {} follows documentation and reports,\n\
                 and has not been run against the real program.",
                names.join(", ")
            ),
            Self::Absent(name) => {
                write!(f, "{name} was not found. Start it once, then run `eddy install` again.")
            }
            Self::NotSetUp(agents) => {
                let names: Vec<_> = agents.iter().map(Agent::name).collect();
                write!(f, "More agents are present: `eddy install --agent {}`", names.join(","))
            }
            Self::SettingsInVariables { names, file } => write!(
                f,
                "Your agents may not see {} from this shell, and eddy would then run\n\
                 without those settings. Put them in {file} instead.",
                names.join(", ")
            ),
            Self::NotOnPath => f.write_str(
                "eddy is not on your PATH. Add it, so that the agent can run `eddy brief`.",
            ),
            Self::Restart => {
                f.write_str("Restart the agents to load this. `eddy doctor` checks it.")
            }
            Self::NoUserInstall => f.write_str(
                "Hooks and the MCP server belong to each user: `eddy install` sets up yours.",
            ),
            Self::NothingToUninstall => f.write_str("There is nothing to uninstall."),
            Self::ArchiveStays(archive) => write!(f, "The archive stays, in {archive}."),
        }
    }
}

/// Why a change is skipped and what to do about it, or why its piece may not work.
pub fn advice(change: &Change) -> Option<String> {
    let ChangeKind::Skip(error) = &change.kind else { return change.warning.clone() };
    let advice = match error {
        Error::OverLimit { .. } => ". Shorten the file, or use `eddy install --project DIR`",
        Error::Foreign => ". Rename or remove it to let eddy have the name",
        Error::Edited => ", so it is left alone. Delete it if you do not need your changes",
        Error::ChangedMeanwhile => ". Run the command again",
        _ => "",
    };
    Some(format!("{error}{advice}"))
}
