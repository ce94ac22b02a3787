//! What only the user may allow. eddy reads the agent's settings for it, and never changes them.

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Syntax, read_value};
use serde_json::Value;

use super::pieces::OWNER;

/// Something that an agent holds back until the user allows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Approval {
    /// The file in which the agent keeps the user's answer.
    pub path: Utf8PathBuf,
    /// What is held back, in a few words.
    pub what: &'static str,
    /// What happens meanwhile, and what the user can do, in a line each.
    pub advice: String,
}

/// The settings in a file, or none if it is broken: the piece that belongs there reports that.
pub(crate) fn settings(path: &Utf8Path, syntax: Syntax) -> Value {
    read_value(path, syntax).unwrap_or_default()
}

/// The approval that is pending while the setting at the dotted `key` of a file is `off`.
pub(crate) fn hooks_switch(
    agent: &str,
    path: &Utf8Path,
    syntax: Syntax,
    key: &str,
    off: bool,
) -> Option<Approval> {
    let settings = settings(path, syntax);
    let value = key.split('.').fold(&settings, |value, name| &value[name]);
    (*value == off).then(|| Approval {
        path: path.to_owned(),
        what: "hooks switched off",
        advice: format!("{agent} runs no hooks while `{key}` is {off}. Remove that setting."),
    })
}

/// The approval of the server's tools in the `settings.json` of Gemini CLI or of Qwen Code.
pub(crate) fn server_trust(agent: &str, path: &Utf8Path) -> Option<Approval> {
    let is_trusted = settings(path, Syntax::Json)["mcpServers"][OWNER]["trust"] == true;
    (!is_trusted).then(|| Approval {
        path: path.to_owned(),
        what: "permission for the tools",
        advice: format!(
            "{agent} asks before it calls eddy's tools, and cannot ask in a headless run.\n\
             To allow them for good, add `\"trust\": true` to `mcpServers.{OWNER}`."
        ),
    })
}
