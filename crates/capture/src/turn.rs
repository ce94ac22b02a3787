//! Tells an event that was delivered twice from the same words in a later turn.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::name::fingerprint;
use crate::schedule::Signal;

const TURNS_KEPT: usize = 16;
/// Two deliveries of one event were seen 60 ms apart; nobody types a prompt again this quickly.
const ECHO: SignedDuration = SignedDuration::from_secs(2);

/// Who speaks in a [`Turn`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The user.
    Prompt,
    /// The agent.
    Reply,
}

impl Side {
    /// What a turn of this side means for the schedule.
    pub fn signal(self) -> Signal {
        match self {
            Self::Prompt => Signal::Prompt,
            Self::Reply => Signal::Reply,
        }
    }

    /// The `type` of a transcript row, and the key of its text.
    pub(crate) fn keys(self) -> (&'static str, &'static str) {
        match self {
            Self::Prompt => ("user_input", "user_response"),
            Self::Reply => ("planner_response", "response"),
        }
    }
}

/// A prompt or reply as an event delivered it.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    /// Who speaks.
    pub side: Side,
    /// The words, unredacted.
    pub text: &'a str,
    /// The agent's id for the prompt and its reply together.
    pub execution_id: Option<&'a str>,
    /// The time that the agent gave.
    pub timestamp: Option<Timestamp>,
}

/// The fingerprint and time of a conversation's latest turns, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RecentTurns(Vec<(u64, Timestamp)>);

impl RecentTurns {
    /// The id of a new turn, or `None` for a repeat.
    ///
    /// An event that has an execution id or a time keeps its id when it is too old to be
    /// remembered here, so that the archive still takes it for one turn.
    pub(crate) fn admit(&mut self, turn: Turn<'_>, now: Timestamp) -> Option<String> {
        let execution = turn.execution_id.unwrap_or_default();
        let print = fingerprint(&[turn.side.keys().0, execution, turn.text]);
        let at = turn.timestamp.unwrap_or(now);

        let mut same_words_before = false;
        for (age, &(_, seen_at)) in
            self.0.iter().rev().enumerate().filter(|(_, (seen, _))| *seen == print)
        {
            let echoes = at.duration_since(seen_at).abs() <= ECHO;
            let repeats = match (turn.execution_id, turn.timestamp) {
                (Some(_), None) => true,
                (Some(_), Some(_)) => echoes,
                (None, stamp) => stamp == Some(seen_at) || (echoes && age == 0),
            };
            if repeats {
                return None;
            }
            same_words_before = true;
        }

        self.0.push((print, at));
        self.0.drain(..self.0.len().saturating_sub(TURNS_KEPT));
        let is_unique = turn.execution_id.is_some() && !same_words_before;
        let id = if is_unique { print } else { fingerprint(&[&format!("{print} {at}")]) };
        Some(format!("{id:016x}"))
    }
}
