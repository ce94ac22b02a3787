//! Finds the rows that a fork or a sub-agent has copied from the log of its parent.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use trajectory_format::Conversation;

use super::rows::{Payload, Row};

/// Rows are copied in one burst. A longer pause than this ends it.
const PAUSE: SignedDuration = SignedDuration::from_secs(1);
/// How many steps of the original a fork may have left out in a row.
const LOOK_AHEAD: usize = 1000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Copied {
    /// When the thread was made, from its id.
    born: Option<u64>,
    started: Option<Timestamp>,
    /// The number of the first row that is its own, where the header says so.
    first_own: Option<u64>,
    is_fork: bool,
    pub is_copying: bool,
    previous: Option<Timestamp>,
    /// The time of the last row that was a copy, in this piece.
    #[serde(skip)]
    pub until: Option<Timestamp>,
}

impl Copied {
    pub fn new(header: &Payload) -> Self {
        Self {
            born: milliseconds(&header.id.text()),
            started: header.timestamp.time(),
            first_own: header.subagent_history_start_ordinal.number(),
            is_fork: header.forked_from_id.is_set(),
            ..Self::default()
        }
    }

    /// The header of another thread has opened the log.
    pub fn begin(&mut self) {
        (self.is_fork, self.is_copying) = (true, true);
    }

    /// Whether this row, the next in the log, is a copy.
    pub fn includes(&mut self, row: &Row, payload: &Payload, at: Option<Timestamp>) -> bool {
        let is_own = row
            .ordinal
            .number::<u64>()
            .zip(self.first_own)
            .is_some_and(|(row, first)| row >= first);
        if is_own || !self.is_fork {
            return false;
        }
        let pause = at.zip(self.previous).map(|(at, previous)| at.duration_since(previous));
        self.previous = at;
        match milliseconds(&payload.turn_id.text()).zip(self.born) {
            Some((turn, born)) => self.is_copying = turn < born,
            // Some versions leave a copy its old time.
            None if at.is_some() && at < self.started => self.is_copying = true,
            None => self.is_copying &= pause.is_none_or(|pause| pause.abs() <= PAUSE),
        }
        if self.is_copying {
            self.until = self.until.max(at);
        }
        self.is_copying
    }
}

/// Gives the steps and calls that a fork has copied the ids and times that they have in the
/// original. Codex stamps a copy with the time of copying, and most ids are made of the time.
pub fn restore_ids(fork: &mut Conversation, until: Timestamp, original: &Conversation) {
    let mut rest = &original.steps[..];
    for step in fork.steps.iter_mut().take_while(|step| step.at <= Some(until)) {
        if let Some(place) = rest.iter().take(LOOK_AHEAD).position(|it| it.body == step.body) {
            (step.id, step.at) = (rest[place].id.clone(), rest[place].at);
            rest = &rest[place + 1..];
        }
    }
    let mut rest = &original.calls[..];
    for call in fork.calls.iter_mut().take_while(|call| call.at <= Some(until)) {
        if let Some(place) = rest.iter().take(LOOK_AHEAD).position(|it| it.usage == call.usage) {
            *call = rest[place].clone();
            rest = &rest[place + 1..];
        }
    }
}

/// The time in a version 7 UUID.
fn milliseconds(uuid: &str) -> Option<u64> {
    let digits = uuid.get(..13).filter(|_| uuid.len() == 36 && uuid.get(13..15) == Some("-7"))?;
    u64::from_str_radix(&digits.replace('-', ""), 16).ok()
}
