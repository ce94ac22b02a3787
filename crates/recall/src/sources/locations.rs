//! The places where agents keep history.

use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{READERS, Reader};
use trajectory_format::Agent;

use crate::merge::Fidelity;

/// Raise it when a Cascade or Devin reader learns more: surviving sources are then read again.
const READER_VERSION: u32 = 1;

/// Every agent that eddy reads.
pub fn all_agents() -> Vec<Agent> {
    let others = READERS.iter().map(|reader| reader.agent.clone());
    [Agent::CASCADE, Agent::DEVIN].into_iter().chain(others).collect()
}

/// What eddy needs to know of a machine to find its history.
pub struct Host<'a> {
    /// The user's home folder.
    pub home: &'a Utf8Path,
    /// Looks up an environment variable. Unset and empty are both `None`.
    pub var: &'a dyn Fn(&str) -> Option<String>,
    /// Folders that hold `cascade/`, in place of the known ones. Empty means the known ones.
    pub windsurf_roots: &'a [Utf8PathBuf],
    /// Devin stores, in place of the known ones. Empty means the known ones.
    pub devin_stores: &'a [Utf8PathBuf],
    /// The agents to read.
    pub agents: &'a [Agent],
}

/// A folder or database that may hold one agent's history.
#[derive(Clone, Debug)]
pub struct Location {
    pub(crate) agent: Agent,
    pub(crate) format: Format,
    pub(crate) path: Utf8PathBuf,
}

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Sealed,
    Memory,
    BrainPlan,
    Plan,
    Transcript,
    Spool,
    Devin,
    Log(&'static Reader),
}

impl Host<'_> {
    /// Every place to look, whether it exists or not. The hook's spool lies in `data_dir`.
    pub fn locations(&self, data_dir: &Utf8Path) -> Vec<Location> {
        let mut found = Vec::new();
        let mut add = |agent, format, path: Utf8PathBuf| {
            if self.agents.contains(&agent)
                && !found.iter().any(|known: &Location| known.path == path)
            {
                found.push(Location { agent, format, path });
            }
        };
        for root in self.windsurf_roots() {
            add(Agent::CASCADE, Format::Sealed, root.join("cascade"));
            add(Agent::CASCADE, Format::Memory, root.join("memories"));
            add(Agent::CASCADE, Format::BrainPlan, root.join("brain"));
        }
        for (folder, planner) in [(".windsurf", Agent::CASCADE), (".devin", Agent::DEVIN)] {
            add(Agent::CASCADE, Format::Transcript, self.home.join(folder).join("transcripts"));
            add(planner, Format::Plan, self.home.join(folder).join("plans"));
        }
        add(Agent::CASCADE, Format::Spool, data_dir.join("spool"));
        for store in self.devin_stores() {
            add(Agent::DEVIN, Format::Devin, store);
        }
        for reader in READERS {
            for root in reader.roots(self.home, self.var) {
                add(reader.agent.clone(), Format::Log(reader), root);
            }
        }
        found
    }

    /// The stable channel comes first.
    fn windsurf_roots(&self) -> Vec<Utf8PathBuf> {
        if !self.windsurf_roots.is_empty() {
            return self.windsurf_roots.to_vec();
        }
        let codeium = self.home.join(".codeium");
        let entries = codeium.read_dir_utf8().into_iter().flatten().flatten();
        let mut roots: Vec<_> =
            entries.map(|entry| entry.into_path()).chain([codeium.clone()]).collect();
        roots.retain(|root| {
            ["cascade", "memories", "brain"].iter().any(|folder| root.join(folder).is_dir())
        });
        roots.sort();
        roots.insert(0, codeium.join("windsurf"));
        roots
    }

    /// The usual one comes first, and the others only if they exist.
    fn devin_stores(&self) -> Vec<Utf8PathBuf> {
        if !self.devin_stores.is_empty() {
            return self.devin_stores.to_vec();
        }
        let moved = (self.var)(if cfg!(windows) { "APPDATA" } else { "XDG_DATA_HOME" });
        let usual = if cfg!(windows) { "AppData/Roaming" } else { ".local/share" };
        let in_home = [usual, "Library/Application Support"].map(|folder| self.home.join(folder));
        let folders = moved.map(Utf8PathBuf::from).into_iter().chain(in_home);
        let stores = folders.flat_map(|folder| {
            ["sessions.db", "cli_sessions.db"]
                .map(|name| folder.join("devin").join("cli").join(name))
        });
        stores
            .enumerate()
            .filter(|(place, store)| *place == 0 || store.exists())
            .map(|(_, store)| store)
            .collect()
    }
}

impl Location {
    /// The folder or database.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// Whether Cascade keeps sealed conversations here.
    pub fn holds_sealed_conversations(&self) -> bool {
        matches!(self.format, Format::Sealed)
    }
}

impl Format {
    pub fn holds(self) -> &'static str {
        match self {
            Self::Sealed | Self::Devin | Self::Log(_) => "conversations",
            Self::Memory => "memories",
            Self::BrainPlan | Self::Plan => "plans",
            Self::Transcript => "transcripts",
            Self::Spool => "spooled conversations",
        }
    }

    pub fn fidelity(self) -> Fidelity {
        match self {
            Self::Spool => Fidelity::Spool,
            Self::Transcript => Fidelity::Transcript,
            _ => Fidelity::Native,
        }
    }

    pub fn version(self) -> u32 {
        if let Self::Log(reader) = self { reader.version } else { READER_VERSION }
    }

    /// How many folder levels below its location a file may lie.
    pub fn depth(self) -> usize {
        match self {
            Self::BrainPlan => 1,
            Self::Log(reader) => reader.depth,
            _ => 0,
        }
    }

    /// Whether a file, by its `/`-separated path below the location, is of this format.
    pub fn claims(self, relative: &str) -> bool {
        // macOS leaves `._name` beside each file that it copies to another file system.
        let name = relative.rsplit('/').next().unwrap_or(relative);
        let ends = |ending: &str| {
            name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(ending))
        };
        !name.starts_with("._")
            && match self {
                Self::Sealed | Self::Memory => ends("pb"),
                Self::BrainPlan => name.eq_ignore_ascii_case("plan.md"),
                Self::Plan => ends("md"),
                Self::Transcript | Self::Spool => ends("jsonl"),
                Self::Devin => false,
                Self::Log(reader) => reader.is_log(relative),
            }
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.holds())
    }
}
