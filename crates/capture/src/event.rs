//! What happens inside an agent's hook, while the user waits.

use std::path::Path;

use eddy_redact::{Redacted, Redactor};
use jiff::Timestamp;
use trajectory_format::Agent;

use crate::capture::Capture;
use crate::error::{Error, Result};
use crate::name::safe_name;
use crate::record::{Record, Transcript};
use crate::schedule::{Signal, Timing};
use crate::spool::{self, Row};
use crate::turn::Turn;

/// Something that happened in a conversation.
#[derive(Clone, Debug)]
pub struct Event<'a> {
    /// The conversation's id, as its agent gave it.
    pub conversation: &'a str,
    /// Whose conversation it is.
    pub agent: Agent,
    /// The folder that it is held in.
    pub project: Option<&'a str>,
    /// What there is to keep.
    pub news: News<'a>,
}

/// What an [`Event`] brings.
#[derive(Clone, Copy, Debug)]
pub enum News<'a> {
    /// Nothing to keep here: the agent's own store has whatever is new.
    Signal(Signal),
    /// A prompt or reply for the spool.
    Turn(Turn<'a>),
    /// The absolute path of a file to which the agent wrote the conversation.
    Transcript(&'a Path),
}

impl Capture {
    /// Keeps what the event brings, and starts the background process if there is work for it.
    /// All that is written goes through `redactor`. No text of a forgotten conversation is kept.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or the process cannot be started. The rest is still done.
    pub fn take(&self, event: Event<'_>, timing: Timing, redactor: &Redactor) -> Result<()> {
        match self.keep(event, timing, redactor) {
            // Waiting for the same lock again would only hold the user up.
            busy @ Err(Error::Busy { .. }) => busy,
            kept => kept.and(self.resume()),
        }
    }

    fn keep(&self, event: Event, timing: Timing, redactor: &Redactor) -> Result<()> {
        let id = safe_name(event.conversation);
        let is_activity = matches!(event.news, News::Signal(Signal::Activity));
        // A signal always counts, since an agent may give a new session the name of an old one.
        let brings_text = !matches!(event.news, News::Signal(_));
        if (is_activity && !self.is_in_use()) || (brings_text && self.is_forgotten(&id)) {
            return Ok(());
        }
        let project = || event.project.map(str::to_owned);
        // Redaction is the slow part, so it comes before the lock.
        let row = match event.news {
            News::Turn(Turn { side, text, .. }) => {
                Some(redactor.scrub(Row { side, text: text.to_owned(), workspace: project() }))
            }
            _ => None,
        };
        // Without the lock the worst outcome is one capture too many, so the turn is still kept.
        let lock = self.lock();
        let now = self.now();
        let mut record = match self.record(&id)? {
            Some(record) if is_activity => record,
            None if is_activity => return lock.map(drop),
            record => {
                let record = record.unwrap_or_else(|| Record::new(&id));
                Record { agent: event.agent, project: record.project.or_else(project), ..record }
            }
        };
        let (signal, spooled) = match (event.news, row) {
            (News::Signal(signal), _) => (signal, Ok(())),
            (News::Turn(turn), Some(row)) => match self.spool_turn(&mut record, turn, &row, now) {
                Ok(false) => (Signal::Activity, Ok(())),
                // A turn that found no room still counts: the agent's own copy has it.
                spooled => (turn.side.signal(), spooled.map(drop)),
            },
            (News::Transcript(path), _) => match Transcript::at(path) {
                named @ Some(_) if named != record.transcript => {
                    record.transcript = named;
                    (Signal::Reply, Ok(()))
                }
                _ => (Signal::Activity, Ok(())),
            },
            (News::Turn(_), None) => (Signal::Activity, Ok(())),
        };
        record.last_event = now;
        record.schedule.signal(signal, now, timing);
        let stored = self.store(&redactor.scrub(record), now);
        spooled.and(stored).and(lock.map(drop))
    }

    /// Appends a turn unless it is a repeat, and tells whether it did.
    fn spool_turn(
        &self,
        record: &mut Record,
        turn: Turn,
        row: &Redacted<Row>,
        now: Timestamp,
    ) -> Result<bool> {
        let mut turns = record.turns.clone();
        let Some(row_id) = turns.admit(Turn { text: &row.text, ..turn }, now) else {
            return Ok(false);
        };
        spool::append(&self.spool(&record.id), row, &row_id, turn.timestamp.unwrap_or(now))?;
        record.turns = turns;
        Ok(true)
    }
}
