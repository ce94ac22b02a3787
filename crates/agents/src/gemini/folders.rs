//! Where Gemini CLI lives, for reading and for installing alike.

use camino::Utf8PathBuf;

use crate::host::Host;

/// It names the folder that holds `.gemini`.
pub const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";

pub fn home(host: &Host) -> Utf8PathBuf {
    host.folder_in(HOME_VARIABLE).unwrap_or_else(|| host.home.to_owned()).join(".gemini")
}
