//! Redacted conversations on their way into the archive.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use eddy_redact::{Redacted, Redactor, Session};
use trajectory_format::Step;

use super::connection::Db;
use super::write::Encoded;
use crate::admit::{Record, Visits};
use crate::draft::{Draft, Pager};
use crate::error::Result;
use crate::growth::Mark;
use crate::merge::{Copies, Fresh, SourceCopy};
use crate::project::Folder;

/// What was just read of a source: all of it, or a piece of a log.
pub(crate) struct Arrival<'a> {
    pub record: Redacted<Record>,
    pub file: String,
    /// Of its reader and the redaction rules, added up.
    pub version: u32,
    pub fresh: Fresh,
    /// Made ahead by a reading thread, for a conversation that is likely to be new.
    pub encoded: Option<Encoded>,
    /// Knows the secrets that were found in it, which earlier steps may hold too.
    pub session: Arc<Session<'a>>,
}

/// The pieces of a source that have arrived, when they are to be merged with archived steps.
pub(crate) struct Gathered<'a> {
    pager: Pager<'a>,
    copy: SourceCopy,
    visits: BTreeSet<String>,
    fresh: Fresh,
    session: Arc<Session<'a>>,
}

impl<'a> Gathered<'a> {
    /// Starts with the first piece. Of its steps and the archived ones, `room` bytes stay in memory.
    pub fn new(db: &'a Db, first: Arrival<'a>, room: usize) -> Result<Self> {
        let Arrival { record, file, version, fresh, session, .. } = first;
        let (Record { conversation, visits }, pager) = (record.into_inner(), db.pager(room));
        // The pager need not spill the steps that it has seen in the archive.
        for key in db.keys_of(&conversation)? {
            db.draft(key, &pager)?;
        }
        let copy = SourceCopy { file, version, draft: pager.draft(conversation) };
        Ok(Self { pager, copy, visits, fresh, session })
    }

    /// Replaces the head, and the steps and calls from a mark on.
    pub fn add(&mut self, from: Mark, piece: Arrival<'_>) -> Result<()> {
        let Record { conversation, visits } = piece.record.into_inner();
        let (draft, tail) = (&mut self.copy.draft, self.pager.draft(conversation));
        draft.head = tail.head;
        draft.steps.splice(from.steps as usize.., tail.steps);
        draft.calls.splice(from.calls as usize.., tail.calls);
        self.visits.extend(visits);
        self.fresh.row_times.extend(piece.fresh.row_times);
        self.pager.check()
    }

    pub fn draft(&self) -> &Draft {
        &self.copy.draft
    }

    pub fn steps(&self) -> impl ExactSizeIterator<Item = Cow<'_, Step>> {
        self.pager.each(&self.copy.draft.steps)
    }

    pub fn finish(self) -> Incoming<'a> {
        let Self { pager, mut copy, mut visits, mut fresh, session } = self;
        // The later pieces may have shown secrets that the earlier ones hold too.
        pager.remove_known(&mut copy.draft, &session);
        session.remove_known(&mut Visits(&mut visits));
        fresh.row_times.sort_unstable();
        let copies = Copies::from([(fresh.format.fidelity, copy)]);
        Incoming { pager, copies, visits, origin: Origin::Source(fresh, session) }
    }
}

/// The copies of a conversation that are to be merged into the archive.
pub(crate) struct Incoming<'a> {
    pub(super) pager: Pager<'a>,
    pub(super) copies: Copies,
    pub(super) visits: BTreeSet<String>,
    pub(super) origin: Origin<'a>,
}

pub(crate) enum Origin<'a> {
    /// Its only copy was just read, and the session knows the secrets that were in it.
    Source(Fresh, Arc<Session<'a>>),
    /// Another archive has it, and recorded these folders for it.
    Archive {
        folders: Vec<Folder>,
        /// Whether it has the last word over what this one holds, as it has in a backup.
        leads: bool,
    },
}

impl<'a> Incoming<'a> {
    /// Redacts the copies that another archive holds.
    pub fn new(
        pager: Pager<'a>,
        mut copies: Copies,
        mut visits: BTreeSet<String>,
        origin: Origin<'a>,
        redactor: &Redactor,
    ) -> Self {
        let session = redactor.session();
        for copy in copies.values_mut() {
            // A file of one machine's says nothing on another.
            copy.file.clear();
            pager.scrub(&mut copy.draft, &session);
        }
        session.scrub(Visits(&mut visits));
        for copy in copies.values_mut() {
            pager.remove_known(&mut copy.draft, &session);
        }
        Self { pager, copies, visits, origin }
    }
}
