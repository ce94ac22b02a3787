//! Reads the pieces of one log, from its last cut to its end.

use std::fs::File;
use std::mem;
use std::ops::Range;

use eddy_agent_logs::{Extent, Failure, Piece, Reader, Reading, Source};
use eddy_redact::{Redactor, Session};
use serde_json::Value;
use trajectory_format::Conversation;

use super::cursor::{Cursor, Cut, Mark, PIECE_BYTES};
use super::secrets::Secrets;
use crate::admit::{self, Texts};

/// No piece is shorter. It is about as much as is read twice after each turn.
const MIN_PIECE_BYTES: u64 = 64 << 10;

/// A new log up to this size is read without cuts, since most logs never grow again.
const UNCUT_BYTES: u64 = 8 << 20;

/// What the archive has of a log.
pub(crate) enum Past {
    Nothing,
    /// Steps that a reading must be merged with.
    Steps,
    Cursor(Cursor),
}

/// What becomes of the steps that are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Add,
    /// They replace those that were read before, which were from this many bytes.
    Replace(u64),
    /// The log is read from its start, to be merged with the archived steps.
    Merge,
}

/// The reading of one log.
pub(crate) struct Follower<'a> {
    source: &'a Source<'a>,
    reader: &'a Reader<'a>,
    session: &'a Session<'a>,
    file: File,
    cursor: Cursor,
    mode: Mode,
    /// The bytes of the last tail.
    part: Range<u64>,
    /// How many values the session knew before that tail.
    known: usize,
    has_learnt: bool,
}

impl<'a> Follower<'a> {
    /// `session` is the one that `reader` filters with. A cursor of another `version` is dropped.
    pub fn new(
        source: &'a Source<'a>,
        past: Past,
        version: i64,
        reader: &'a Reader<'a>,
        session: &'a Session<'a>,
    ) -> Result<Self, Failure> {
        let mut file = source.open()?;
        let (mut mode, mut cursor) = match past {
            Past::Nothing => (Mode::Add, Cursor::default()),
            Past::Cursor(cursor) if cursor.version == version => {
                (Mode::Replace(cursor.fingerprint.length), cursor)
            }
            Past::Steps | Past::Cursor(_) => (Mode::Merge, Cursor::default()),
        };
        cursor.version = version;
        if !cursor.fingerprint.update(&mut file)? {
            mode = Mode::Merge;
            cursor.cuts.clear();
        }
        if cursor.cuts.is_empty() {
            cursor.secrets = Secrets::default();
        }
        let mut follower = Self {
            source,
            reader,
            session,
            file,
            cursor,
            mode,
            part: 0..0,
            known: 0,
            has_learnt: false,
        };
        follower.recall_secrets()?;
        Ok(follower)
    }

    /// Reads on, tidied but not redacted. The steps and calls replace those from the mark on;
    /// without one, they start the conversation.
    pub fn next_tail(&mut self) -> Result<(Reading, Option<Mark>), Failure> {
        let (mut tail, mut from) = (Reading::default(), Mark::default());
        let mut first_byte = u64::MAX;
        loop {
            let Piece { mut reading, end, state, given, .. } = self.next_piece()?;
            let (start, mark) =
                self.cursor.cuts.last().map(|cut| (cut.offset, cut.mark)).unwrap_or_default();
            if start == 0 && mem::take(&mut self.cursor.is_merged) {
                self.mode = Mode::Merge;
            }
            let Some(conversation) = &mut reading.conversation else {
                self.part = 0..self.cursor.fingerprint.length;
                return Ok((reading, None));
            };
            admit::tidy(conversation);
            if let Some(state) = state {
                let mark = mark.after(conversation);
                self.cursor.cuts.push(Cut {
                    offset: end,
                    mark,
                    state,
                    names: given,
                    is_stored: false,
                });
            }
            if start <= first_byte {
                (tail, from, first_byte) = (reading, mark, start);
            } else {
                append(&mut tail, mark.steps - from.steps, mark.calls - from.calls, reading);
            }

            self.part = first_byte..end;
            match self.mode {
                Mode::Add | Mode::Merge => {
                    self.mode = Mode::Replace(0);
                    return Ok((tail, None));
                }
                // A tail takes the place of all archived steps after its mark, so it must cover them.
                Mode::Replace(read_before) if end >= read_before => return Ok((tail, Some(from))),
                Mode::Replace(_) => {}
            }
        }
    }

