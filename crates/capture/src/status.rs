//! A report on whether capture works.

use std::cmp::Reverse;
use std::io::Write;

use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::Agent;

use crate::capture::Capture;
use crate::error::{At, Result};
use crate::log::LogEntry;
use crate::marker::Marker;
use crate::probe::Probe;
use crate::record::{Record, Stage};

/// The state of live capture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Status {
    /// Recent conversations, the latest first.
    pub captures: Vec<Progress>,
    /// Whether the background process is running.
    pub waiting: bool,
    /// When an event was last skipped because its project is excluded.
    pub last_excluded: Option<Timestamp>,
    /// Payloads that could not be handled.
    pub probes: Vec<Probe>,
    /// What went wrong in hooks, oldest first.
    pub log: Vec<LogEntry>,
    /// Why nothing can be stored, if that is so. The log cannot say it then.
    pub unwritable: Option<String>,
}

/// How far one conversation is captured.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Progress {
    /// The id that its hooks gave.
    pub id: String,
    /// Whose conversation it is.
    pub agent: Agent,
    /// The folder of its first event.
    pub project: Option<String>,
    /// When a hook last heard of it.
    pub last_event: Timestamp,
    /// How many captures succeeded.
    pub serialized: u64,
    /// When the last of them ended.
    pub last_serialized: Option<Timestamp>,
    /// Whether some turn is not yet captured.
    pub pending: bool,
    /// Whether a capture began and has not succeeded.
    pub unfinished: bool,
    /// When the next capture is planned, if nothing else happens.
    pub due: Option<Timestamp>,
    /// Why the last capture failed.
    pub failure: Option<String>,
    /// What the last capture remarked when it succeeded.
    pub remark: Option<String>,
}

impl Capture {
    /// Reads the state, and changes none of it.
    pub fn status(&self) -> Result<Status> {
        let unwritable = self.try_writing().err().map(|error| error.to_string());
        match self.read_status() {
            Err(_) if unwritable.is_some() => Ok(Status { unwritable, ..Status::default() }),
            read => Ok(Status { unwritable, ..read? }),
        }
    }

    fn read_status(&self) -> Result<Status> {
        // A report that may be a moment off is better than none.
        let lock = self.is_in_use().then(|| self.lock().ok());
        let mut records = self.records(Stage::Pending)?;
        records.extend(self.records(Stage::Settled)?);
        let waiting = self.has_worker()?;
        drop(lock);

        records.sort_by_key(|record| Reverse(record.last_event));
        let now = self.now();
        Ok(Status {
            captures: records.into_iter().map(|record| progress(record, now)).collect(),
            waiting,
            last_excluded: self.touched(Marker::Excluded),
            probes: self.probes()?,
            log: self.log_entries()?,
            unwritable: None,
        })
    }

    /// Tries the data folder or, before there is one, the folder where it would be made.
    fn try_writing(&self) -> Result<()> {
        let Some(folder) = self.data.ancestors().find(|path| path.exists()) else { return Ok(()) };
        tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(b"?")).at(folder)
    }
}

fn progress(record: Record, now: Timestamp) -> Progress {
    Progress {
        id: record.id,
        agent: record.agent,
        project: record.project,
        last_event: record.last_event,
        serialized: record.serialized,
        last_serialized: record.last_serialized,
        pending: record.schedule.is_pending(),
        unfinished: record.schedule.is_unfinished(),
        due: record.schedule.due(now),
        failure: record.failure,
        remark: record.remark,
    }
}
