//! Finds the archived steps that a new one is a reading of: by id, else time, else position.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;

use jiff::Timestamp;
use trajectory_format::{Kind, Status, Step};

use super::payload::{is_talk, same_content, same_subject};
use crate::draft::{Id, Line, Pager};

/// How many steps of one time are compared with a new one. Without a bound, a source that gives
/// all its steps one time would cost the square of its length.
const SAME_TIME_TRIES: usize = 64;

pub(super) struct Matcher<'a, 'p> {
    kept: &'a [Line<Step>],
    pager: &'a Pager<'p>,
    taken: Vec<bool>,
    by_id: BTreeSet<(Kind, Id, usize)>,
    /// Each time, whether its step is reverted, and its place. So the best candidate comes first.
    by_time: BTreeSet<(Timestamp, bool, usize)>,
    /// Whether the source never changes the time of a step.
    times_are_fixed: bool,
    /// The place after the last that was found.
    cursor: usize,
    /// Whether a search by position has failed, after which the two have parted for good.
    have_parted: bool,
}

impl<'a, 'p> Matcher<'a, 'p> {
    pub fn new(kept: &'a [Line<Step>], times_are_fixed: bool, pager: &'a Pager<'p>) -> Self {
        let places = || kept.iter().enumerate();
        Self {
            kept,
            pager,
            taken: vec![false; kept.len()],
            by_id: places().filter_map(|(place, old)| Some((old.kind, old.id?, place))).collect(),
            by_time: places()
                .filter_map(|(place, old)| Some((old.at?, old.reverted, place)))
                .collect(),
            times_are_fixed,
            cursor: 0,
            have_parted: false,
        }
    }

    /// Takes the places of `step`: none if it is new, and several only if it has been emptied.
    pub fn find(&mut self, step: &Line<Step>) -> Range<usize> {
        let first = self.find_by_id(step).or_else(|| match step.at {
            Some(at) => self.find_by_time(step, at),
            None => self.find_by_position(step),
        });
        let Some(first) = first else { return 0..0 };
        let rest = (first + 1..self.kept.len()).take_while(|&place| {
            !self.taken[place] && self.went_together(step, &self.kept[place - 1], &self.kept[place])
        });
        let places = first..first + 1 + rest.count();
        self.taken[places.clone()].fill(true);
        self.cursor = self.cursor.max(places.end);
        places
    }

    /// The places that no step has taken.
    pub fn into_missed(self) -> impl Iterator<Item = usize> + use<> {
        self.taken.into_iter().enumerate().filter(|(_, taken)| !taken).map(|(place, _)| place)
    }

    /// An id is not enough: models that number their calls use the numbers again after a revert,
    /// and a message can be rewritten where it stands.
    fn find_by_id(&self, step: &Line<Step>) -> Option<usize> {
        let (kind, id) = (step.kind, step.id?);
        let same_id = self.by_id.range((kind, id, 0)..=(kind, id, usize::MAX));
        let mut places =
            same_id.rev().map(|&(.., place)| place).filter(|&place| !self.taken[place]);
        let has_moved =
            |place: usize| self.kept[place].at.zip(step.at).is_some_and(|(a, b)| a != b);
        let has_same_content = self.comparison(step, same_content);
        // Its own time goes first, so that the many steps of a reused id are not all loaded.
        let at_its_time = places
            .clone()
            .find(|&place| !has_moved(place) && (!is_talk(kind) || has_same_content(place)));
        if at_its_time.is_some() || self.times_are_fixed {
            return at_its_time;
        }
        places.find(|&place| has_moved(place) && has_same_content(place))
    }

    fn find_by_time(&mut self, step: &Line<Step>, at: Timestamp) -> Option<usize> {
        let same_time = (at, false, 0)..=(at, true, usize::MAX);
        while let Some(&first) = self.by_time.range(same_time.clone()).next()
            && self.taken[first.2]
        {
            self.by_time.remove(&first);
        }
        let has_same_subject = self.comparison(step, same_subject);
        self.by_time.range(same_time).take(SAME_TIME_TRIES).map(|&(.., place)| place).find(
            |&place| {
                !self.taken[place] && ids_allow(&self.kept[place], step) && has_same_subject(place)
            },
        )
    }

    /// The next step in order that agrees with `step`.
    fn find_by_position(&mut self, step: &Line<Step>) -> Option<usize> {
        if self.have_parted {
            return None;
        }
        let found = {
            let has_same_content = self.comparison(step, same_content);
            let agrees =
                |&place: &usize| ids_allow(&self.kept[place], step) && has_same_content(place);
            let ahead = || self.cursor..self.kept.len();
            let next_standing = ahead().find(|&place| !self.kept[place].reverted).filter(agrees);
            // An emptied step agrees with too much to be looked for, and may have shown nothing.
            if step.is_emptied {
                return next_standing;
            }
            next_standing.or_else(|| ahead().find(agrees))
        };
        self.have_parted = found.is_none();
        found
    }

    /// Applies `test` to the step at a place and to `new`, and loads them only if it must. `test`
    /// holds for a step and itself, and for steps of two kinds only if one is emptied.
    fn comparison(
        &self,
        new: &Line<Step>,
        test: fn(&Step, &Step) -> bool,
    ) -> impl Fn(usize) -> bool {
        let loaded = LazyCell::new(|| self.pager.load(new));
        move |place| {
            let old = &self.kept[place];
            let may_agree = old.kind == new.kind || old.is_emptied || new.is_emptied;
            old.is(new) || (may_agree && test(&self.pager.load(old), &loaded))
        }
    }

    /// Whether `first` and `second` were made of one step of the editor's, which is now `emptied`.
    fn went_together(&self, emptied: &Line<Step>, first: &Line<Step>, second: &Line<Step>) -> bool {
        emptied.is_emptied
            && (first.at, first.id, first.status) == (second.at, second.id, second.status)
            && match (first.kind, second.kind) {
                (Kind::Thinking, Kind::Reply) => true,
                (Kind::Reply, Kind::Prompt) => self.pager.load(emptied).was_question(),
                (_, Kind::Error) => first.status != Status::Done && first.at.is_some(),
                _ => false,
            }
    }
}

/// For two steps that were not matched by their ids.
fn ids_allow(old: &Line<Step>, new: &Line<Step>) -> bool {
    old.id.is_none() || new.id.is_none() || old.is_emptied || new.is_emptied
}
