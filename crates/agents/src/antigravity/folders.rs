//! Where Antigravity lives, for reading and for installing alike.

use camino::Utf8PathBuf;

use crate::host::Host;

/// Only its ACP server follows this.
pub const HOME_VARIABLE: &str = "GEMINI_HOME";

pub fn home(host: &Host) -> Utf8PathBuf {
    host.in_home(".gemini")
}

/// The data folder of each of its programs that has run.
pub fn roots(host: &Host) -> Vec<Utf8PathBuf> {
    let homes = [home(host)].into_iter().chain(host.folder_in(HOME_VARIABLE));
    let entries = homes.flat_map(|home| eddy_files::entries(&home));
    let roots = entries.filter(|entry| {
        let name = entry.file_name();
        name.starts_with("antigravity") && !name.contains("browser")
    });
    let mut roots = Vec::from_iter(roots.map(|entry| entry.into_path()));
    roots.sort();
    roots
}
