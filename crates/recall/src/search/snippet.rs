//! Cuts the part of a step that shows why it matched.

use std::ops::Range;

use foldhash::HashMap;

use super::parse::parse;
use super::stop_words::is_stop_word;
use super::terms::QueryTerm;
use crate::index::irregular_forms;
use crate::index::words::{each_word, terms};

/// About how long a snippet is, and how much of it comes before the first match, in bytes.
const SNIPPET_BYTES: usize = 200;
const LEAD_BYTES: usize = 50;

/// Finds a query's words in any text, in all the forms in which a search does.
#[derive(Clone, Debug)]
pub struct Highlighter {
    /// The terms, those of the most telling query term first.
    wanted: Vec<String>,
    /// Each ASCII word or part of a name that has a wanted term opens with one of these.
    openings: Vec<String>,
    /// Whether an opening starts with each byte, in either case.
    first_bytes: [bool; 256],
    /// The wanted terms in each word that has been looked at.
    known: HashMap<String, u64>,
}

struct Mark {
    word: Range<usize>,
    /// The wanted terms that the word holds, one bit each.
    terms: u64,
}

impl Highlighter {
    /// For the words of this query as they were typed.
    pub fn of(query: &str) -> Self {
        let mut wanted = Vec::new();
        for group in parse(query).groups {
            let is_kept = group.quoted || group.words.len() == 1;
            let words = group.words.into_iter().filter(|word| is_kept || !word.is_stop_word());
            wanted.extend(words.flat_map(|word| word.phrase).flatten());
        }
        Self::new(wanted)
    }

    pub(super) fn of_terms(query_terms: &[QueryTerm]) -> Self {
        let own = query_terms.iter().filter(|query_term| !query_term.role.is_repeat());
        Self::new(own.flat_map(|query_term| query_term.phrase.iter().flatten().cloned()))
    }

    fn new(terms: impl IntoIterator<Item = String>) -> Self {
        let mut wanted = Vec::new();
        for term in terms {
            if wanted.len() < u64::BITS as usize && !wanted.contains(&term) {
                wanted.push(term);
            }
        }
        let mut openings = Vec::new();
        for term in wanted.iter().filter(|term| term.is_ascii()) {
            let opening = &term[..term.len().saturating_sub(2).max(1)];
            openings.extend(irregular_forms(opening).chain([opening]).map(str::to_owned));
        }
        let mut first_bytes = [false; 256];
        for first in openings.iter().map(|opening| opening.as_bytes()[0]) {
            first_bytes[usize::from(first)] = true;
            first_bytes[usize::from(first.to_ascii_uppercase())] = true;
        }
        Self { wanted, openings, first_bytes, known: HashMap::default() }
    }

    /// Where the query's words are in `text`, in bytes and in order.
    pub fn ranges(&mut self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for word in telling(&self.marks(text), text) {
            match ranges.last_mut() {
                Some(last) if last.end >= word.start => last.end = word.end,
                _ => ranges.push(word),
            }
        }
        ranges
    }

    /// How many of the query's different terms `text` holds.
    pub fn count(&mut self, text: &str) -> u32 {
        self.marks(text).iter().fold(0, |terms, mark| terms | mark.terms).count_ones()
    }

    /// One line of plain text, and where the query's words are in it.
    pub(super) fn snippet(&mut self, text: &str) -> (String, Vec<Range<usize>>) {
        let focus = densest(&self.marks(text)).unwrap_or(0);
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
        let line = eddy_quote::one_line(&text[start..end]);
        let snippet =
            format!("{}{line}{}", ellipsis(start > 0), ellipsis(!text[end..].trim().is_empty()));
        let highlights = self.ranges(&snippet);
        (snippet, highlights)
    }

    fn marks(&mut self, text: &str) -> Vec<Mark> {
        let mut marks = Vec::new();
        each_word(text, |word| match self.terms_in(&text[word.clone()]) {
            0 => {}
            terms => marks.push(Mark { word, terms }),
        });
        marks
    }

    fn terms_in(&mut self, word: &str) -> u64 {
        if !self.may_match(word) {
            return 0;
        }
        if let Some(&known) = self.known.get(word) {
            return known;
        }
        let own = terms(word);
        let held =
            self.wanted.iter().enumerate().filter(|(_, term)| own.iter().any(|own| own == *term));
        let mask = held.fold(0, |mask, (place, _)| mask | 1 << place);
        self.known.insert(word.into(), mask);
        mask
    }

    /// Spares most words the stemmer, which changes no more than a term's last two letters.
    fn may_match(&self, word: &str) -> bool {
        let is_opening = |rest: &[u8], opening: &String| {
            let mut letters = rest.iter().filter(|&&byte| byte != b'_').map(u8::to_ascii_lowercase);
            opening.bytes().all(|byte| letters.next() == Some(byte))
        };
        let bytes = word.as_bytes();
        let opens_at = |at: usize| {
            self.first_bytes[usize::from(bytes[at])]
                && self.openings.iter().any(|opening| is_opening(&bytes[at..], opening))
        };
        // A part of a name opens with a capital or after an underscore.
        opens_at(0)
            || !word.is_ascii()
            || (1..bytes.len())
                .any(|at| (bytes[at].is_ascii_uppercase() || bytes[at - 1] == b'_') && opens_at(at))
    }

    /// The shortest word of the quoted history that holds `term`.
    pub(super) fn spelling(&self, term: &str) -> Option<&str> {
        let place = self.wanted.iter().position(|wanted| wanted == term)?;
        let holding = self.known.iter().filter(|(_, terms)| *terms & 1 << place != 0);
        holding.map(|(word, _)| word.as_str()).min_by_key(|word| (word.len(), *word))
    }
}

/// The words to highlight. A quoted "of" lights up only beside a word that says something.
fn telling(marks: &[Mark], text: &str) -> Vec<Range<usize>> {
    let says_something: Vec<_> = marks
        .iter()
        .map(|mark| &mark.word)
        .filter(|word| !is_stop_word(&text[(*word).clone()]))
        .collect();
    let is_near = |word: &Range<usize>| {
        let next = says_something.partition_point(|other| other.start + 16 <= word.start);
        says_something.is_empty()
            || says_something.get(next).is_some_and(|other| other.start < word.start + 16)
    };
    marks.iter().map(|mark| mark.word.clone()).filter(is_near).collect()
}

/// The start of the stretch with the most different terms; rarer query terms break a tie.
fn densest(marks: &[Mark]) -> Option<usize> {
    let stretch = |first: usize| {
        let end = marks[first].word.start + SNIPPET_BYTES - LEAD_BYTES;
        let within = marks[first..].iter().take_while(|mark| mark.word.start < end);
        let terms = within.fold(0_u64, |terms, mark| terms | mark.terms);
        (terms.count_ones(), terms.reverse_bits(), std::cmp::Reverse(first))
    };
    Some(marks[(0..marks.len()).max_by_key(|&first| stretch(first))?].word.start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_that_has_a_term_is_marked() {
        let words = "dying skies cries ability possibility biologist Wrote went getWentBack a_b_cdef \
            __init__ HTTPServer_v2 c++ x 42 sha256sum Straße relational happily mice ties news";
        for word in words.split(' ') {
            for term in terms(word) {
                assert_eq!(Highlighter::new([term.clone()]).count(word), 1, "{term} in {word}");
            }
        }
    }
}
