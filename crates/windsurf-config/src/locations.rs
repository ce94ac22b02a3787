//! Where each agent keeps its user and system files.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

/// An operating system.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Os {
    Linux,
    MacOs,
    Windows,
}

impl Os {
    /// The system that this code was built for.
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };
}

/// A product that ships Cascade. Each has a user folder of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    /// Windsurf, and Devin Desktop before 3.9.19.
    Stable,
    /// The Next channel.
    Next,
    /// The Insiders channel.
    Insiders,
    /// The JetBrains plugin.
    JetBrains,
}

impl Edition {
    /// The desktop editor's channels, from which Devin Local imports.
    pub const CHANNELS: [Self; 3] = [Self::Stable, Self::Next, Self::Insiders];
}

/// An agent that reads configuration.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    /// The older agent.
    Cascade(Edition),
    /// Devin Local, in Devin Desktop and the Devin CLI.
    Devin,
}

impl std::fmt::Display for Agent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Cascade(Edition::Stable) => "Cascade",
            Self::Cascade(Edition::Next) => "Cascade (Next)",
            Self::Cascade(Edition::Insiders) => "Cascade (Insiders)",
            Self::Cascade(Edition::JetBrains) => "Cascade (JetBrains)",
            Self::Devin => "Devin Local",
        })
    }
}

/// Whom a file applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Everyone on the machine.
    System,
    /// One user, in every workspace.
    User,
    /// One workspace.
    Workspace,
}

/// The folders of one user on one machine. Change a field where the environment moves it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Locations {
    /// The user's home folder.
    pub home: Utf8PathBuf,
    /// Devin Local's user folder: `~/.config/devin`, or `%APPDATA%\devin` on Windows.
    pub devin: Utf8PathBuf,
    /// The machine-wide folder under its new name, then under its old one.
    pub system: [Utf8PathBuf; 2],
    /// `policy.json`, newest place first. macOS and Windows keep policies outside files.
    pub policies: Vec<Utf8PathBuf>,
}

impl Locations {
    /// The default folders on `os`.
    pub fn new(os: Os, home: impl Into<Utf8PathBuf>) -> Self {
        let home = home.into();
        let settings = match os {
            Os::Linux | Os::MacOs => home.join(".config"),
            Os::Windows => home.join("AppData").join("Roaming"),
        };
        let system = match os {
            Os::Linux => ["/etc/devin", "/etc/windsurf"],
            Os::MacOs => {
                ["/Library/Application Support/Devin", "/Library/Application Support/Windsurf"]
            }
            Os::Windows => [r"C:\ProgramData\Devin", r"C:\ProgramData\Windsurf"],
        };
        let policies = match os {
            Os::Linux => {
                vec!["/etc/vscode/policy.json".into(), "/etc/windsurf/policies/policy.json".into()]
            }
            Os::MacOs | Os::Windows => Vec::new(),
        };
        Self { home, devin: settings.join("devin"), system: system.map(Into::into), policies }
    }

    /// The agents that have left their folders here.
    pub fn agents(&self) -> Vec<Agent> {
        let channels = Edition::CHANNELS.map(Agent::Cascade);
        let jetbrains = Agent::Cascade(Edition::JetBrains);
        let present = |agent: &Agent| {
            let folder = self.folder(*agent);
            if *agent != jetbrains {
                return folder.is_dir();
            }
            // Its folder is the parent of the channels' folders, so it proves nothing by itself.
            ["cascade", "hooks.json", "mcp_config.json"].iter().any(|n| folder.join(n).exists())
        };
        channels.into_iter().chain([jetbrains, Agent::Devin]).filter(present).collect()
    }

    /// The agent's user folder.
    pub fn folder(&self, agent: Agent) -> Utf8PathBuf {
        let codeium = self.home.join(".codeium");
        match agent {
            Agent::Cascade(Edition::Stable) => codeium.join("windsurf"),
            Agent::Cascade(Edition::Next) => codeium.join("windsurf-next"),
            Agent::Cascade(Edition::Insiders) => codeium.join("windsurf-insiders"),
            Agent::Cascade(Edition::JetBrains) => codeium,
            Agent::Devin => self.devin.clone(),
        }
    }

    /// The file with the user's MCP servers.
    pub fn mcp_config(&self, agent: Agent) -> Utf8PathBuf {
        self.folder(agent).join("mcp_config.json")
    }

    /// The file with the user's hooks. Devin Local's holds its other settings too.
    pub fn hooks(&self, agent: Agent) -> Utf8PathBuf {
        self.folder(agent).join(if agent == Agent::Devin { "config.json" } else { "hooks.json" })
    }

    /// The file with the user's always-on rules.
    pub fn global_rules(&self, agent: Agent) -> Utf8PathBuf {
        match agent {
            Agent::Cascade(_) => self.folder(agent).join("memories").join("global_rules.md"),
            Agent::Devin => self.devin.join("AGENTS.md"),
        }
    }

    /// The folder of the user's skills.
    pub fn skills(&self, agent: Agent) -> Utf8PathBuf {
        self.folder(agent).join("skills")
    }

    /// The folder of the user's workflows, which only Cascade has.
    pub fn workflows(&self, edition: Edition) -> Utf8PathBuf {
        self.folder(Agent::Cascade(edition)).join("global_workflows")
    }

    /// The folder in which a new rule reaches both agents and hides nobody's rules: Cascade
    /// prefers `.devin/rules`, but builds from before the rename know only `.windsurf/rules`.
    pub fn workspace_rules(&self, workspace: &Utf8Path) -> Utf8PathBuf {
        let [new, old] = [".devin", ".windsurf"].map(|name| workspace.join(name).join("rules"));
        let old_is_useless = !old.is_dir() && !self.devin_imports("windsurf", Some(workspace));
        if new.is_dir() || old_is_useless { new } else { old }
    }

    /// The folder in which one copy of a skill reaches both agents.
    pub fn workspace_skills(&self, workspace: &Utf8Path) -> Utf8PathBuf {
        workspace.join(".agents").join("skills")
    }
}
