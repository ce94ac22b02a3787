//! Where Cline lives, for reading and for installing alike.

use camino::Utf8PathBuf;

use crate::host::Host;

const HOME_VARIABLE: &str = "CLINE_DIR";
const DATA_VARIABLE: &str = "CLINE_DATA_DIR";
const SESSIONS_VARIABLE: &str = "CLINE_SESSION_DATA_DIR";
const SERVERS_VARIABLE: &str = "CLINE_MCP_SETTINGS_PATH";
pub const VARIABLES: &[&str] = &[HOME_VARIABLE, DATA_VARIABLE, SESSIONS_VARIABLE, SERVERS_VARIABLE];

pub fn home(host: &Host) -> Utf8PathBuf {
    host.folder_in(HOME_VARIABLE).unwrap_or_else(|| host.in_home(".cline"))
}

pub fn data(host: &Host) -> Utf8PathBuf {
    host.folder_in(DATA_VARIABLE).unwrap_or_else(|| home(host).join("data"))
}

pub fn sessions(host: &Host) -> Utf8PathBuf {
    host.folder_in(SESSIONS_VARIABLE).unwrap_or_else(|| data(host).join("sessions"))
}

pub fn servers_file(host: &Host) -> Utf8PathBuf {
    let usual = || data(host).join("settings").join("cline_mcp_settings.json");
    host.folder_in(SERVERS_VARIABLE).unwrap_or_else(usual)
}
