//! Where Codex lives, for reading and for installing alike.

use camino::Utf8PathBuf;

use crate::host::Host;

pub const HOME_VARIABLE: &str = "CODEX_HOME";

pub fn home(host: &Host) -> Utf8PathBuf {
    host.folder_in(HOME_VARIABLE).unwrap_or_else(|| host.in_home(".codex"))
}
