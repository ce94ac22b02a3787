//! What Gemini CLI gets.

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Piece, Syntax};

use super::folders::{HOME_VARIABLE, home};
use crate::host::Host;
use crate::install::approvals::{hooks_switch, server_trust, settings};
use crate::install::pieces::{
    HOOK_TIMEOUT_SECONDS, MCP_SERVERS, Trigger, command, grouped_hook, server,
};
use crate::install::{Approval, Installation, Installer, NATIVE_SHELL, Setup};

const NAME: &str = "Gemini CLI";
const SETTINGS: &str = "settings.json";

const TRIGGERS: [Trigger; 6] = [
    ("SessionStart", None),
    ("BeforeAgent", None),
    ("AfterTool", Some("run_shell_command")),
    // Without the matcher it would run before every request to the model.
    ("PreCompress", Some("manual")),
    ("AfterAgent", None),
    ("SessionEnd", None),
];

pub(super) const INSTALLER: Installer = Installer {
    is_tried: true,
    variables: &[HOME_VARIABLE],
    approvals,
    ..Installer::new(installations, wanted)
};

fn installations(host: &Host) -> Vec<Installation> {
    let is_antigravitys =
        |name: &str| name.starts_with("antigravity") || matches!(name, "config" | "GEMINI.md");
    vec![Installation::sharing(NAME, home(host), is_antigravitys)]
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let file = home(host).join(SETTINGS);
    let mut pieces = vec![Piece::server(&file, MCP_SERVERS, server(&setup.launch(&["mcp"])))];
    let milliseconds = HOOK_TIMEOUT_SECONDS * 1000;
    let mut fields = command(NATIVE_SHELL, &setup.hook("gemini"), milliseconds);
    // Without a name, the whole line is shown while the hook runs.
    fields.push(("name".into(), "eddy".into()));
    pieces.extend(TRIGGERS.map(|trigger| grouped_hook(&file, trigger, fields.clone())));
    pieces
}

fn approvals(host: &Host, current_dir: Option<&Utf8Path>) -> Vec<Approval> {
    let file = home(host).join(SETTINGS);
    let pending = [
        hooks_switch(NAME, &file, Syntax::Json, "hooksConfig.enabled", false),
        current_dir.and_then(|folder| folder_trust(host, folder)),
        server_trust(NAME, &file),
    ];
    pending.into_iter().flatten().collect()
}

fn folder_trust(host: &Host, folder: &Utf8Path) -> Option<Approval> {
    let path = host.folder_in("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    let path = path.unwrap_or_else(|| home(host).join("trustedFolders.json"));
    let settings = settings(&home(host).join(SETTINGS), Syntax::Json);
    let is_trusted = match (host.var)("GEMINI_CLI_TRUST_WORKSPACE").as_deref() {
        Some("true") => true,
        Some("false") => false,
        _ => settings["security"]["folderTrust"]["enabled"] == false || is_listed(&path, folder),
    };
    (!is_trusted).then(|| Approval {
        path,
        what: "trust in this folder",
        advice: format!(
            "{NAME} runs hooks and servers only in folders that you trust, and {folder} is not \
             one.\nStart `gemini` in your project, and trust the folder when it asks."
        ),
    })
}

/// Of the rules that cover a folder, the one with the longest path decides.
fn is_listed(rules_file: &Utf8Path, folder: &Utf8Path) -> bool {
    let real =
        |path: &Utf8Path| path.canonicalize_utf8().unwrap_or_else(|_| Utf8PathBuf::from(path));
    let (rules, folder) = (settings(rules_file, Syntax::Json), real(folder));
    let covering = rules.as_object().into_iter().flatten().filter(|(path, level)| {
        let top = Utf8Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
        top.is_some_and(|top| folder.starts_with(real(top)))
    });
    let deciding = covering.max_by_key(|(path, _)| path.len());
    deciding.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
