//! What Copilot CLI gets.

use camino::Utf8Path;
use config_edit::{Piece, Shell, Syntax};
use serde_json::json;

use super::folders::{HOME_VARIABLE, home};
use crate::editors::{self, Editor};
use crate::host::Host;
use crate::install::approvals::hooks_switch;
use crate::install::pieces::{HOOK_TIMEOUT_SECONDS, MCP_SERVERS, typed_server, versioned_hook};
use crate::install::{Approval, Installation, Installer, NATIVE_SHELL, Setup};

const NAME: &str = "Copilot CLI";
const EVENTS: [&str; 6] =
    ["sessionStart", "userPromptSubmitted", "postToolUse", "preCompact", "agentStop", "sessionEnd"];

pub(super) const INSTALLER: Installer = Installer {
    is_tried: true,
    variables: &[HOME_VARIABLE],
    approvals,
    ..Installer::new(installations, wanted)
};

fn installations(host: &Host) -> Vec<Installation> {
    let has_vs_code = editors::find(host).iter().any(Editor::is_vs_code);
    let is_vs_codes = |name: &str| has_vs_code && matches!(name, "hooks" | "ide");
    vec![Installation::sharing(NAME, home(host), is_vs_codes)]
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let mut server = typed_server("local", &setup.launch(&["mcp"]));
    // This says which tools the model is shown. Copilot still asks before it calls one.
    server.fields.push(("tools".into(), json!(["*"])));
    let server = Piece::server(&home(host).join("mcp-config.json"), MCP_SERVERS, server);
    [server].into_iter().chain(hooks(&home(host), setup)).collect()
}

/// eddy's hooks below a `.copilot` folder.
pub(crate) fn hooks(home: &Utf8Path, setup: &Setup) -> [Piece; EVENTS.len()] {
    let file = home.join("hooks").join("eddy.json");
    let key = if NATIVE_SHELL == Shell::PowerShell { "powershell" } else { "bash" };
    let fields = vec![
        ("type".into(), json!("command")),
        (key.into(), json!(NATIVE_SHELL.quiet_line(&setup.hook("copilot")))),
        ("timeoutSec".into(), json!(HOOK_TIMEOUT_SECONDS)),
    ];
    EVENTS.map(|event| versioned_hook(&file, event, fields.clone()))
}

fn approvals(host: &Host, _: Option<&Utf8Path>) -> Vec<Approval> {
    let file = home(host).join("settings.json");
    Vec::from_iter(hooks_switch(NAME, &file, Syntax::Json, "disableAllHooks", true))
}
