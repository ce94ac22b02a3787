//! Brings a new reading of a source into the copy that the archive has of it.

use std::collections::HashMap;

use jiff::Timestamp;
use trajectory_format::{Conversation, Kind, ModelCall, Status, Step};

use super::payload::{differ_only_in_redaction, join, same_content, same_subject};

/// How a new reading relates to the archived copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// All of the same file again, so a step that is missing was taken back.
    Whole,
    /// The same file, which need not hold every step.
    Part,
    /// Another file or a backup, which may be older.
    Duplicate,
}

/// Updates matched steps in place and appends the others, so that no step's number changes.
pub(crate) fn update(kept: &mut Conversation, new: Conversation, reading: Reading) {
    let before = kept.steps.clone();
    let is_older = reading == Reading::Duplicate && new.updated < kept.updated;
    let mut matcher = Matcher::new(&before);
    for step in new.steps {
        let (places, side_branch) = (matcher.find(&step), step.side_branch);
        match places[..] {
            [] if step.is_emptied() => {}
            [] => kept.steps.push(step),
            [place] if is_older => {
                let latest = kept.steps[place].clone();
                join(&mut kept.steps[place], step);
                join(&mut kept.steps[place], latest);
            }
            [place] => join(&mut kept.steps[place], step),
            _ => places.iter().for_each(|&place| join(&mut kept.steps[place], step.clone())),
        }
        // A fork does not take back what another fork went on from.
        for &place in places.iter().filter(|_| reading == Reading::Duplicate) {
            kept.steps[place].side_branch = before[place].side_branch && side_branch;
        }
    }
    if reading == Reading::Whole {
        // A cleared step may have lost all that it could be known by.
        let missing = kept.steps.iter_mut().zip(&matcher.taken).filter(|(_, taken)| !**taken);
        missing.for_each(|(step, _)| step.reverted = step.status != Status::Cleared);
    }

    if kept.steps != before {
        kept.updated = kept.updated.max(new.updated);
    }
    kept.started = kept.started.into_iter().chain(new.started).min();
    for (old, new) in [
        (&mut kept.title, new.title),
        (&mut kept.project, new.project),
        (&mut kept.branch, new.branch),
    ] {
        let same =
            old.as_ref().zip(new.as_ref()).is_some_and(|(a, b)| differ_only_in_redaction(a, b));
        *old = if is_older || same { old.take().or(new) } else { new.or(old.take()) };
    }
    add_aliases(kept, new.aliases.into_iter().chain([new.id]));
    add_calls(&mut kept.calls, new.calls);
}

pub(super) fn add_aliases(kept: &mut Conversation, ids: impl Iterator<Item = String>) {
    for id in ids {
        if id != kept.id && !kept.aliases.contains(&id) {
            kept.aliases.push(id);
        }
    }
}

/// Tokens that were spent stay spent, and a call that is read again counts once.
fn add_calls(kept: &mut Vec<ModelCall>, new: Vec<ModelCall>) {
    let key = |call: &ModelCall| match &call.id {
        Some(id) => (Some(id.clone()), None, 0),
        // A running total of cost has no tokens, and its time moves on.
        None if call.usage.input_tokens == 0 => (None, None, 0),
        None => (None, call.at, call.usage.input_tokens),
    };
    let mut places: HashMap<_, Vec<usize>> = HashMap::new();
    for (place, call) in kept.iter().enumerate().rev() {
        places.entry(key(call)).or_default().push(place);
    }
    for call in new {
        match places.get_mut(&key(&call)).and_then(Vec::pop) {
            Some(place) if call.usage.output_tokens >= kept[place].usage.output_tokens => {
                kept[place] = call
            }
            Some(_) => {}
            None => kept.push(call),
        }
    }
}

/// Finds the archived steps that a new one is a reading of: by id, else time, else position.
struct Matcher<'a> {
    kept: &'a [Step],
    taken: Vec<bool>,
    by_id: HashMap<(Kind, &'a str), usize>,
    by_time: HashMap<Timestamp, Vec<usize>>,
    /// Where the search by position goes on.
    cursor: usize,
}

impl<'a> Matcher<'a> {
    fn new(kept: &'a [Step]) -> Self {
        let mut by_id = HashMap::new();
        let mut by_time: HashMap<_, Vec<_>> = HashMap::new();
        for (place, step) in kept.iter().enumerate().rev() {
            if let Some(id) = &step.id {
                by_id.insert((step.kind(), id.as_str()), place);
            }
            if let Some(at) = step.at {
                by_time.entry(at).or_default().push(place);
            }
        }
        Self { kept, taken: vec![false; kept.len()], by_id, by_time, cursor: 0 }
    }

    fn find(&mut self, step: &Step) -> Vec<usize> {
        let by_id = step.id.as_deref().and_then(|id| self.by_id.get(&(step.kind(), id)));
        let places = match (by_id, step.at) {
            (Some(&place), _) if !self.taken[place] => vec![place],
            (_, Some(at)) => self.find_by_time(step, at),
            _ => self.find_by_position(step).into_iter().collect(),
        };
        for &place in &places {
            self.taken[place] = true;
            self.cursor = self.cursor.max(place + 1);
        }
        places
    }

    fn find_by_time(&mut self, step: &Step, at: Timestamp) -> Vec<usize> {
        let Some(places) = self.by_time.get_mut(&at) else { return Vec::new() };
        while places.pop_if(|place| self.taken[*place]).is_some() {}
        let mut candidates = places.iter().rev().copied().filter(|&place| {
            let old = &self.kept[place];
            !self.taken[place] && (old.id.is_none() || step.id.is_none()) && same_subject(old, step)
        });
        let Some(first) = candidates.next() else { return Vec::new() };
        // One message gives thinking and a reply, and is emptied as a whole.
        let whole_message = step.is_emptied() && self.kept[first].kind() == Kind::Thinking;
        let reply = whole_message.then(|| candidates.next()).flatten();
        [first]
            .into_iter()
            .chain(reply.filter(|&place| self.kept[place].kind() == Kind::Reply))
            .collect()
    }

    /// The next step in order that agrees with `step`. After a miss the two have parted for good.
    fn find_by_position(&mut self, step: &Step) -> Option<usize> {
        let agrees = |&place: &usize| {
            let old = &self.kept[place];
            !self.taken[place] && (old.id.is_none() || step.id.is_none()) && same_content(old, step)
        };
        let ahead = || self.cursor..self.kept.len();
        let next_standing = ahead().find(|&place| !self.kept[place].reverted);
        let found = next_standing.filter(agrees).or_else(|| ahead().find(agrees));
        if found.is_none() {
            self.cursor = self.kept.len();
        }
        found
    }
}
