//! Cuts the part of a step that shows why it matched.

use std::ops::Range;

use foldhash::HashMap;

use super::clues::{Clue, Role};
use super::stop_words::is_stop_word;
use crate::index::base_form;
use crate::index::words::{terms, words};
use crate::quote;

/// About how long a snippet is, and how much of it comes before the first match, in bytes.
const SNIPPET_BYTES: usize = 200;
const LEAD_BYTES: usize = 50;

/// Knows which words the query asked for.
pub(super) struct Highlighter<'a> {
    /// The terms, those of the rarest clue first.
    wanted: Vec<&'a str>,
    /// The word of the history that each wanted term was first seen as.
    pub spellings: HashMap<&'a str, String>,
}

struct Mark {
    word: Range<usize>,
    term: usize,
}

impl<'a> Highlighter<'a> {
    pub fn new(clues: &'a [Clue]) -> Self {
        let own = clues.iter().filter(|clue| clue.role != Role::Verbatim);
        let wanted = own.flat_map(|clue| clue.phrase.iter().flatten().map(String::as_str));
        Self { wanted: wanted.take(64).collect(), spellings: HashMap::default() }
    }

    /// One line of plain text, and where the query's words are in it.
    pub fn snippet(&mut self, text: &str) -> (String, Vec<Range<usize>>) {
        let focus = self.densest(&self.marks(text)).unwrap_or(0);
        let in_reach = focus <= LEAD_BYTES;
        let line_start = text[..focus].rfind('\n').filter(|_| !in_reach).map_or(0, |at| at + 1);
        let mut start = text.floor_char_boundary(focus.saturating_sub(LEAD_BYTES)).max(line_start);
        if start > line_start {
            start += text[start..focus].find(' ').unwrap_or(0);
        }
        let mut end = text.floor_char_boundary(start + SNIPPET_BYTES);
        if end < text.len() {
            end = text[focus..end]
                .rfind([' ', '\n'])
                .filter(|&at| at > LEAD_BYTES)
                .map_or(end, |at| focus + at);
        }
        let ellipsis = |cut: bool| if cut { "…" } else { "" };
        let line = quote::line(&text[start..end], usize::MAX);
        let snippet =
            format!("{}{line}{}", ellipsis(start > 0), ellipsis(!text[end..].trim().is_empty()));

        let mut highlights: Vec<Range<usize>> = Vec::new();
        for Mark { word, term } in self.marks(&snippet) {
            self.spellings
                .entry(self.wanted[term])
                .or_insert_with(|| snippet[word.clone()].to_owned());
            match highlights.last_mut() {
                Some(last) if last.end >= word.start => last.end = word.end,
                _ => highlights.push(word),
            }
        }
        (snippet, highlights)
    }

    fn marks(&self, text: &str) -> Vec<Mark> {
        let mut known: HashMap<&str, Vec<String>> = HashMap::default();
        let mut marks = Vec::new();
        for word in words(text).filter(|word| self.may_match(&text[word.clone()])) {
            let spelled = &text[word.clone()];
            let own = known.entry(spelled).or_insert_with(|| terms(spelled));
            let matching = (0..self.wanted.len())
                .filter(|&term| own.iter().any(|own| own == self.wanted[term]));
            marks.extend(matching.map(|term| Mark { word: word.clone(), term }));
        }
        // A quoted "of" would otherwise light up all over.
        let telling: Vec<_> =
            marks.iter().map(|mark| !is_stop_word(&text[mark.word.clone()])).collect();
        let near_telling = |place: usize| {
            let beside =
                |other: usize| marks[other].word.start.abs_diff(marks[place].word.start) < 16;
            (place.saturating_sub(2)..marks.len().min(place + 3))
                .any(|other| telling[other] && beside(other))
        };
        let none_telling = !telling.contains(&true);
        let keep: Vec<_> =
            (0..marks.len()).map(|place| none_telling || near_telling(place)).collect();
        marks.into_iter().zip(keep).filter_map(|(mark, keep)| keep.then_some(mark)).collect()
    }

    /// Spares most words the stemmer: a plain word and its term begin alike.
    fn may_match(&self, word: &str) -> bool {
        let bytes = word.as_bytes();
        let is_plain =
            bytes[0].is_ascii_alphabetic() && bytes[1..].iter().all(u8::is_ascii_lowercase);
        let first = base_form(word).as_bytes()[0].to_ascii_lowercase();
        !is_plain || self.wanted.iter().any(|term| term.as_bytes()[0] == first)
    }

    /// The start of the stretch with the most different terms; rarer clues break a tie.
    fn densest(&self, marks: &[Mark]) -> Option<usize> {
        let stretch = |first: usize| {
            let end = marks[first].word.start + SNIPPET_BYTES - LEAD_BYTES;
            let within = marks[first..].iter().take_while(|mark| mark.word.start < end);
            let terms = within.fold(0_u64, |terms, mark| terms | 1 << mark.term);
            (terms.count_ones(), terms.reverse_bits(), std::cmp::Reverse(first))
        };
        Some(marks[(0..marks.len()).max_by_key(|&first| stretch(first))?].word.start)
    }
}
