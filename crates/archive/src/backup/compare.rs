//! Checks an archive and its backup for damage, before anything is written.
//!
//! A page's checksum is tested whenever it is copied, and damage to either side makes the two
//! differ. So only the conversations whose stored bytes differ need unpacking.

use std::collections::{HashMap, HashSet};

use camino::Utf8Path;
use jiff::Timestamp;

use crate::db::{Db, Key, Salvage};
use crate::error::{Error, Result};

pub(super) struct Comparison {
    /// The conversations that have the same bytes in a sound backup, each with its key there.
    pub same: HashMap<Key, Key>,
    /// Whether the backup is undamaged, or does not exist yet.
    pub is_sound: bool,
}

/// Fails if `archive` is damaged.
pub(super) fn compare(archive: &Db, backup: &Utf8Path, now: Timestamp) -> Result<Comparison> {
    archive.check_structure()?;
    let exists = backup.metadata().is_ok_and(|file| file.len() > 0);
    let earlier = match exists.then(|| Salvage::open(backup, now)) {
        None | Some(Err(Error::Ruined(_))) => None,
        Some(earlier) => Some(earlier?).filter(|own| !own.is_broken).map(|own| own.db),
    };
    let mut same = HashMap::new();
    for key in archive.keys()? {
        // A failure to read either side shows again when that side is verified.
        match earlier.as_ref().map(|earlier| twin(archive, key, earlier)) {
            Some(Ok(Some(there))) => drop(same.insert(key, there)),
            _ => archive.verify_conversation(key)?,
        }
    }
    let is_sound = match earlier {
        Some(earlier) => verify_except(&earlier, &same.values().copied().collect()).is_ok(),
        None => !exists,
    };
    Ok(Comparison { same: if is_sound { same } else { HashMap::new() }, is_sound })
}

/// The key under which `other` has the same stored bytes.
pub(super) fn twin(archive: &Db, key: Key, other: &Db) -> Result<Option<Key>> {
    let head = archive.head(key)?.unwrap_or_default();
    let Some(&there) = other.keys_of(&head)?.first() else { return Ok(None) };
    Ok((other.digest(there)? == archive.digest(key)?).then_some(there))
}

fn verify_except(backup: &Db, sound: &HashSet<Key>) -> Result<()> {
    let mut others = backup.keys()?.into_iter().filter(|key| !sound.contains(key));
    others.try_for_each(|key| backup.verify_conversation(key))
}
