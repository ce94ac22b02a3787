//! Composes the checkpoints of a project into one page, most urgent first.

mod cautions;
mod standing;

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::cite::{self, MAX_NAME, Source};
use crate::page::{Section, lay_out};
use crate::text::clip;

/// The most bytes of a brief. With a line break after it, that is under 4 KB by either count.
pub const BRIEF_BYTES: usize = 3999;

/// The longest note, in bytes.
pub const MAX_NOTE: usize = 1000;

/// How many conversations before the last are named.
const EARLIER_TOPICS: usize = 3;

/// The project as it is now.
#[derive(Clone, Debug)]
pub struct Present {
    /// The project's name.
    pub name: String,

    /// The branch that is checked out.
    pub branch: Option<String>,
    /// The time.
    pub now: Timestamp,
}

/// All that a brief is made from.
#[derive(Clone, Debug)]
pub struct Brief {
    /// The project as it is now.
    pub present: Present,
    /// The user's notes and their times, newest first.
    pub notes: Vec<(Timestamp, String)>,
    /// The checkpoints: the user's own, then the teammates', each newest first.
    pub sources: Vec<Source>,
}

impl Brief {
    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.sources.is_empty()
    }

    /// The brief in at most `room` bytes, framed for a model; one plain line if it is empty.
    pub fn text(&self, room: usize) -> String {
        let name = clip(&self.present.name, MAX_NAME);
        if self.is_empty() {
            return format!("Nothing is remembered about {name} yet.");
        }
        let title = format!("# Brief for {name}\n[ID#N] is step N of `eddy show ID`.");
        eddy_quote::frame(&lay_out(
            &title,
            &self.sections(),
            room.saturating_sub(eddy_quote::FRAME_BYTES),
        ))
    }

    /// All that there is to say, however long.
    pub fn sections(&self) -> Vec<Section> {
        let Self { present, notes, sources } = self;
        let branch = present.branch.as_deref();
        let failures = standing::failures(sources, branch);
        let notes = notes
            .iter()
            .map(|(at, text)| format!("{} ({})", clip(text, MAX_NOTE), present.age(Some(*at))));
        let claims = failures.iter().filter_map(|(source, failure)| source.claim(failure));
        let quotes = |found: Vec<(&Source, _)>, lead| -> Vec<_> {
            found.into_iter().map(|(source, quote)| source.quote(lead, quote)).collect()
        };
        let loops = [
            quotes(standing::questions(sources), "Unanswered: "),
            quotes(standing::todos(sources), ""),
        ];
        vec![
            Section::new("The user's notes", 3, notes),
            Section::new("Verify before trusting", 5, claims.chain(cautions::of(sources, present))),
            Section::new(
                "Open failures",
                3,
                failures.iter().map(|(source, one)| source.failure(one, branch)),
            ),
            Section::new("Left open", 4, loops.concat()),
            Section::new("The user's instructions", 8, quotes(standing::instructions(sources), "")),
            Section::new("Decisions and findings", 3, quotes(standing::decisions(sources), "")),
            Section::new("Last topic", 4, self.last_topic()),
            Section::new("Other recent topics", 2, self.other_topics()),
        ]
    }

    fn last_topic(&self) -> Vec<String> {
        let Some(last) = self.own_topics().next() else { return Vec::new() };
        let checkpoint = &last.checkpoint;
        let mut lines = vec![self.topic(last)];
        let asked = checkpoint.asked.first().filter(|asked| asked.text != checkpoint.title);
        lines.extend(asked.map(|asked| last.quote("Asked: ", asked)));
        lines.extend(last.stop());
        if let Some(latest) = checkpoint.files.last() {
            let files: Vec<_> = checkpoint.files.iter().rev().map(cite::file).collect();
            lines.push(last.cite(&format!("Changed {}", cite::some_of(&files, 5)), latest.step));
        }
        let checks = checkpoint.passes.iter().rev().filter(|pass| pass.is_check());
        lines.extend(checks.take(2).map(|pass| last.pass(pass)));
        lines
    }

    fn other_topics(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let teammates = self
            .sources
            .iter()
            .filter(|source| source.teammate.as_ref().is_some_and(|name| seen.insert(name)));
        let own = self.own_topics().skip(1).take(EARLIER_TOPICS);
        teammates.chain(own).map(|source| self.topic(source)).collect()
    }

    /// The user's conversations, without those that one agent held with another.
    fn own_topics(&self) -> impl Iterator<Item = &Source> {
        self.sources
            .iter()
            .filter(|source| source.teammate.is_none() && !source.checkpoint.delegated)
    }

    fn topic(&self, source: &Source) -> String {
        let checkpoint = &source.checkpoint;
        let age = self.present.age(checkpoint.updated);
        source.cite(&format!("“{}” ({}, {age})", checkpoint.title, checkpoint.agent), 0)
    }
}

impl Present {
    /// How long ago `then` was, in round words.
    pub(crate) fn age(&self, then: Option<Timestamp>) -> String {
        let Some(then) = then else { return "undated".to_owned() };
        match self.now.duration_since(then).as_mins() {
            ..2 => "just now".to_owned(),
            minutes @ ..120 => format!("{minutes} minutes ago"),
            minutes @ ..2880 => format!("{} hours ago", minutes / 60),
            minutes @ ..129_600 => format!("{} days ago", minutes / 1440),
            minutes => format!("{} months ago", minutes / 43_200),
        }
    }
}
