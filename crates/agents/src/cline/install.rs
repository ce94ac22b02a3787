//! What Cline gets. Context from the hook at its start does not reach the model, so it gets a rule.

use config_edit::{Piece, Shell};

use super::folders::{VARIABLES, data, home, servers_file};
use crate::host::Host;
use crate::install::pieces::{MCP_SERVERS, RULE, server};
use crate::install::{Installation, Installer, NATIVE_SHELL, Setup};

const EVENTS: [&str; 3] = ["TaskStart", "PostToolUse", "TaskComplete"];

pub(super) const INSTALLER: Installer =
    Installer { is_tried: true, variables: VARIABLES, ..Installer::new(installations, wanted) };

fn installations(host: &Host) -> Vec<Installation> {
    let mut installation = Installation::new("Cline", home(host));
    installation.is_present |= data(host).is_dir();
    vec![installation]
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let home = home(host);
    let mut pieces =
        vec![Piece::server(&servers_file(host), MCP_SERVERS, server(&setup.launch(&["mcp"])))];
    // A hook is a file that is named after its event. With an extension, it can stand beside the
    // user's own, and Cline runs both.
    let line = NATIVE_SHELL.quiet_line(&setup.hook("cline"));
    let (extension, script) = match NATIVE_SHELL {
        Shell::PowerShell => ("ps1", line),
        _ => ("sh", format!("#!/bin/sh\n{line}")),
    };
    for event in EVENTS {
        let file = home.join("hooks").join(event).with_extension(extension);
        pieces.push(Piece::script(&file, &format!("hook {event}"), script.clone(), "#"));
    }
    pieces.push(Piece::file(&home.join("rules").join("eddy.md"), "rule", RULE.into(), None));
    pieces
}
