//! What Antigravity gets. Its editor and its CLI share one folder of configuration.

use config_edit::{Piece, Shell};

use super::folders::{HOME_VARIABLE, home, roots};
use crate::host::Host;
use crate::install::pieces::{
    HOOK_TIMEOUT_SECONDS, MCP_SERVERS, RULE, command, listed_hook, server,
};
use crate::install::{Installation, Installer, OWNER, Setup};

const EVENTS: [&str; 2] = ["PreInvocation", "Stop"];

/// On Windows it is reported to mangle the quotes in a hook line, so there it gets a rule instead.
const SHELL: Option<Shell> = if cfg!(windows) { None } else { Some(Shell::Posix) };

pub(super) const INSTALLER: Installer = Installer {
    variables: &[HOME_VARIABLE],
    shell: SHELL,
    ..Installer::new(installations, wanted)
};

fn installations(host: &Host) -> Vec<Installation> {
    let mut installation = Installation::new("Antigravity", home(host).join("config"));
    installation.is_present |= !roots(host).is_empty();
    vec![installation]
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let (folder, server) = (home(host).join("config"), server(&setup.launch(&["mcp"])));
    let mut pieces = vec![Piece::server(&folder.join("mcp_config.json"), MCP_SERVERS, server)];
    match SHELL {
        Some(shell) => pieces.extend(EVENTS.map(|event| {
            let fields = command(shell, &setup.hook("antigravity"), HOOK_TIMEOUT_SECONDS);
            Piece::hook(&folder.join("hooks.json"), listed_hook(OWNER, event, fields))
        })),
        None => pieces.push(Piece::block(&home(host).join("GEMINI.md"), RULE, None)),
    }
    pieces
}
