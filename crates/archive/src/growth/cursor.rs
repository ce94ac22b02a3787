//! What is kept of a log between two readings.

use std::mem;

use serde::{Deserialize, Serialize};
use trajectory_format::Conversation;

use super::fingerprint::Fingerprint;
use super::secrets::Secrets;
use crate::draft::{Draft, Item, Line, Pager};

/// How far apart cuts lie, except near the end of a log.
pub(super) const PIECE_BYTES: u64 = 2 << 20;

/// How many of the last cuts stay however close they are, so that a short rewind is cheap.
const RECENT_CUTS: usize = 8;

/// Where the reading of a log can go on.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Cursor {
    /// Of the reader and of all that redacts. Another one must read the log whole.
    pub(super) version: i64,
    pub(super) fingerprint: Fingerprint,
    pub(super) secrets: Secrets,
    /// Whether the archive holds more before the first cut than the log does.
    pub is_merged: bool,
    /// In order.
    #[serde(skip)]
    pub cuts: Vec<Cut>,
}

/// The end of a piece of a log.
pub(crate) struct Cut {
    pub offset: u64,
    pub mark: Mark,
    /// The reader's, as JSON.
    pub state: String,
    /// The sorted hashes of the names that were given since the cut before.
    pub names: Vec<i64>,
    /// Whether the archive has it as it is.
    pub is_stored: bool,
}

/// A place in a conversation: how many steps and calls come before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark {
    pub steps: u32,
    pub calls: u32,
}

impl Mark {
    pub fn end_of(draft: &Draft) -> Self {
        Self { steps: draft.steps.len() as u32, calls: draft.calls.len() as u32 }
    }

    /// The place after the steps and calls of `tail`, which begin here.
    pub fn after(self, tail: &Conversation) -> Self {
        let (steps, calls) = (tail.steps.len() as u32, tail.calls.len() as u32);
        Self { steps: self.steps + steps, calls: self.calls + calls }
    }
}

impl Cursor {
    /// The number of the first piece that gave one of the `asked` names, and the end of the last
    /// row that asked for a name of any piece.
    pub(super) fn reach(&self, asked: &[(i64, u64)]) -> Option<(usize, u64)> {
        let mut reach = None;
        for (number, cut) in self.cuts.iter().enumerate() {
            let (mut ask, mut name) = (0, 0);
            while let (Some(&(wanted, row_end)), Some(&given)) =
                (asked.get(ask), cut.names.get(name))
            {
                if wanted == given {
                    let (_, last) = reach.get_or_insert((number, row_end));
                    *last = row_end.max(*last);
                }
                ask += usize::from(wanted <= given);
                name += usize::from(wanted > given);
            }
        }
        reach
    }

    /// Fits the cuts to the `archived` conversation that the `read` one was merged into. Those after
    /// which the two differ are dropped.
    pub fn align(&mut self, read: &Draft, archived: &Draft, pager: &Pager<'_>) {
        fn same_end<T: Item>(a: &[Line<T>], b: &[Line<T>], pager: &Pager<'_>) -> u32 {
            let pairs = a.iter().rev().zip(b.iter().rev());
            pairs.take_while(|(a, b)| pager.are_equal(a, b)).count() as u32
        }
        let (end, archived_end) = (Mark::end_of(read), Mark::end_of(archived));
        let steps = same_end(&read.steps, &archived.steps, pager);
        let calls = same_end(&read.calls, &archived.calls, pager);
        self.is_merged = end != archived_end || end != Mark { steps, calls };
        self.keep_cuts(|cut| {
            end.steps - cut.mark.steps <= steps && end.calls - cut.mark.calls <= calls
        });
        for Cut { mark, .. } in &mut self.cuts {
            mark.steps = archived_end.steps - (end.steps - mark.steps);
            mark.calls = archived_end.calls - (end.calls - mark.calls);
        }
    }

    /// Joins small pieces that are no longer near the end.
    pub(super) fn thin_out(&mut self) {
        let old = self.cuts.len().saturating_sub(RECENT_CUTS);
        let next_ends: Vec<_> = self.cuts.iter().skip(1).take(old).map(|cut| cut.offset).collect();
        let (mut next_ends, mut start) = (next_ends.into_iter(), 0);
        self.keep_cuts(|cut| {
            let is_kept = next_ends.next().is_none_or(|end| end - start > PIECE_BYTES);
            if is_kept {
                start = cut.offset;
            }
            is_kept
        });
    }

    /// Drops the other cuts. The names of each pass to the next that is kept.
    pub(super) fn keep_cuts(&mut self, mut is_kept: impl FnMut(&Cut) -> bool) {
        let mut names = Vec::new();
        self.cuts.retain_mut(|cut| {
            if !is_kept(cut) {
                names.append(&mut cut.names);
                return false;
            }
            if !names.is_empty() {
                cut.names.extend(mem::take(&mut names));
                cut.names.sort();
                cut.is_stored = false;
            }
            true
        });
    }
}
