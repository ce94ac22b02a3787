//! What OpenCode gets. It has no hooks, so a plug-in passes its events on.

use camino::Utf8PathBuf;
use config_edit::{Piece, ServerEntry, ServerFormat, Syntax};
use serde_json::json;

use crate::host::Host;
use crate::install::pieces::HOOK_TIMEOUT_SECONDS;
use crate::install::{Installation, Installer, OWNER, Setup};

const PLUGIN: &str = include_str!("plugin.js");
/// How the line of the plug-in starts that says how to run eddy.
const LAUNCH_LINE: &str = "const launch = ";
/// OpenCode merges those of them that exist.
const CONFIG_FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub(super) const INSTALLER: Installer = Installer {
    is_tried: true,
    variables: &["XDG_CONFIG_HOME", "XDG_DATA_HOME"],
    shell: None,
    leftovers: |host, setup| CONFIG_FILES.map(|name| server(host, setup, name)).into(),
    ..Installer::new(|host| vec![Installation::new("OpenCode", folder(host))], wanted)
};

/// It follows XDG on every system.
fn folder(host: &Host) -> Utf8PathBuf {
    host.folder_in("XDG_CONFIG_HOME").unwrap_or_else(|| host.in_home(".config")).join("opencode")
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let existing = CONFIG_FILES.into_iter().find(|name| folder(host).join(name).exists());
    vec![server(host, setup, existing.unwrap_or(CONFIG_FILES[0])), plugin(host, setup)]
}

fn server(host: &Host, setup: &Setup, file_name: &str) -> Piece {
    let mut fields =
        vec![("type".into(), json!("local")), ("command".into(), json!([setup.program, "mcp"]))];
    if !setup.variables.is_empty() {
        fields.push(("environment".into(), json!(setup.variables)));
    }
    let format = ServerFormat::new(Syntax::Json, "mcp");
    Piece::server(&folder(host).join(file_name), format, ServerEntry::new(OWNER, fields))
}

fn plugin(host: &Host, setup: &Setup) -> Piece {
    let hook = setup.hook("opencode");
    let timeout = HOOK_TIMEOUT_SECONDS * 1000;
    let launch =
        json!({"program": hook.program, "args": hook.args, "env": hook.env, "timeout": timeout});
    let own_line = format!("{LAUNCH_LINE}{launch};");
    let lines = PLUGIN.lines().map(|it| if it.starts_with(LAUNCH_LINE) { &own_line } else { it });
    let file = folder(host).join("plugins").join("eddy.js");
    Piece::script(&file, "plug-in", Vec::from_iter(lines).join("\n"), "//")
}
