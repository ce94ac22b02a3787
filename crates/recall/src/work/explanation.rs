//! Picks the passage in which an agent says why: what caused an error, or what an edit is for.

use std::ops::Range;

use foldhash::HashMap;
use trajectory_format::Body;

use super::transcript::Transcript;
use super::{Quote, places};
use crate::error::Result;
use crate::index::words::words;
use crate::search::stop_words::is_stop_word;

/// How much of a passage is read and quoted, in characters.
const PASSAGE_CHARS: usize = 320;

/// A shorter passage explains nothing.
const MIN_PASSAGE_BYTES: usize = 30;

/// How much of a text is read for its words.
const TOPIC_BYTES: usize = 8000;

/// What a passage gains for naming a file or an identifier of the topic, for another word of it,
/// and for all of them at most.
const NAME_POINTS: u32 = 4;
const WORD_POINTS: u32 = 1;
const MAX_TOPIC_POINTS: u32 = 8;

/// What it gains for giving a cause, and for standing right beside the step.
const CAUSE_POINTS: u32 = 4;
const BESIDE_POINTS: u32 = 3;

/// A passage needs more than a cause, or a name, alone.
const MIN_POINTS: u32 = 5;

#[rustfmt::skip]
const CAUSES: &[&str] = &[
    "because", "cause", "the issue", "the problem", "the bug", "the fix", "due to", "so that",
    ", so ", "since ", "instead of", "rather than", "otherwise", "to avoid", "to prevent", "needs ",
    "requires ", "n't ", "n’t ", "原因", "ため", "ので", "必要", "問題", "因为", "因為", "由于", "导致", "導致", "所以",
    "避免", "需要", "问题", "때문", "원인",
];

/// How a sentence opens that only says what comes next.
const NARRATION: &[&str] =
    &["let me ", "now let", "let's ", "now i", "next, ", "i'll ", "次に", "接下来", "现在"];

/// What a report of progress has.
const STATUS: &[&str] = &["now pass", "tests pass", "is clean", "pushed", "プッシュ", "推送"];

/// The words that a passage about something would use, each with its points.
#[derive(Default)]
pub(super) struct Topic(HashMap<String, u32>);

impl Topic {
    pub fn add_text(&mut self, text: &str) {
        let text = &text[..text.floor_char_boundary(TOPIC_BYTES)];
        for word in words(text).map(|range| &text[range]) {
            if word.len() > 3 && !is_stop_word(word) {
                let points = if is_identifier(word) { NAME_POINTS } else { WORD_POINTS };
                self.add(word, points);
            }
        }
    }

    pub fn add_file(&mut self, path: &str) {
        let name = places::file_name(path);
        if let Some(stem) = words(name).map(|range| &name[range]).next() {
            self.add(stem, NAME_POINTS);
        }
    }

    /// The points of the distinct words of the topic that a text has.
    pub fn relevance(&self, text: &str) -> u32 {
        let text = text[..text.floor_char_boundary(TOPIC_BYTES)].to_lowercase();
        let mut found: Vec<_> =
            words(&text).filter_map(|word| self.0.get_key_value(&text[word])).collect();
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|(_, points)| points).sum()
    }

    fn add(&mut self, word: &str, points: u32) {
        let known = self.0.entry(word.to_lowercase()).or_default();
        *known = points.max(*known);
    }
}

/// The passage of the replies among `steps` that best explains the topic. `beside` are the steps
/// whose replies are about it in any case.
pub(super) fn find(
    transcript: &mut Transcript<'_>,
    steps: Range<u32>,
    beside: Range<u32>,
    topic: &Topic,
) -> Result<Option<Quote>> {
    let mut best = (MIN_POINTS - 1, None);
    for number in steps {
        let Some(step) = transcript.step(number)? else { break };
        let (Body::Reply { text }, true) = (&step.body, step.stands()) else { continue };
        for passage in passages(text) {
            let points = points(passage, topic, beside.contains(&number));
            if points > best.0 {
                best = (points, Some((number, passage.to_owned())));
            }
        }
    }
    let quote = |(step, passage): (u32, String)| {
        let text = passage.trim_start_matches(['-', '>', ' ']).trim_end_matches([':', '：']);
        Quote { step, text: eddy_quote::line(&text.replace("**", ""), PASSAGE_CHARS) }
    };
    Ok(best.1.map(quote))
}

/// The lines that a diff adds or removes.
pub(super) fn changed_lines(diff: &str) -> String {
    let lines = trajectory_format::diff::hunks(diff).split_inclusive('\n');
    lines.filter(|line| line.starts_with(['+', '-'])).collect()
}

fn points(passage: &str, topic: &Topic, is_beside: bool) -> u32 {
    let lower = passage.to_lowercase();
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let relevance = topic.relevance(&lower).min(MAX_TOPIC_POINTS);
    let is_narration = NARRATION.iter().any(|start| lower.starts_with(start)) || has(STATUS);
    let gives_cause = has(CAUSES) && (is_beside || relevance > 2 * WORD_POINTS);
    let points =
        if gives_cause { CAUSE_POINTS } else { 0 } + if is_beside { BESIDE_POINTS } else { 0 };
    points + if is_narration { relevance / 2 } else { relevance }
}

/// The lines of prose in a reply, each a little longer at most than what is quoted of it.
fn passages(reply: &str) -> impl Iterator<Item = &str> {
    let lines = reply.split("```").step_by(2).flat_map(str::lines).map(str::trim);
    let prose = lines.filter(|line| {
        line.len() >= MIN_PASSAGE_BYTES
            && !line.starts_with(['#', '|'])
            && !line.ends_with(['?', '？'])
    });
    prose
        .map(|line| line.char_indices().nth(PASSAGE_CHARS + 20).map_or(line, |(at, _)| &line[..at]))
}

/// `user_id`, `userId` or `E0308`, but not `User`.
fn is_identifier(word: &str) -> bool {
    let has = |test: fn(char) -> bool| word.chars().skip(1).any(test);
    word.starts_with(char::is_alphabetic)
        && (has(|c| c == '_' || c.is_numeric())
            || (has(char::is_uppercase) && has(char::is_lowercase)))
}
