//! Merges another archive into one of this machine's.

use camino::{Utf8Path, Utf8PathBuf};
use eddy_redact::Redactor;
use serde::Serialize;

use super::backup::Workbench;
use super::salvage::Salvage;
use super::{Error, Forgetting, Result};
use crate::admit::Record;
use crate::archive::{Absorbed, Archive, Arrival, Copies, Packer};
use crate::{ARCHIVE_FILE, Exclusions, Key, Memory};

/// A write is committed past this many compressed bytes.
const BATCH_BYTES: usize = 16 << 20;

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

impl Memory {
    /// Merges the archive in `folder`, or as much of it as can be read, into this one, and catches
    /// up. The folder is only read.
    ///
    /// What the backup records as forgotten is kept out, unless that was undone here. What is
    /// archived here already stays, and is returned as a plan for [`forget`](Self::forget).
    pub fn restore(&mut self, folder: &Utf8Path) -> Result<(Restored, Forgetting)> {
        let path = if folder.is_file() { folder.to_owned() } else { folder.join(ARCHIVE_FILE) };
        if !path.is_file() {
            return Err(Error::NoBackup(folder.to_owned()));
        }
        if crate::project::resolved(&path) == crate::project::resolved(self.archive.path()) {
            return Err(Error::InDataFolder(Utf8PathBuf::from(folder)));
        }
        let source = Salvage::open(&path)?;
        let _workbench = Workbench::take(&self.settings.data_dir)?;
        let _lock = self.lock()?;
        let [harmless, removing] =
            self.archive.sort_out(self.archive.still_standing(source.tombstones())?)?;
        self.archive.entomb(&harmless)?;
        let restored = merge(&source, &self.archive, &self.settings.exclusions)?;
        self.catch_up_locked(None)?;
        Ok((restored, self.plan_adopting(removing)?))
    }
}

pub(super) fn merge(
    source: &Salvage,
    target: &Archive,
    exclusions: &Exclusions,
) -> crate::Result<Restored> {
    let mut merger = Merger {
        source,
        target,
        exclusions,
        // The user's own patterns reach archived text only when the user asks.
        redactor: Redactor::new(),
        packer: Packer::new(),
        pending_bytes: 0,
        tally: Restored::default(),
    };
    let mut write = target.begin()?;
    merger.notes()?;
    for key in source.keys() {
        merger.conversation(key)?;
        if merger.pending_bytes >= BATCH_BYTES {
            write.commit()?;
            (write, merger.pending_bytes) = (target.begin()?, 0);
        }
    }
    write.commit()?;
    Ok(Restored { damaged: source.broken || merger.tally.unreadable > 0, ..merger.tally })
}

struct Merger<'a> {
    source: &'a Salvage,
    target: &'a Archive,
    exclusions: &'a Exclusions,
    redactor: Redactor,
    packer: Packer,
    pending_bytes: usize,
    tally: Restored,
}

impl Merger<'_> {
    fn notes(&mut self) -> crate::Result<()> {
        // Redaction may have changed the text, so a note is known by its time.
        let sql = "INSERT INTO notes SELECT ?1, ?2, ?3
                   WHERE NOT EXISTS (SELECT 1 FROM notes WHERE project = ?1 AND at = ?2)
                   AND NOT EXISTS (SELECT 1 FROM forgotten WHERE agent = 'note' AND id = CAST(?2 AS TEXT))";
        for (project, at, text) in self.source.notes() {
            if !self.exclusions.covers(&project) {
                let text = self.redactor.scrub(text);
                self.tally.notes += self.target.db.execute(sql, (project, at, text.as_str()))?;
            }
        }
        Ok(())
    }

    fn conversation(&mut self, key: Key) -> crate::Result<()> {
        if self.is_held_as_it_is(key)? {
            self.tally.unchanged += 1;
            return Ok(());
        }
        let Some(copies) = self.source.copies(key) else {
            self.tally.unreadable += 1;
            return Ok(());
        };
        if self.is_excluded(&copies)? {
            self.tally.excluded += 1;
            return Ok(());
        }
        let mut outcomes = Vec::new();
        for (fidelity, copy) in copies.into_iter().rev() {
            let mut conversation = copy.conversation;
            if let Some(&held) = self.target.keys_of(&conversation)?.first()
                && let Some(held) = self.target.copies(held)?.get(&fidelity)
                && held.conversation.updated >= conversation.updated
            {
                // A revert does not move the time on. In a tie, what is held has the last word.
                conversation.updated = None;
            }
            let record = self.redactor.scrub(Record(conversation));
            // With no file as its origin, it shows no step as reverted.
            let arrival = Arrival::new(record, fidelity, String::new(), &mut self.packer);
            self.pending_bytes += arrival.packed_bytes();
            let outcome = self.target.absorb(arrival, &mut self.packer)?;
            if let Absorbed::Changed(key) = outcome {
                // This machine's file lacks what was just added, without having taken it back.
                let sql = "UPDATE copies SET origin = '' WHERE conversation = ?1 AND fidelity = ?2";
                self.target.db.execute(sql, (key, fidelity as u8))?;
            }
            outcomes.push(outcome);
        }
        *match outcomes[..] {
            _ if outcomes.contains(&Absorbed::Forgotten) => &mut self.tally.forgotten,
            [Absorbed::Added(_), ..] => &mut self.tally.added,
            _ if outcomes.iter().any(|outcome| matches!(outcome, Absorbed::Changed(_))) => {
                &mut self.tally.updated
            }
            _ => &mut self.tally.unchanged,
        } += 1;
        Ok(())
    }

    /// Compares the compressed pages, which spares most conversations the unpacking.
    fn is_held_as_it_is(&self, key: Key) -> crate::Result<bool> {
        let Ok(Some(head)) = self.source.archive.head(key) else { return Ok(false) };
        let Some(&held) = self.target.keys_of(&head)?.first() else { return Ok(false) };
        Ok(packed(&self.source.archive, key).ok() == Some(packed(self.target, held)?))
    }

    /// The fullest copy that names a project decides; if none does, any copy's steps can.
    fn is_excluded(&self, copies: &Copies) -> crate::Result<bool> {
        let all = || copies.values().rev().map(|copy| &copy.conversation);
        let named = all().find(|conversation| conversation.project.is_some());
        for conversation in named.into_iter().chain(all().filter(|_| named.is_none())) {
            let rejected = self.exclusions.rejects(conversation);
            if rejected.map_err(crate::Error::at(self.target.path()))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn packed(archive: &Archive, key: Key) -> rusqlite::Result<Vec<Vec<u8>>> {
    let sql = "SELECT data FROM pages WHERE conversation = ?1 ORDER BY first_step";
    archive.db.prepare_cached(sql)?.query_map([key], |row| row.get(0))?.collect()
}
