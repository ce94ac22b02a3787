//! Where Copilot CLI lives, for reading and for installing alike.

use camino::Utf8PathBuf;

use crate::host::Host;

pub const HOME_VARIABLE: &str = "COPILOT_HOME";

pub fn home(host: &Host) -> Utf8PathBuf {
    host.folder_in(HOME_VARIABLE).unwrap_or_else(|| usual_home(host))
}

/// VS Code reads the hooks here too, wherever the variable points.
pub fn usual_home(host: &Host) -> Utf8PathBuf {
    host.in_home(".copilot")
}
