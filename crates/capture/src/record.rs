//! What is kept about each conversation between events.
//!
//! A record is in `pending/` while the background process has work with it, and in `settled/`
//! otherwise. So a hook opens only its own record, and finding work never reads the past.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use eddy_redact::{Redacted, Scrub, Scrubber};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use trajectory_format::Agent;

use crate::error::{At, Result};
use crate::turn::RecentTurns;
use crate::{Capture, Schedule, Signal, Timing, files};

const SETTLED_KEPT: usize = 200;
/// A capture that keeps failing is no longer tried this long after the conversation's last event.
const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shelf {
    Pending,
    Settled,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    /// A safe name, which is the file's stem.
    #[serde(skip)]
    pub(crate) id: String,
    /// Where it was read from.
    #[serde(skip)]
    pub(crate) shelf: Option<Shelf>,
    pub(crate) agent: Agent,
    pub(crate) project: Option<String>,
    pub(crate) transcript: Option<Transcript>,
    pub(crate) schedule: Schedule,
    pub(crate) turns: RecentTurns,
    pub(crate) last_event: Timestamp,
    pub(crate) serialized: u64,
    pub(crate) last_serialized: Option<Timestamp>,
    pub(crate) failure: Option<String>,
    pub(crate) remark: Option<String>,
}

/// The transcript that an event named, as it was at the time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Transcript {
    pub(crate) path: String,
    pub(crate) bytes: u64,
    pub(crate) modified: Option<Timestamp>,
}

impl Record {
    pub(crate) fn new(id: &str) -> Self {
        Self { id: id.to_owned(), ..Self::default() }
    }

    /// Has it captured at once, because a crash may have lost the note of its last turn.
    pub(crate) fn in_doubt(mut self, now: Timestamp) -> Self {
        self.last_event = now;
        self.schedule.signal(Signal::End, now, Timing::default());
        self
    }

    pub(crate) fn shelf_at(&self, now: Timestamp) -> Shelf {
        let retries =
            self.schedule.is_unfinished() && now.duration_since(self.last_event) < GIVE_UP_AFTER;
        if retries || self.schedule.due(now).is_some() { Shelf::Pending } else { Shelf::Settled }
    }
}

impl Scrub for Record {
    /// Leaves the transcript's path alone: it names a file that exists, and must go on doing so.
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        for text in [&mut self.project, &mut self.failure, &mut self.remark].into_iter().flatten() {
            scrubber.text(text);
        }
    }
}

impl Capture {
    pub(crate) fn shelf(&self, shelf: Shelf) -> PathBuf {
        self.state(match shelf {
            Shelf::Pending => "pending",
            Shelf::Settled => "settled",
        })
    }

    pub(crate) fn record_path(&self, shelf: Shelf, id: &str) -> PathBuf {
        self.shelf(shelf).join(format!("{id}.json"))
    }

    pub(crate) fn record(&self, id: &str) -> Result<Option<Record>> {
        match self.read_record(Shelf::Pending, &self.record_path(Shelf::Pending, id))? {
            None => self.read_record(Shelf::Settled, &self.record_path(Shelf::Settled, id)),
            found => Ok(found),
        }
    }

    pub(crate) fn records(&self, shelf: Shelf) -> Result<Vec<Record>> {
        let paths = files::list(&self.shelf(shelf), "json")?;
        paths.iter().filter_map(|path| self.read_record(shelf, path).transpose()).collect()
    }

    fn read_record(&self, shelf: Shelf, path: &Path) -> Result<Option<Record>> {
        let Some(id) = path.file_stem().and_then(|stem| stem.to_str()) else { return Ok(None) };
        let Some(bytes) = files::read(path)? else { return Ok(None) };
        let record = serde_json::from_slice(&bytes)
            .unwrap_or_else(|_| Record::default().in_doubt(self.now()));
        Ok(Some(Record { id: id.to_owned(), shelf: Some(shelf), ..record }))
    }

    /// Writes a record to the shelf where it belongs. It is never on both.
    pub(crate) fn store(&self, record: &Redacted<Record>, now: Timestamp) -> Result<()> {
        let shelf = record.shelf_at(now);
        let path = self.record_path(shelf, &record.id);
        let arrives = record.shelf != Some(shelf);
        if let Some(old_shelf) = record.shelf.filter(|_| arrives) {
            files::make_folder_of(&path)?;
            fs::rename(self.record_path(old_shelf, &record.id), &path).at(&path)?;
        }
        overwrite(&path, record)?;
        if arrives && shelf == Shelf::Settled {
            files::keep_newest(&self.shelf(shelf), SETTLED_KEPT)?;
        }
        Ok(())
    }
}

/// One write in place, padded with spaces to cover the old text. It needs no room on a full disk,
/// and unlike truncating or replacing the file it does not make ext4 flush it.
fn overwrite(path: &Path, record: &Record) -> Result<()> {
    let mut file = files::open(path, &files::private())?;
    let old_length = usize::try_from(file.metadata().at(path)?.len()).unwrap_or_default();
    let mut bytes = serde_json::to_vec(record).map_err(Into::into).at(path)?;
    bytes.resize(bytes.len().max(old_length), b' ');
    file.write_all(&bytes).at(path)
}
