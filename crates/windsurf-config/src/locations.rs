//! Where each agent keeps its user and system files.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

/// An operating system.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Os {
    /// Linux, and other systems that are neither of the two below.
    Linux,
    /// macOS.
    MacOs,
    /// Windows.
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

/// An edition of Cascade. Each has a user folder of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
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
    pub const CHANNELS: &[Self] = &[Self::Stable, Self::Next, Self::Insiders];
}

/// One of the vendor's agents, as the reader of a set of configuration files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Product {
    /// The older agent.
    Cascade(Edition),
    /// Devin Local, in Devin Desktop and the Devin CLI.
    Devin,
}

impl std::fmt::Display for Product {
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
#[non_exhaustive]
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

    /// The editions of Cascade that have left their folders here.
    pub fn editions(&self) -> Vec<Edition> {
        let folder = |edition| self.folder(Product::Cascade(edition));
        let mut present = Edition::CHANNELS.to_vec();
        present.retain(|&channel| folder(channel).is_dir());
        // The plugin's folder is the parent of the channels' folders, so it proves nothing by itself.
        let signs = ["cascade", "hooks.json", "mcp_config.json"];
        if signs.iter().any(|name| folder(Edition::JetBrains).join(name).exists()) {
            present.push(Edition::JetBrains);
        }
        present
    }

    /// The agents that have left their folders here.
    pub fn products(&self) -> Vec<Product> {
        let mut present: Vec<_> = self.editions().into_iter().map(Product::Cascade).collect();
        if self.devin.is_dir() {
            present.push(Product::Devin);
        }
        present
    }

    /// The agent's user folder.
    pub fn folder(&self, product: Product) -> Utf8PathBuf {
        let codeium = self.home.join(".codeium");
        match product {
            Product::Cascade(Edition::Stable) => codeium.join("windsurf"),
            Product::Cascade(Edition::Next) => codeium.join("windsurf-next"),
            Product::Cascade(Edition::Insiders) => codeium.join("windsurf-insiders"),
            Product::Cascade(Edition::JetBrains) => codeium,
            Product::Devin => self.devin.clone(),
        }
    }

    /// The file with the user's MCP servers.
    pub fn mcp_config(&self, product: Product) -> Utf8PathBuf {
        self.folder(product).join("mcp_config.json")
    }

    /// The file with the user's hooks. Devin Local's holds its other settings too.
    pub fn hooks(&self, product: Product) -> Utf8PathBuf {
        self.folder(product).join(if product == Product::Devin {
            "config.json"
        } else {
            "hooks.json"
        })
    }

    /// The file with the user's always-on rules.
    pub fn global_rules(&self, product: Product) -> Utf8PathBuf {
        match product {
            Product::Cascade(_) => self.folder(product).join("memories").join("global_rules.md"),
            Product::Devin => self.devin.join("AGENTS.md"),
        }
    }

    /// The folder of the user's skills.
    pub fn skills(&self, product: Product) -> Utf8PathBuf {
        self.folder(product).join("skills")
    }

    /// The folder of the user's workflows, which only Cascade has.
    pub fn workflows(&self, edition: Edition) -> Utf8PathBuf {
        self.folder(Product::Cascade(edition)).join("global_workflows")
    }

    /// A workspace's settings folder under its new name, then under its old one.
    pub fn workspace_folders(workspace: &Utf8Path) -> [Utf8PathBuf; 2] {
        [".devin", ".windsurf"].map(|name| workspace.join(name))
    }

    /// The folder in which a new rule reaches both agents and hides nobody's rules: Cascade
    /// prefers `.devin/rules`, but builds from before the rename know only `.windsurf/rules`.
    pub fn workspace_rules(&self, workspace: &Utf8Path) -> Utf8PathBuf {
        let [new, old] = Self::workspace_folders(workspace).map(|folder| folder.join("rules"));
        let old_is_useless = !old.is_dir() && !self.devin_imports("windsurf", Some(workspace));
        if new.is_dir() || old_is_useless { new } else { old }
    }

    /// The folder in which one copy of a skill reaches both agents.
    pub fn workspace_skills(&self, workspace: &Utf8Path) -> Utf8PathBuf {
        workspace.join(".agents").join("skills")
    }
}