    pub fn is_done(&self) -> bool {
        self.part.end == self.cursor.fingerprint.length
    }

    /// Call it when the last tail is redacted. It tells whether that held a new secret.
    pub fn note_secrets(&mut self) -> Result<bool, Failure> {
        let known = mem::replace(&mut self.known, self.session.known_values());
        let is_new = self.known > known;
        if is_new && !self.cursor.cuts.is_empty() {
            self.cursor.secrets.note(&mut self.file, self.part.clone(), self.session, known)?;
        }
        self.has_learnt |= is_new;
        Ok(is_new)
    }

    /// The cursor to store. It has no cut whose state holds a secret.
    pub fn finish(mut self, redactor: &Redactor) -> Cursor {
        self.cursor.keep_cuts(|cut| {
            (cut.is_stored && !self.has_learnt)
                || serde_json::from_str(&cut.state).is_ok_and(|mut state: Value| {
                    self.session.remove_known(&mut state) + redactor.redact_json(&mut state) == 0
                })
        });
        self.cursor.thin_out();
        self.cursor
    }

    /// The piece after the last cut. It first drops the cuts that its rows reach back across.
    fn next_piece(&mut self) -> Result<Piece, Failure> {
        let (length, mut least_end) = (self.cursor.fingerprint.length, 0_u64);
        loop {
            let (start, state) = resumption(self.cursor.cuts.last());
            // Pieces halve towards the end. One that keeps reaching back doubles, to stay linear.
            let most = PIECE_BYTES.max(2 * least_end.saturating_sub(start));
            let size = ((length - start) / 2).clamp(MIN_PIECE_BYTES, most);
            let is_uncut = self.mode == Mode::Add && length <= UNCUT_BYTES;
            let cut_from = if is_uncut { u64::MAX } else { least_end.max(start + size) };
            let extent = Extent { start, state, cut_from, end: length };
            let piece = self.reader.read_piece(self.source, &extent)?;
            let Some((first, row_end)) = self.cursor.reach(&piece.asked) else { return Ok(piece) };
            self.cursor.cuts.truncate(first);
            least_end = least_end.max(row_end);
        }
    }

    fn recall_secrets(&mut self) -> Result<(), Failure> {
        self.cursor.secrets.recall(&mut self.file, self.session)?;
        for part in &self.cursor.secrets.unplaced {
            let (start, state) =
                resumption(self.cursor.cuts.iter().rfind(|cut| cut.offset <= part.start));
            let extent = Extent { start, state, cut_from: u64::MAX, end: part.end };
            let mut conversation =
                self.reader.read_piece(self.source, &extent)?.reading.into_conversation();
            admit::tidy(&mut conversation);
            self.session.scrub(Texts(&mut conversation));
        }
        self.known = self.session.known_values();
        Ok(())
    }
}

fn resumption(cut: Option<&Cut>) -> (u64, Option<&str>) {
    cut.map_or((0, None), |cut| (cut.offset, Some(&cut.state)))
}

/// Puts a `later` piece after this many steps and calls of `tail`.
fn append(tail: &mut Reading, steps: u32, calls: u32, later: Reading) {
    let Conversation { steps: mut all_steps, calls: mut all_calls, .. } =
        tail.conversation.take().unwrap_or_default();
    let mut head = later.conversation.unwrap_or_default();
    all_steps.splice(steps as usize.., mem::take(&mut head.steps));
    all_calls.splice(calls as usize.., mem::take(&mut head.calls));
    tail.conversation = Some(Conversation { steps: all_steps, calls: all_calls, ..head });
    tail.skipped = later.skipped;
    tail.row_times.extend(later.row_times);
    tail.row_times.sort();
}
