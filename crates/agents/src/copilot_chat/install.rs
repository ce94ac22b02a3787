//! What Copilot Chat in VS Code gets: a server in each editor, and Copilot CLI's file of hooks.

use config_edit::{Piece, ServerFormat, Syntax};

use crate::copilot::folders::usual_home;
use crate::copilot::install::hooks;
use crate::editors::{self, Editor};
use crate::host::Host;
use crate::install::pieces::typed_server;
use crate::install::{Installation, Installer, Setup};

const NAME: &str = "VS Code";

pub(super) const INSTALLER: Installer =
    Installer { variables: &["XDG_CONFIG_HOME"], ..Installer::new(installations, wanted) };

fn installations(host: &Host) -> Vec<Installation> {
    let editors = editors::find(host).into_iter().filter(Editor::is_vs_code);
    let mut folders: Vec<_> = editors.map(|editor| editor.user).collect();
    if folders.is_empty() {
        folders.push(host.app_folders("XDG_CONFIG_HOME", ".config")[0].join("Code").join("User"));
    }
    folders.into_iter().map(|folder| Installation::new(NAME, folder)).collect()
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let format = ServerFormat::new(Syntax::Json, "servers");
    let server = typed_server("stdio", &setup.launch(&["mcp"]));
    let servers = (installations(host).into_iter())
        .map(|editor| Piece::server(&editor.folder.join("mcp.json"), format, server.clone()));
    servers.chain(hooks(&usual_home(host), setup)).collect()
}
