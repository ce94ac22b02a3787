//! Where Qwen Code lives, for reading and for installing alike.

use camino::Utf8PathBuf;

use crate::host::Host;

pub const HOME_VARIABLE: &str = "QWEN_HOME";
pub const RUNTIME_VARIABLE: &str = "QWEN_RUNTIME_DIR";

/// The folder of its settings.
pub fn home(host: &Host) -> Utf8PathBuf {
    host.folder_in(HOME_VARIABLE).unwrap_or_else(|| host.in_home(".qwen"))
}

/// The folder of its history.
pub fn projects(host: &Host) -> Utf8PathBuf {
    host.folder_in(RUNTIME_VARIABLE).unwrap_or_else(|| home(host)).join("projects")
}
