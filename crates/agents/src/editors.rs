//! The editors that are built on VS Code, in whose user folders agents keep history.

use camino::{Utf8Path, Utf8PathBuf};

use crate::host::Host;

const STORAGE: &str = "globalStorage";
/// How the folder of each editor starts, in lower case. Channels add to it, as in `Code - Insiders`.
const EDITORS: [&str; 14] = [
    "antigravity",
    "code",
    "cursor",
    "devin",
    "kiro",
    "openvscode",
    "pearai",
    "positron",
    "qoder",
    "trae",
    "void",
    "vscode",
    "vscodium",
    "windsurf",
];

/// An editor that has run on this machine, or its server for remote work.
#[derive(Debug)]
pub struct Editor {
    /// The name of its folder in lower case, such as `windsurf - next` or `vscode-server`.
    pub name: String,
    /// The folder that holds `globalStorage` and `workspaceStorage`.
    pub user: Utf8PathBuf,
}

impl Editor {
    /// Whether it has VS Code's own chat. The other editors replace that.
    pub fn is_vs_code(&self) -> bool {
        let starts = ["code", "openvscode", "positron", "vscode", "vscodium"];
        starts.iter().any(|start| self.name.starts_with(start))
    }

    /// Where an extension keeps what belongs to no workspace.
    pub fn storage(&self, extension: &str) -> Utf8PathBuf {
        self.user.join(STORAGE).join(extension)
    }
}

/// The extension in whose [storage](Editor::storage) a file lies.
pub fn extension_of(path: &Utf8Path) -> Option<&str> {
    path.iter().skip_while(|name| *name != STORAGE).nth(1)
}

/// The editors that are there. Listing their parent folders costs less than asking for each.
pub fn find(host: &Host) -> Vec<Editor> {
    let mut folders = host.app_folders("XDG_CONFIG_HOME", ".config");
    folders.dedup();
    let desktop = folders.iter().flat_map(|folder| eddy_files::entries(folder)).map(|entry| {
        Editor { name: entry.file_name().to_lowercase(), user: entry.path().join("User") }
    });
    let servers = eddy_files::entries(host.home).filter_map(|entry| {
        let name = entry.file_name().strip_prefix('.').filter(|name| name.contains("-server"))?;
        Some(Editor { name: name.to_lowercase(), user: entry.path().join("data").join("User") })
    });
    let browser = Editor {
        name: "code-server".to_owned(),
        user: host.in_home(".local/share/code-server/User"),
    };
    let mut editors: Vec<_> = (desktop.chain(servers).chain([browser]))
        .filter(|editor| EDITORS.iter().any(|start| editor.name.starts_with(start)))
        .filter(|editor| editor.user.is_dir())
        .collect();
    editors.sort_by(|a, b| a.user.cmp(&b.user));
    editors
}
