//! Finds the archived steps that a new one is a reading of: by id, else time, else position.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;
use trajectory_format::{Kind, Status, Step};

use super::payload::{is_talk, same_content, same_subject};

/// How many steps of one time are compared with a new one. Without a bound, a source that gives
/// all its steps one time would cost the square of its length.
const SAME_TIME_TRIES: usize = 64;

pub(super) struct Matcher<'a> {
    kept: &'a [Step],
    taken: Vec<bool>,
    by_id: HashMap<(Kind, &'a str), Vec<usize>>,
    /// The places of the steps of each time. The best candidate, the earliest that is not reverted,
    /// is at the end of its list, so that it can be popped once it is taken.
    by_time: HashMap<Timestamp, Vec<usize>>,
    /// Whether the source never changes the time of a step.
    times_are_fixed: bool,
    /// The place after the last that was found.
    cursor: usize,
    /// Whether a search by position has failed, after which the two have parted for good.
    have_parted: bool,
}

impl<'a> Matcher<'a> {
    pub fn new(kept: &'a [Step], times_are_fixed: bool) -> Self {
        let mut by_id: HashMap<_, Vec<_>> = HashMap::new();
        let mut by_time: HashMap<_, Vec<_>> = HashMap::new();
        for (place, step) in kept.iter().enumerate().rev() {
            if let Some(id) = &step.id {
                by_id.entry((step.kind(), id.as_str())).or_default().push(place);
            }
            if let Some(at) = step.at {
                by_time.entry(at).or_default().push(place);
            }
        }
        for places in by_time.values_mut() {
            places.sort_by_key(|&place| !kept[place].reverted);
        }
        let taken = vec![false; kept.len()];
        Self { kept, taken, by_id, by_time, times_are_fixed, cursor: 0, have_parted: false }
    }

    /// Takes the places of `step`: none if it is new, and several only if it has been emptied.
    pub fn find(&mut self, step: &Step) -> Range<usize> {
        let first = self.find_by_id(step).or_else(|| match step.at {
            Some(at) => self.find_by_time(step, at),
            None => self.find_by_position(step),
        });
        let Some(first) = first else { return 0..0 };
        let rest = (first + 1..self.kept.len()).take_while(|&place| {
            !self.taken[place] && went_together(step, &self.kept[place - 1], &self.kept[place])
        });
        let places = first..first + 1 + rest.count();
        self.taken[places.clone()].fill(true);
        self.cursor = self.cursor.max(places.end);
        places
    }

    /// The places that no step has taken.
    pub fn missed(&self) -> impl Iterator<Item = usize> {
        (0..self.kept.len()).filter(|&place| !self.taken[place])
    }

    /// An id is not enough: models that number their calls use the numbers again after a revert,
    /// and a message can be rewritten where it stands.
    fn find_by_id(&self, step: &Step) -> Option<usize> {
        let places = self.by_id.get(&(step.kind(), step.id.as_deref()?))?;
        places.iter().copied().filter(|&place| !self.taken[place]).find(|&place| {
            let old = &self.kept[place];
            if old.at.zip(step.at).is_some_and(|(a, b)| a != b) {
                !self.times_are_fixed && same_content(old, step)
            } else {
                !is_talk(step.kind()) || same_content(old, step)
            }
        })
    }

    fn find_by_time(&mut self, step: &Step, at: Timestamp) -> Option<usize> {
        let places = self.by_time.get_mut(&at)?;
        while places.pop_if(|place| self.taken[*place]).is_some() {}
        places.iter().rev().take(SAME_TIME_TRIES).copied().find(|&place| {
            let old = &self.kept[place];
            !self.taken[place] && ids_allow(old, step) && same_subject(old, step)
        })
    }

    /// The next step in order that agrees with `step`.
    fn find_by_position(&mut self, step: &Step) -> Option<usize> {
        if self.have_parted {
            return None;
        }
        let agrees = |&place: &usize| {
            ids_allow(&self.kept[place], step) && same_content(&self.kept[place], step)
        };
        let ahead = || self.cursor..self.kept.len();
        let next_standing = ahead().find(|&place| !self.kept[place].reverted).filter(agrees);
        // An emptied step agrees with too much to be looked for, and may have shown nothing.
        if step.is_emptied() {
            return next_standing;
        }
        let found = next_standing.or_else(|| ahead().find(agrees));
        self.have_parted = found.is_none();
        found
    }
}

/// For two steps that were not matched by their ids.
fn ids_allow(old: &Step, new: &Step) -> bool {
    old.id.is_none() || new.id.is_none() || old.is_emptied() || new.is_emptied()
}

/// Whether `first` and `second` were made of one step of the editor's, which is now `emptied`.
fn went_together(emptied: &Step, first: &Step, second: &Step) -> bool {
    emptied.is_emptied()
        && (first.at, &first.id, first.status) == (second.at, &second.id, second.status)
        && match (first.kind(), second.kind()) {
            (Kind::Thinking, Kind::Reply) => true,
            (Kind::Reply, Kind::Prompt) => emptied.was_question(),
            (_, Kind::Error) => first.status != Status::Done && first.at.is_some(),
            _ => false,
        }
}
