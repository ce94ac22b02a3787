//! Composes the facts of a project into one page, the most useful first.

use jiff::Timestamp;

use crate::digest::Digest;
use crate::dismissal::Dismissal;
use crate::fact::{Fact, FactKind, MAX_NAME, MAX_NOTE, Source};
use crate::page::{Section, lay_out};
use crate::progress::Present;
use crate::text::clip;

/// The most bytes of a brief. With a line break after it, that is under 4 KB by either count.
pub const BRIEF_BYTES: usize = 3999;

/// Each section's heading, and the kinds of fact in it with the most lines of each.
const SECTIONS: [(&str, &[(FactKind, usize)]); 6] = [
    ("Where work stands", &[(FactKind::Work, 8)]),
    ("The user's rules", &[(FactKind::Rule, 10), (FactKind::Habit, 7)]),
    ("What works here", &[(FactKind::Command, 1), (FactKind::Pitfall, 4)]),
    ("Still open", &[(FactKind::Open, 4)]),
    ("Decisions in force", &[(FactKind::Decision, 3)]),
    ("Agents' notes, not confirmed by the user", &[(FactKind::Note, 6)]),
];

/// All that a brief is made from.
#[derive(Clone, Debug)]
pub struct Brief {
    /// The project as it is now.
    pub present: Present,
    /// The user's notes and their times, newest first.
    pub notes: Vec<(Timestamp, String)>,
    /// What stands of the user's own conversations.
    pub digest: Digest,
    /// What stands of each teammate's.
    pub teammates: Vec<Digest>,
    /// What was taken out.
    pub dismissals: Vec<Dismissal>,
}

impl Brief {
    /// Adds the teammates' checkpoints, which come newest first. One person's work settles nothing
    /// of another's.
    pub fn add_teammates(&mut self, mut sources: Vec<Source>) {
        sources.sort_by(|a, b| a.teammate.cmp(&b.teammate));
        let each = sources.chunk_by(|a, b| a.teammate == b.teammate);
        self.teammates.extend(each.map(|own| Digest::of(own, &[])));
    }

    /// Leaves out what comes from one conversation, for a reader who is in it.
    pub fn leave_out(&mut self, conversation: &str) {
        self.digest.work.retain(|work| work.citation.conversation != conversation);
        self.digest.facts.retain(|fact| fact.citation.conversation != conversation);
    }

    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.facts().is_empty()
    }

    /// Every fact that stands: the user's own, and then the teammates'.
    pub fn facts(&self) -> Vec<Fact> {
        let mut facts = self.present.progress(&self.digest.work);
        facts.extend(self.digest.facts.iter().cloned());
        for digest in &self.teammates {
            facts.extend(digest.work.first().map(|work| self.present.summary("", work, &[])));
            facts
                .extend(digest.facts.iter().filter(|fact| fact.kind != FactKind::Command).cloned());
        }
        facts.retain(|fact| {
            !self.present.checkout.has_ended(fact)
                && !self.dismissals.iter().any(|one| one.covers(fact))
        });
        join_commands(&mut facts);
        facts
    }

    /// The brief in at most `room` bytes, framed for a model; one plain line if it is empty.
    pub fn text(&self, room: usize) -> String {
        let name = clip(&self.present.name, MAX_NAME);
        let sections = self.sections_within(|most| most);
        if sections.iter().all(|section| section.lines.is_empty()) {
            return format!("Nothing is remembered about {name} yet.");
        }
        let title = format!(
            "# Brief for {name}\n[ID#N] is step N of `eddy show ID`. `eddy dismiss ID#N` removes a wrong line."
        );
        eddy_quote::frame(&lay_out(&title, &sections, room.saturating_sub(eddy_quote::FRAME_BYTES)))
    }

    /// All that there is to say, however long.
    pub fn sections(&self) -> Vec<Section> {
        self.sections_within(|_| usize::MAX)
    }

    /// `limit` gives the most lines of a kind from each person.
    fn sections_within(&self, limit: fn(usize) -> usize) -> Vec<Section> {
        let note = |(at, text): &(Timestamp, String)| {
            format!("{} ({})", clip(text, MAX_NOTE), self.present.age(Some(*at)))
        };
        let mut sections = vec![Section::new("The user's notes", self.notes.iter().map(note))];
        let facts = self.facts();
        for (heading, kinds) in SECTIONS {
            let mut lines = Vec::new();
            for person in facts.chunk_by(|a, b| a.citation.teammate == b.citation.teammate) {
                for &(kind, most) in kinds {
                    lines.extend(person.iter().filter(|fact| fact.kind == kind).take(limit(most)));
                }
            }
            sections.push(Section::new(heading, lines));
        }
        sections
    }
}

/// Makes one line of the commands, if any of them is more than an agent would guess.
fn join_commands(facts: &mut Vec<Fact>) {
    let place = facts.iter().position(|fact| fact.kind == FactKind::Command);
    let commands: Vec<_> = facts.extract_if(.., |fact| fact.kind == FactKind::Command).collect();
    if let (Some(place), Some(telling)) = (place, commands.iter().find(|fact| !fact.is_obvious)) {
        let texts: Vec<_> = commands.iter().map(|fact| fact.text.as_str()).collect();
        facts.insert(place, Fact { text: texts.join(". "), ..telling.clone() });
    }
}
