//! Merges another archive into one of this machine's.

use std::collections::HashSet;

use camino::Utf8Path;
use serde::Serialize;

use super::compare::twin;
use crate::archive::{ARCHIVE_FILE, Archive, Lock};
use crate::db::{Absorbed, Incoming, Key, Origin, Salvage, Tombstones, Writer};
use crate::draft::Pager;
use crate::error::{Error, Result};
use crate::forget::Forgetting;
use crate::settings::Settings;

/// What became of the conversations and notes in a backup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Restored {
    /// How many were new here.
    pub added: usize,
    /// How many added to one that was here.
    pub updated: usize,
    /// How many were here already.
    pub unchanged: usize,
    /// How many were left out because their project is excluded.
    pub excluded: usize,
    /// How many were left out because they were forgotten here.
    pub forgotten: usize,
    /// How many are known to be in the backup, but cannot be read.
    pub unreadable: usize,
    /// How many notes were new here.
    pub notes: usize,
    /// Whether the backup's archive is damaged.
    pub damaged: bool,
}

impl Archive {
    /// Merges the archive in `folder`, or as much of it as can be read, into this one. The folder
    /// is only read.
    ///
    /// What the backup records as forgotten is kept out, unless that was undone here. What is
    /// archived here already stays, and is returned as a plan for [`forget`](Self::forget).
    pub fn restore(&self, _: &Lock, folder: &Utf8Path) -> Result<(Restored, Forgetting)> {
        let path = if folder.is_file() { folder.to_owned() } else { folder.join(ARCHIVE_FILE) };
        if !path.is_file() {
            return Err(Error::NoBackup(folder.to_owned()));
        }
        if path.canonicalize_utf8().ok() == self.db.path().canonicalize_utf8().ok() {
            return Err(Error::InDataFolder(folder.to_owned()));
        }
        let source = Salvage::open(&path, self.now())?;
        let tombstones = self.db.not_lifted(source.tombstones())?;
        // The ids of one conversation stay together, so they are told apart by their shown id.
        let mut all: Tombstones = tombstones.iter().cloned().collect();
        let removing: HashSet<_> = self.db.condemned(&mut all)?.into_values().collect();
        let notes: Tombstones = self
            .db
            .notes()?
            .iter()
            .map(|stored| crate::db::Tombstone::of_note(stored.note.at))
            .collect();
        let (disputed, harmless): (Vec<_>, Vec<_>) = tombstones
            .into_iter()
            .partition(|stone| removing.contains(&stone.shown_id) || notes.has(&stone.target));

        let mut writer = self.writer()?;
        writer.forget(&harmless)?;
        let restored = merge(&source, &mut writer, &self.settings)?;
        writer.commit()?;
        Ok((restored, self.plan(disputed, &[])?))
    }
}

/// Merges all that can be read of `source`, under the exclusions and patterns of `settings`.
pub(super) fn merge(
    source: &Salvage,
    writer: &mut Writer<'_>,
    settings: &Settings,
) -> Result<Restored> {
    let mut tally = Restored::default();
    for key in source.keys() {
        let counter = match merge_one(source, key, writer, settings)? {
            Merged::Unreadable => &mut tally.unreadable,
            Merged::Excluded => &mut tally.excluded,
            Merged::Absorbed(Absorbed::Forgotten) => &mut tally.forgotten,
            Merged::Absorbed(Absorbed::Added(_)) => &mut tally.added,
            Merged::Absorbed(Absorbed::Changed(_)) => &mut tally.updated,
            Merged::Absorbed(Absorbed::Unchanged(_)) => &mut tally.unchanged,
        };
        *counter += 1;
        writer.commit_if_full()?;
    }
    for stored in
        source.notes().into_iter().filter(|stored| !settings.exclusions.covers(&stored.project))
    {
        let recorded = Vec::from_iter(source.db.folder_of_note(&stored));
        tally.notes += usize::from(writer.add_note(
            &stored.project,
            &settings.redactor.scrub(stored.note),
            &recorded,
        )?);
    }
    Ok(Restored { damaged: source.is_broken || tally.unreadable > 0, ..tally })
}

enum Merged {
    Unreadable,
    Excluded,
    Absorbed(Absorbed),
}

fn merge_one(
    source: &Salvage,
    key: Key,
    writer: &mut Writer<'_>,
    settings: &Settings,
) -> Result<Merged> {
    // Comparing the stored bytes spares most conversations the unpacking.
    if let Ok(Some(held)) = twin(&source.db, key, writer.db) {
        return Ok(Merged::Absorbed(Absorbed::Unchanged(held)));
    }
    let (_snapshot, pager) = (source.db.snapshot()?, writer.db.pager(Pager::ROOM));
    let Some(copies) = source.copies(key, &pager) else { return Ok(Merged::Unreadable) };
    // Format 1 has neither table, and a damaged archive may have lost them.
    let folders = source.db.folders_of(key).unwrap_or_default();
    let mut visits = writer.visits_of(&copies, &pager);
    visits.extend(source.db.visits(key).unwrap_or_default().lines().map(str::to_owned));
    for draft in copies.values().map(|copy| &copy.draft) {
        let (steps, disk) = (pager.each(&draft.steps), &mut writer.encoder.disk);
        let rejected = settings.exclusions.rejects(&draft.head, steps, &visits, "", disk);
        if rejected.map_err(Error::at(&settings.data_dir))? {
            return Ok(Merged::Excluded);
        }
    }
    let origin = Origin::Archive { folders, leads: false };
    let incoming = Incoming::new(pager, copies, visits, origin, &settings.redactor);
    Ok(Merged::Absorbed(writer.merge(incoming, None)?))
}
