//! What Codex gets.

use camino::Utf8Path;
use config_edit::{Piece, ServerFormat, Syntax};

use super::folders::{HOME_VARIABLE, home};
use super::trust::{self, SESSION_END_TIMEOUT_SECONDS};
use crate::host::Host;
use crate::install::approvals::hooks_switch;
use crate::install::pieces::{HOOK_TIMEOUT_SECONDS, Trigger, command, grouped_hook, server};
use crate::install::{Approval, Installation, Installer, NATIVE_SHELL, Setup};

const NAME: &str = "Codex";
const CONFIG: &str = "config.toml";
const HOOKS: &str = "hooks.json";

/// `SessionStart` also fires after a compaction. No event is kept for failed commands.
const TRIGGERS: [Trigger; 5] = [
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    ("PostToolUse", Some("Bash")),
    ("Stop", None),
    ("SessionEnd", None),
];

pub(super) const INSTALLER: Installer = Installer {
    is_tried: true,
    variables: &[HOME_VARIABLE],
    approvals,
    ..Installer::new(|host| vec![Installation::new(NAME, home(host))], wanted)
};

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let (home, format) = (home(host), ServerFormat::new(Syntax::Toml, "mcp_servers"));
    let mut pieces =
        vec![Piece::server(&home.join(CONFIG), format, server(&setup.launch(&["mcp"])))];
    for trigger in TRIGGERS {
        let timeout = match trigger.0 {
            "SessionEnd" => SESSION_END_TIMEOUT_SECONDS,
            _ => HOOK_TIMEOUT_SECONDS,
        };
        let fields = command(NATIVE_SHELL, &setup.hook("codex"), timeout);
        pieces.push(grouped_hook(&home.join(HOOKS), trigger, fields));
    }
    pieces
}

fn approvals(host: &Host, _: Option<&Utf8Path>) -> Vec<Approval> {
    let config = home(host).join(CONFIG);
    let mut pending =
        Vec::from_iter(hooks_switch(NAME, &config, Syntax::Toml, "features.hooks", false));
    let held_back = trust::held_back(&home(host).join(HOOKS), &config);
    if !held_back.is_empty() {
        let advice = format!(
            "{NAME} skips a hook until you trust it, and again after it changes: {}.\n\
             Start `codex`, and trust eddy's hooks when it asks, or under `/hooks`.",
            held_back.join(", ")
        );
        pending.push(Approval { path: config, what: "trust in the hooks", advice });
    }
    pending
}
