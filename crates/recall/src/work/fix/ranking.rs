//! Orders the cases of an error by how much they prove, and tells each cure once.

use std::collections::BTreeSet;

use super::cases::Draft;
use super::reports::Source;

/// A cure of more edits and commands than this hides what mattered among the rest.
const SHORT_CURE_STEPS: usize = 12;

/// What a case has to offer, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    /// A few things were changed, and it passed.
    Cured,
    /// Much was changed, and it passed.
    CuredAtLength,
    /// Another command took its place, or it was reported and something was done.
    Answered,
    /// It passed with no change on record.
    Vanished,
    PassedElsewhere,
    /// Something printed it without failing, and edits followed.
    Seen,
    Open,
}

impl Tier {
    /// `source` is `None` for a failed command.
    pub fn of(draft: &Draft, source: Option<Source>) -> Self {
        let Draft { episode, late, change, .. } = draft;
        match source {
            Some(Source::Output) => Self::Seen,
            Some(Source::Report) if !late.is_empty() => Self::Answered,
            _ if episode.successor.is_some() => Self::Answered,
            _ if episode.pass.is_none() => Self::Open,
            _ if !episode.passed_in_place() => Self::PassedElsewhere,
            _ if late.len() > SHORT_CURE_STEPS => Self::CuredAtLength,
            _ if late.is_empty() && change.is_none() => Self::Vanished,
            _ => Self::Cured,
        }
    }
}

/// Drafts, which are added newest first.
#[derive(Default)]
pub(super) struct Ranking(Vec<(Tier, Draft)>);

impl Ranking {
    /// Adds a draft, or counts it with one that ended with the same run or in the same way.
    pub fn add(&mut self, tier: Tier, mut draft: Draft) {
        let pass = |draft: &Draft| draft.episode.pass.as_ref().map(|it| (it.summary.key, it.step));
        let is_same = |(known_tier, known): &&mut (Tier, Draft)| {
            let is_alike = *known_tier == tier && way(known).is_some() && way(known) == way(&draft);
            is_alike || (pass(known).is_some() && pass(known) == pass(&draft))
        };
        match self.0.iter_mut().find(is_same) {
            Some(known) if known.0 <= tier => known.1.episode.times += draft.episode.times,
            Some(known) => {
                draft.episode.times += known.1.episode.times;
                *known = (tier, draft);
            }
            None => self.0.push((tier, draft)),
        }
    }

    /// How many drafts no later one can come before.
    pub fn settled(&self) -> usize {
        self.0.iter().filter(|(tier, _)| *tier == Tier::Cured).count()
    }

    pub fn into_drafts(mut self) -> Vec<Draft> {
        self.0.sort_by_key(|(tier, _)| *tier);
        self.0.into_iter().map(|(_, draft)| draft).collect()
    }
}

/// For a cure that lies in the command alone: the project, and how the command changed.
fn way(draft: &Draft) -> Option<(&Option<String>, &Option<BTreeSet<String>>)> {
    let Draft { episode, late, change, .. } = draft;
    let has_ended = episode.passed_in_place() || episode.successor.is_some();
    (has_ended && late.is_empty()).then_some((&episode.first.summary.project, change))
}
