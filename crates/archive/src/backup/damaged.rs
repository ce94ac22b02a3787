//! The damaged archives that a backup has set aside, each in a folder `damaged-N`.
//!
//! One may hold the last trace of a conversation, so it is never deleted.

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use crate::archive::ARCHIVE_FILE;
use crate::db::{self, Salvage, Tombstone, Writer};
use crate::error::Result;

const PREFIX: &str = "damaged-";

/// A folder for the next one.
pub(super) fn free_place(backup: &Utf8Path) -> Utf8PathBuf {
    let mut places = (1..).map(|number| backup.join(format!("{PREFIX}{number}")));
    places.find(|place| !place.exists()).unwrap_or_default()
}

/// Removes what was forgotten from each. Returns the folders of those where that is impossible.
pub(super) fn forget(
    backup: &Utf8Path,
    tombstones: &[Tombstone],
    home: &Utf8Path,
    now: Timestamp,
) -> Vec<Utf8PathBuf> {
    if tombstones.is_empty() {
        return Vec::new();
    }
    let is_numbered =
        |name: &str| name.strip_prefix(PREFIX).is_some_and(|number| number.parse::<u32>().is_ok());
    let mut beyond_reach = Vec::new();
    for folder in eddy_files::entries(backup).filter(|entry| is_numbered(entry.file_name())) {
        let file = folder.path().join(ARCHIVE_FILE);
        if file.is_file() && !matches!(forget_in(&file, tombstones, home, now), Ok(true)) {
            beyond_reach.push(folder.into_path());
        }
    }
    beyond_reach.sort();
    beyond_reach
}

/// Writing to a file whose structure is broken, or migrating one, could destroy what else it
/// holds. Such a file is left alone, and gives `false`.
fn forget_in(
    file: &Utf8Path,
    tombstones: &[Tombstone],
    home: &Utf8Path,
    now: Timestamp,
) -> Result<bool> {
    if Salvage::open(file, now)?.is_broken {
        return Ok(false);
    }
    let Some(db) = db::open_existing(file, db::BUSY_TIMEOUT)? else { return Ok(false) };
    let mut writer = Writer::new(&db, home, now)?;
    writer.forget(tombstones)?;
    writer.commit()?;
    if db.state()?.wipe_pending {
        db.wipe()?;
    }
    Ok(true)
}
