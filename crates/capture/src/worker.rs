//! The one background process: starting it, and the loop that it runs.
//!
//! It holds `worker.lock` for as long as it lives. That lock is taken, tested and freed only under
//! the records' lock, so a hook never leaves work to a process that has just decided to exit.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use eddy_files::private;
use eddy_redact::Redactor;
use jiff::Timestamp;
use trajectory_format::Agent;

use crate::capture::{Capture, Lock, acquired};
use crate::error::{At, Error, Result};
use crate::log::one_line;
use crate::marker::Marker;
use crate::record::{Record, Stage};
use crate::{files, spool};

/// Short sleeps notice new work, and the time that passed while the machine slept.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long a process that was started is given to take its lock, before another is started.
const START_GRACE: Duration = Duration::from_secs(3);

const WORKER_LOCK: &str = "worker.lock";

/// One conversation to bring into the archive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// The id that the hooks gave, or a name made from it if it is no safe file name.
    pub id: String,
    /// Whose conversation it is.
    pub agent: Agent,
    /// The folder of its first event, redacted.
    pub project: Option<String>,
    /// The transcript that an event named last. It may be anywhere, or gone by now.
    pub transcript: Option<PathBuf>,
    /// Its spool, if it has one. Success deletes what the spool held when the job began.
    pub spool: Option<PathBuf>,
}

/// The slow work, which the caller supplies. An error is a message for the user.
pub trait Archiver {
    /// Archives one conversation for good. Success may carry a remark for the user.
    fn archive(&mut self, job: &Job) -> Result<Option<String>, String>;

    /// Archives whatever changed, as [`Capture::request_catch_up`] asked.
    fn catch_up(&mut self) -> Result<(), String>;

    /// Removes the agents' copies that are no longer needed, as [`Capture::plan_cleanup`] asked.
    /// Returns when to do so again, if some are still in use.
    fn clean_up(&mut self) -> Result<Option<Timestamp>, String>;
}

enum Next {
    Archive(Job, Option<u64>),
    CatchUp,
    CleanUp,
    Sleep(Duration),
    Exit,
}

impl Capture {
    /// Starts the background process if work is pending and none is running.
    /// With nothing pending this writes nothing.
    pub fn resume(&self) -> Result<()> {
        if files::list(&self.stage_folder(Stage::Pending), "json")?.is_empty()
            && self.touched(Marker::CatchUp).is_none()
            && self.cleanup_due(self.now())?.is_none()
        {
            return Ok(());
        }
        let lock = self.lock()?;
        if self.has_worker()? {
            return Ok(());
        }
        self.touch(Marker::Starting)?;
        drop(lock);
        (self.launch)().or_else(|cause| self.clear(Marker::Starting).and(Err(Error::Launch(cause))))
    }

    /// Has the background process call [`Archiver::catch_up`] soon, and does not wait for it.
    pub fn request_catch_up(&self) -> Result<()> {
        self.touch(Marker::CatchUp)?;
        self.resume()
    }

    /// Runs each capture when it is due, and returns when none is planned. Returns at once if
    /// another process is doing so. A capture that fails stays pending for the next call.
    pub fn serve(&self, redactor: &Redactor, archiver: &mut impl Archiver) -> Result<()> {
        let Some(worker) = self.take_over(redactor)? else { return Ok(()) };
        while let Some(lock) = self.wait_for_lock()? {
            let next = self.next(redactor)?;
            if let Next::Exit = next {
                drop(worker);
                break;
            }
            drop(lock);
            match next {
                Next::Archive(job, spooled) => {
                    let outcome = without_panic(|| archiver.archive(&job));
                    self.finish(&job.id, spooled, outcome, redactor)?;
                }
                Next::CatchUp => without_panic(|| archiver.catch_up()).unwrap_or_else(|message| {
                    self.log(redactor, &format!("a background catch-up failed: {message}"));
                }),
                Next::CleanUp => match without_panic(|| archiver.clean_up()) {
                    Ok(Some(again)) => self.plan_cleanup_at(again)?,
                    Ok(None) => {}
                    Err(message) => self.log(redactor, &format!("a cleanup failed: {message}")),
                },
                Next::Sleep(length) => thread::sleep(length),
                Next::Exit => {}
            }
        }
        Ok(())
    }

