//! What Claude Code gets.

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Piece, Shell, Syntax};

use crate::host::Host;
use crate::install::approvals::{hooks_switch, settings};
use crate::install::pieces::{
    HOOK_TIMEOUT_SECONDS, MCP_SERVERS, Trigger, command, grouped_hook, typed_server,
};
use crate::install::{Approval, BASH, Installation, Installer, Setup};

const NAME: &str = "Claude Code";
pub(super) const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const SETTINGS: &str = "settings.json";
const ALL_TOOLS: &str = "mcp__eddy";

/// `SessionStart` also fires after a compaction.
const TRIGGERS: [Trigger; 6] = [
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    // A command whose output is piped, as in `make | tail`, fails with exit code 0.
    ("PostToolUse", Some("Bash|PowerShell")),
    ("PostToolUseFailure", Some("Bash|PowerShell")),
    ("Stop", None),
    ("SessionEnd", None),
];

pub(super) const INSTALLER: Installer = Installer {
    is_tried: true,
    variables: &[FOLDER_VARIABLE],
    // On Windows it finds Git's `bash` by itself, which need not be on the `PATH`.
    shell: if cfg!(windows) { None } else { Some(Shell::Posix) },
    approvals,
    ..Installer::new(installations, wanted)
};

fn folder(host: &Host) -> Utf8PathBuf {
    host.folder_in(FOLDER_VARIABLE).unwrap_or_else(|| host.in_home(".claude"))
}

/// The file with the user's servers. An older name still wins where it has content.
fn state_file(host: &Host) -> Utf8PathBuf {
    let older = folder(host).join(".config.json");
    if older.metadata().is_ok_and(|file| file.len() > 0) {
        return older;
    }
    host.folder_in(FOLDER_VARIABLE).unwrap_or_else(|| host.home.to_owned()).join(".claude.json")
}

fn installations(host: &Host) -> Vec<Installation> {
    let mut installation = Installation::new(NAME, folder(host));
    installation.is_present |= state_file(host).is_file();
    vec![installation]
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let server = typed_server("stdio", &setup.launch(&["mcp"]));
    let mut pieces = vec![Piece::server(&state_file(host), MCP_SERVERS, server)];
    let file = folder(host).join(SETTINGS);
    let fields = command(BASH, &setup.hook("claude"), HOOK_TIMEOUT_SECONDS);
    pieces.extend(TRIGGERS.map(|trigger| grouped_hook(&file, trigger, fields.clone())));
    pieces
}

fn approvals(host: &Host, _: Option<&Utf8Path>) -> Vec<Approval> {
    let file = folder(host).join(SETTINGS);
    let hooks = hooks_switch(NAME, &file, Syntax::Json, "disableAllHooks", true);
    hooks.into_iter().chain(tool_permission(&file)).collect()
}

/// A rule for any of the tools shows that the user has decided, whichever way.
fn tool_permission(file: &Utf8Path) -> Option<Approval> {
    let permissions = &settings(file, Syntax::Json)["permissions"];
    let lists = ["allow", "ask", "deny"].into_iter().filter_map(|key| permissions[key].as_array());
    let mut rules = lists.flatten().filter_map(|rule| rule.as_str()?.strip_prefix(ALL_TOOLS));
    let is_decided = permissions["defaultMode"] == "bypassPermissions"
        || rules.any(|tool| tool.is_empty() || tool.starts_with("__"));
    (!is_decided).then(|| Approval {
        path: file.to_owned(),
        what: "permission for the tools",
        advice: format!(
            "{NAME} may ask before it calls eddy's tools, and cannot ask in a headless run.\n\
             To allow them for good, add `{ALL_TOOLS}` under `/permissions`."
        ),
    })
}
