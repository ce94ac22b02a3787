//! What Qwen Code gets.

use camino::Utf8Path;
use config_edit::{Piece, Shell, Syntax};

use super::folders::{HOME_VARIABLE, RUNTIME_VARIABLE, home};
use crate::host::Host;
use crate::install::approvals::{hooks_switch, server_trust};
use crate::install::pieces::{
    HOOK_TIMEOUT_SECONDS, MCP_SERVERS, Trigger, command, grouped_hook, server,
};
use crate::install::{Approval, Installation, Installer, NATIVE_SHELL, Setup};

const NAME: &str = "Qwen Code";
const SETTINGS: &str = "settings.json";

/// `SessionStart` also fires after a compaction.
const TRIGGERS: [Trigger; 6] = [
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    // A command whose output is piped, as in `make | tail`, fails with exit code 0.
    ("PostToolUse", Some("run_shell_command")),
    ("PostToolUseFailure", Some("run_shell_command")),
    ("Stop", None),
    ("SessionEnd", None),
];

pub(super) const INSTALLER: Installer = Installer {
    is_tried: true,
    variables: &[HOME_VARIABLE, RUNTIME_VARIABLE],
    approvals,
    ..Installer::new(|host| vec![Installation::new(NAME, home(host))], wanted)
};

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let file = home(host).join(SETTINGS);
    let mut pieces = vec![Piece::server(&file, MCP_SERVERS, server(&setup.launch(&["mcp"])))];
    let mut fields = command(NATIVE_SHELL, &setup.hook("qwen"), HOOK_TIMEOUT_SECONDS);
    if NATIVE_SHELL == Shell::PowerShell {
        // Left to itself, it may choose `cmd`.
        fields.push(("shell".into(), "powershell".into()));
    }
    pieces.extend(TRIGGERS.map(|trigger| grouped_hook(&file, trigger, fields.clone())));
    pieces
}

fn approvals(host: &Host, _: Option<&Utf8Path>) -> Vec<Approval> {
    let file = home(host).join(SETTINGS);
    let hooks = hooks_switch(NAME, &file, Syntax::Json, "disableAllHooks", true);
    hooks.into_iter().chain(server_trust(NAME, &file)).collect()
}
