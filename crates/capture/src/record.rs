//! What is kept about each conversation between events.
//!
//! A record is in `pending/` while the background process has work with it, and in `settled/`
//! otherwise. So a hook opens only its own record, and finding work never reads the past.

use std::io::Write;
use std::path::{Path, PathBuf};

use eddy_files::{private, retry};
use eddy_redact::{Redacted, Scrub, Scrubber};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use trajectory_format::Agent;

use crate::capture::Capture;
use crate::error::{At, Result};
use crate::files;
use crate::schedule::{Schedule, Signal, Timing};
use crate::turn::RecentTurns;

const SETTLED_KEPT: usize = 200;
/// A capture that keeps failing is no longer tried this long after the conversation's last event.
const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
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
    pub(crate) stage: Option<Stage>,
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

impl Transcript {
    pub(crate) fn at(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok());
        Some(Self { path: path.to_str()?.to_owned(), bytes: metadata.len(), modified })
    }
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

    pub(crate) fn stage_at(&self, now: Timestamp) -> Stage {
        let retries =
            self.schedule.is_unfinished() && now.duration_since(self.last_event) < GIVE_UP_AFTER;
        if retries || self.schedule.due(now).is_some() { Stage::Pending } else { Stage::Settled }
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
    pub(crate) fn stage_folder(&self, stage: Stage) -> PathBuf {
        self.state(match stage {
            Stage::Pending => "pending",
            Stage::Settled => "settled",
        })
    }

    pub(crate) fn record_path(&self, stage: Stage, id: &str) -> PathBuf {
        self.stage_folder(stage).join(format!("{id}.json"))
    }

    pub(crate) fn record(&self, id: &str) -> Result<Option<Record>> {
        match self.read_record(Stage::Pending, &self.record_path(Stage::Pending, id))? {
            None => self.read_record(Stage::Settled, &self.record_path(Stage::Settled, id)),
            found => Ok(found),
        }
    }

    pub(crate) fn records(&self, stage: Stage) -> Result<Vec<Record>> {
        let paths = files::list(&self.stage_folder(stage), "json")?;
        paths.iter().filter_map(|path| self.read_record(stage, path).transpose()).collect()
    }

    fn read_record(&self, stage: Stage, path: &Path) -> Result<Option<Record>> {
        let Some(id) = path.file_stem().and_then(|stem| stem.to_str()) else { return Ok(None) };
        let Some(bytes) = files::read(path)? else { return Ok(None) };
        let record = serde_json::from_slice(&bytes)
            .unwrap_or_else(|_| Record::default().in_doubt(self.now()));
        Ok(Some(Record { id: id.to_owned(), stage: Some(stage), ..record }))
    }

    /// Writes a record to the folder of its stage. It is never in both.
    pub(crate) fn store(&self, record: &Redacted<Record>, now: Timestamp) -> Result<()> {
        let stage = record.stage_at(now);
        let path = self.record_path(stage, &record.id);
        let arrives = record.stage != Some(stage);
        if let Some(old_stage) = record.stage.filter(|_| arrives) {
            files::make_folder_of(&path)?;
            retry::rename(self.record_path(old_stage, &record.id), &path).at(&path)?;
        }
        overwrite(&path, record)?;
        if arrives && stage == Stage::Settled {
            files::keep_newest(&self.stage_folder(stage), SETTLED_KEPT)?;
        }
        Ok(())
    }
}

/// One write in place, padded with spaces to cover the old text. It needs no room on a full disk,
/// and unlike truncating or replacing the file it does not make ext4 flush it.
fn overwrite(path: &Path, record: &Record) -> Result<()> {
    let mut file = files::open(path, &private::options())?;
    let old_length = usize::try_from(file.metadata().at(path)?.len()).unwrap_or_default();
    let mut bytes = serde_json::to_vec(record).map_err(Into::into).at(path)?;
    bytes.resize(bytes.len().max(old_length), b' ');
    file.write_all(&bytes).at(path)
}
