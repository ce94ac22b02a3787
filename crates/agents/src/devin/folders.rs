//! Where Devin's history lies, for reading and for installing alike.

use camino::Utf8PathBuf;

use crate::host::Host;

/// The folders of the stable channel and of Next.
const CHANNELS: [&str; 2] = ["cli", "cli-next"];
/// In a channel's folder: the database, its old name, and the file store.
const STORES: [&str; 3] = ["sessions.db", "cli_sessions.db", "sessions"];

/// Databases and file stores. The usual one comes first, and the others only if they exist.
pub fn stores(host: &Host) -> Vec<Utf8PathBuf> {
    if !host.devin_stores.is_empty() {
        return host.devin_stores.to_vec();
    }
    let mut folders = channels(host);
    let usual = folders[0].join(STORES[0]);
    if let Some(moved) = host.folder_in("DEVIN_SESSIONS_DIR") {
        folders.extend(CHANNELS.map(|channel| moved.join(channel)));
        folders.push(moved);
    }
    folders.retain(|folder| folder.is_dir());
    let known = folders.iter().flat_map(|folder| STORES.map(|name| folder.join(name)));
    let named = host.folder_in("CHISEL_SESSION_DB").filter(|file| file.is_file());
    let others: Vec<_> = known.filter(|it| *it != usual && it.exists()).chain(named).collect();
    [vec![usual], others].concat()
}

/// Whether Devin has run here. A store that the user keeps elsewhere does not show that.
pub fn has_history(host: &Host) -> bool {
    channels(host).iter().any(|folder| folder.is_dir())
}

fn channels(host: &Host) -> Vec<Utf8PathBuf> {
    let folders = host.app_folders("XDG_DATA_HOME", ".local/share").into_iter();
    folders.flat_map(|folder| CHANNELS.map(|channel| folder.join("devin").join(channel))).collect()
}
