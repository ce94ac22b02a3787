//! Where Devin's history lies, for reading and for installing alike.

use camino::Utf8PathBuf;

use crate::host::Host;

/// The usual one comes first, and the others only if they exist.
pub fn stores(host: &Host) -> Vec<Utf8PathBuf> {
    if !host.devin_stores.is_empty() {
        return host.devin_stores.to_vec();
    }
    let folders = host.app_folders("XDG_DATA_HOME", ".local/share").into_iter();
    let mut stores = folders.flat_map(|folder| {
        ["sessions.db", "cli_sessions.db"].map(|name| folder.join("devin").join("cli").join(name))
    });
    let usual = stores.next();
    usual.into_iter().chain(stores.filter(|store| store.exists())).collect()
}

/// Whether Devin has run here. A store that the user keeps elsewhere does not show that.
pub fn has_history(host: &Host) -> bool {
    let stores = stores(&Host { devin_stores: &[], ..*host });
    stores.iter().filter_map(|store| store.parent()).any(|folder| folder.is_dir())
}