    /// Whether the background process is running or about to.
    pub(crate) fn has_worker(&self) -> Result<bool> {
        let path = self.state(WORKER_LOCK);
        if let Some(file) = File::open(&path).if_found_at(&path)? {
            if !acquired(file.try_lock_shared(), &path)? {
                return Ok(true);
            }
            drop(Lock(file));
        }
        let launched = self.touched(Marker::Starting);
        Ok(launched.is_some_and(|at| self.now().duration_since(at).unsigned_abs() < START_GRACE))
    }

    fn take_over(&self, redactor: &Redactor) -> Result<Option<Lock>> {
        let Some(_lock) = self.wait_for_lock()? else { return Ok(None) };
        self.clear(Marker::Starting)?;
        let path = self.state(WORKER_LOCK);
        let file = files::open(&path, &private::options())?;
        if !acquired(file.try_lock(), &path)? {
            return Ok(None);
        }
        let worker = Lock(file);
        for mut record in self.records(Stage::Pending)? {
            record.schedule.recover();
            self.store(&redactor.scrub(record), self.now())?;
        }
        self.adopt_stray_spools(redactor)?;
        Ok(Some(worker))
    }

    /// A hook that was killed, or ran out of room, can leave a row that no record knows of.
    fn adopt_stray_spools(&self, redactor: &Redactor) -> Result<()> {
        for id in &self.spooled_ids()? {
            let record = self.record(id)?.unwrap_or_else(|| Record::new(id));
            if !record.schedule.is_pending() {
                let now = self.now();
                self.store(&redactor.scrub(record.in_doubt(now)), now)?;
            }
        }
        Ok(())
    }

    /// Picks the next thing to do, and notes that it has begun.
    fn next(&self, redactor: &Redactor) -> Result<Next> {
        let records = self.records(Stage::Pending)?;
        let now = self.now();
        // The one tried longest ago goes first, so a job that kills the process starves no other.
        let earliest = records
            .into_iter()
            .filter_map(|record| Some((record.schedule.due(now)?, record)))
            .min_by_key(|(due, record)| (*due, record.schedule.began()));
        let cleanup = self.cleanup_due(now)?;
        let soonest = earliest.iter().map(|(due, _)| *due).chain(cleanup).min();
        Ok(match (earliest, soonest) {
            (Some((due, record)), _) if due <= now => self.begin(record, now, redactor)?,
            _ if self.clear(Marker::CatchUp)? => Next::CatchUp,
            _ if cleanup == Some(now) => self.begin_cleanup().map(|()| Next::CleanUp)?,
            (_, Some(due)) => {
                Next::Sleep(due.duration_since(now).unsigned_abs().min(POLL_INTERVAL))
            }
            (_, None) => Next::Exit,
        })
    }

    fn begin(&self, mut record: Record, now: Timestamp, redactor: &Redactor) -> Result<Next> {
        let spool = self.spool(&record.id);
        let spooled = spool::length(&spool)?;
        let job = Job {
            id: record.id.clone(),
            agent: record.agent.clone(),
            project: record.project.clone(),
            transcript: record.transcript.as_ref().map(|named| PathBuf::from(&named.path)),
            spool: spooled.map(|_| spool),
        };
        record.schedule.begin(now);
        self.store(&redactor.scrub(record), now)?;
        Ok(Next::Archive(job, spooled))
    }

    fn finish(
        &self,
        id: &str,
        spooled: Option<u64>,
        outcome: Result<Option<String>, String>,
        redactor: &Redactor,
    ) -> Result<()> {
        let Some(_lock) = self.wait_for_lock()? else { return Ok(()) };
        // A purge meanwhile took the record away; one of that name is then a new one.
        let record = self.record(id)?.filter(|record| record.schedule.is_unfinished());
        let Some(mut record) = record else { return Ok(()) };
        let now = self.now();
        let brief = |message: String| one_line(redactor, &message);
        match outcome {
            Ok(remark) => {
                if let Some(archived) = spooled {
                    spool::remove_archived(&self.spool(id), archived)
                        .unwrap_or_else(|error| self.log(redactor, &error.to_string()));
                }
                record.schedule.succeed();
                record.serialized = record.serialized.saturating_add(1);
                record.last_serialized = Some(now);
                (record.failure, record.remark) = (None, remark.map(brief));
            }
            Err(message) => (record.failure, record.remark) = (Some(brief(message)), None),
        }
        self.store(&redactor.scrub(record), now)
    }
}

fn without_panic<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    // The panic's own message may quote the conversation, so it is not kept.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("eddy hit a bug".to_owned()))
}
