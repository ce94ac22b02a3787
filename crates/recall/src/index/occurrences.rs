//! Where each term occurs in the documents of one segment, until the segment is written.
//!
//! The words of all documents are numbered in a row, so an occurrence is one number, its place.

use std::io::{self, Write};

use tantivy::DocId;
use tantivy::postings::FieldSerializer;

use super::vocabulary::{IS_PART, Vocabulary};
use super::words::each_word;

/// Each document starts at a multiple of this, so that a small table tells the document of a place.
const PLACES_PER_ROW: u32 = 64;

/// Stands for a word without terms, which takes a place all the same.
const NO_TERM: u32 = !IS_PART;

/// Marks the first of the two units that a long gap takes.
const LONG_GAP: u16 = 1 << 15;

#[derive(Default)]
pub(super) struct Occurrences {
    vocabulary: Vocabulary,
    /// By the number of the term.
    lists: Vec<Places>,
    /// For each row of places, its document and the place at which that starts.
    rows: Vec<(DocId, u32)>,
    /// The memory that `lists` points to.
    list_bytes: usize,
    /// The terms of the document at hand, in order.
    terms: Vec<u32>,
}

/// The places of one term, each as the gap from the one before.
#[derive(Default)]
struct Places {
    gaps: Vec<u16>,
    last: u32,
}

impl Occurrences {
    /// Documents must come in order. All terms of a word stand at the word's position.
    pub fn add(&mut self, document: DocId, text: &str) {
        // Both loops wait for memory. Apart, each can have several words under way.
        self.terms.clear();
        each_word(text, |word| {
            if !self.vocabulary.push_terms(text, word, &mut self.terms) {
                self.terms.push(NO_TERM);
            }
        });
        self.lists.resize_with(self.vocabulary.len(), Places::default);
        let start = self.rows.len() as u32 * PLACES_PER_ROW;
        let mut place = start;
        for &term in &self.terms {
            place += u32::from(term & IS_PART == 0);
            let Some(list) = self.lists.get_mut((term & !IS_PART) as usize) else { continue };
            if list.gaps.capacity() - list.gaps.len() < 2 {
                self.list_bytes += list.grow();
            }
            list.push(place - 1);
        }
        self.rows.resize(place.div_ceil(PLACES_PER_ROW) as usize, (document, start));
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let tables = size_of_val(&self.lists[..]) + size_of_val(&self.rows[..]);
        tables + self.list_bytes + self.vocabulary.bytes()
    }

    pub fn write(self, field: &mut FieldSerializer<'_, impl Write>) -> io::Result<()> {
        let mut deltas = Vec::new();
        for (term, number) in self.vocabulary.sorted() {
            // tantivy counts the documents itself, and wants their number only for its own ranking.
            field.new_term(term.as_bytes(), 0, true)?;
            let mut places = self.lists[number as usize].iter().peekable();
            let row = |place: u32| self.rows[(place / PLACES_PER_ROW) as usize];
            while let Some(&first) = places.peek() {
                let (document, mut last) = row(first);
                deltas.clear();
                while let Some(place) = places.next_if(|&place| row(place).0 == document) {
                    deltas.push(place - last);
                    last = place;
                }
                field.write_doc(document, deltas.len() as u32, &deltas);
            }
            field.close_term()?;
        }
        Ok(())
    }
}

impl Places {
    fn push(&mut self, place: u32) {
        let gap = place - self.last;
        if gap >= LONG_GAP.into() {
            self.gaps.push(LONG_GAP | (gap >> 16) as u16);
        }
        self.gaps.push(gap as u16);
        self.last = place;
    }

    /// Makes room for half as much again, and tells how many bytes that took.
    #[cold]
    fn grow(&mut self) -> usize {
        let before = self.gaps.capacity();
        self.gaps.reserve_exact(before / 2 + 12);
        (self.gaps.capacity() - before) * size_of::<u16>()
    }

    fn iter(&self) -> impl Iterator<Item = u32> {
        let (mut gaps, mut place) = (self.gaps.iter().copied(), 0);
        std::iter::from_fn(move || {
            place += match gaps.next()? {
                short @ ..LONG_GAP => u32::from(short),
                high => u32::from(high - LONG_GAP) << 16 | u32::from(gaps.next()?),
            };
            Some(place)
        })
    }
}
