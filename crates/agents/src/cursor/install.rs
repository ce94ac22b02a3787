//! What Cursor gets, in the editor and in its CLI.

use config_edit::Piece;

use crate::host::Host;
use crate::install::pieces::{
    HOOK_TIMEOUT_SECONDS, MCP_SERVERS, Trigger, command, server, versioned_hook,
};
use crate::install::{Installation, Installer, NATIVE_SHELL, Setup};

pub(super) const CLI_VARIABLE: &str = "CURSOR_CONFIG_DIR";

const TRIGGERS: [Trigger; 7] = [
    ("sessionStart", None),
    ("beforeSubmitPrompt", None),
    ("postToolUse", Some("Shell")),
    ("postToolUseFailure", Some("Shell")),
    ("preCompact", None),
    ("stop", None),
    ("sessionEnd", None),
];

pub(super) const INSTALLER: Installer =
    Installer { variables: &[CLI_VARIABLE], ..Installer::new(installations, wanted) };

/// Only the CLI is reported to follow the variable, so the usual folder still counts beside it.
fn installations(host: &Host) -> Vec<Installation> {
    let folders = [host.in_home(".cursor")].into_iter().chain(host.folder_in(CLI_VARIABLE));
    folders.map(|folder| Installation::new("Cursor", folder)).collect()
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for Installation { folder, .. } in installations(host).iter().filter(|one| one.is_present) {
        let server = server(&setup.launch(&["mcp"]));
        pieces.push(Piece::server(&folder.join("mcp.json"), MCP_SERVERS, server));
        for (event, matcher) in TRIGGERS {
            let mut fields = command(NATIVE_SHELL, &setup.hook("cursor"), HOOK_TIMEOUT_SECONDS);
            if let Some(matcher) = matcher {
                fields.push(("matcher".into(), matcher.into()));
            }
            pieces.push(versioned_hook(&folder.join("hooks.json"), event, fields));
        }
    }
    pieces
}
