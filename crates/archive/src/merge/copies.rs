//! Decides how a new copy of a conversation meets the one that is kept.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem;

use eddy_agent_logs::{Fidelity, Format};
use jiff::Timestamp;
use trajectory_format::Step;

use super::combine::combine;
use super::correct::{Evidence, correct};
use super::update::{Overlap, update};
use crate::draft::{Draft, Line, Pager};

/// All that one kind of source has held of a conversation.
#[derive(Clone)]
pub(crate) struct SourceCopy {
    /// The file that it was last read from. Only that file can show a step as reverted.
    pub file: String,
    /// The versions of its reader and of the redaction rules, added up.
    pub version: u32,
    pub draft: Draft,
}

pub(crate) type Copies = BTreeMap<Fidelity, SourceCopy>;

/// What is known of a copy that was just read from its source.
pub(crate) struct Fresh {
    pub format: &'static Format,
    pub row_times: Vec<Timestamp>,
    /// Whether an older version had read this source before.
    pub was_read_worse: bool,
}

/// The conversation that the user sees. Several copies are combined in memory: only agents whose
/// sources are read whole have several.
pub(crate) fn view<'c>(copies: &'c Copies, pager: &Pager<'_>) -> Option<Cow<'c, Draft>> {
    let mut fullest_first = copies.values().rev().map(|copy| &copy.draft);
    if copies.len() == 1 {
        return fullest_first.next().map(Cow::Borrowed);
    }
    let combined = fullest_first.map(|draft| pager.whole(draft)).reduce(combine)?;
    Some(Cow::Owned(pager.draft(combined)))
}

/// Merges a new reading. After a correction, it returns the steps that the source no longer holds.
pub(crate) fn add_fresh(
    copies: &mut Copies,
    arrived: Copies,
    fresh: &Fresh,
    pager: &Pager<'_>,
) -> Vec<Line<Step>> {
    let mut leftovers = Vec::new();
    for (fidelity, new) in arrived {
        let Some(kept) = copies.get_mut(&fidelity) else {
            copies.insert(fidelity, new);
            continue;
        };
        let is_same_file = new.file == kept.file;
        // A file that was only renamed or moved is as new as it was.
        let is_newest = new.draft.head.updated >= kept.draft.head.updated;
        // A transcript that eddy has deleted may start over with only the latest turns.
        let may_start_over = fidelity == Fidelity::Transcript && kept.file.is_empty();
        let (is_whole, length) = (fresh.format.is_whole && !may_start_over, new.draft.steps.len());
        // The hook has redacted a spool before any reader sees it, and it starts over when archived.
        let is_better =
            (new.version > kept.version || fresh.was_read_worse) && fidelity != Fidelity::Spool;
        // An older duplicate of a whole conversation has nothing to correct.
        if is_better && (is_same_file || is_newest || !is_whole) {
            let evidence =
                Evidence { row_times: &fresh.row_times, is_whole: is_whole && is_same_file };
            let old = mem::replace(&mut kept.draft, new.draft);
            leftovers = correct(old, &mut kept.draft, &evidence, pager);
        } else {
            let overlap = match (is_same_file, is_whole) {
                (true, true) => Overlap::Whole,
                (true, false) => Overlap::Part,
                (false, true) => Overlap::Duplicate,
                (false, false) => Overlap::Beside,
            };
            update(&mut kept.draft, new.draft, overlap, fresh.format.times_are_fixed, pager);
        }
        kept.version = kept.version.max(new.version);
        let standing = kept.draft.steps.iter().filter(|step| !step.reverted).count();
        if is_newest && !(may_start_over && length < standing) {
            kept.file = new.file;
        }
    }
    leftovers
}

/// Merges copies from an archive, which take nothing back. The better reader's steps win; where
/// one made both, `copies` have the last word. Returns the steps that only the worse one had.
pub(crate) fn add_archived(
    copies: &mut Copies,
    arrived: Copies,
    pager: &Pager<'_>,
) -> Vec<Line<Step>> {
    let mut leftovers = Vec::new();
    for (fidelity, mut new) in arrived {
        let Some(kept) = copies.get_mut(&fidelity) else {
            copies.insert(fidelity, SourceCopy { file: String::new(), ..new });
            continue;
        };
        let before = kept.draft.steps.len();
        if new.version == kept.version || fidelity == Fidelity::Spool {
            // A revert does not move the time on, so a tie must not count as newer.
            if kept.draft.head.updated >= new.draft.head.updated {
                new.draft.head.updated = None;
            }
            let formats = eddy_agent_logs::profile(&new.draft.head.agent)
                .map_or(&[][..], |profile| profile.formats);
            let times_are_fixed =
                formats.iter().any(|format| format.fidelity == fidelity && format.times_are_fixed);
            update(&mut kept.draft, new.draft, Overlap::Beside, times_are_fixed, pager);
        } else {
            if new.version > kept.version {
                mem::swap(&mut kept.draft, &mut new.draft);
                kept.version = new.version;
            }
            let evidence = Evidence { row_times: &[], is_whole: false };
            leftovers = correct(new.draft, &mut kept.draft, &evidence, pager);
        }
        if kept.draft.steps.len() > before {
            // This machine's file lacks what was just added, without having taken it back.
            kept.file.clear();
        }
    }
    leftovers
}
