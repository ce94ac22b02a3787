//! Finds the documents that hold a word or a phrase.

use std::io;

use tantivy::postings::{Postings, SegmentPostings};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, InvertedIndexReader, TERMINATED, Term};

use super::document::TEXT;
use super::reader::Index;

/// A document that holds what was looked for.
#[derive(Clone, Copy)]
pub(crate) struct Posting {
    pub document: u32,
    pub count: u32,
}

impl Index {
    /// The documents, in order, in which these words follow each other. Each word is given as
    /// its [`terms`](super::words::terms), and matches whole or by its parts in a row.
    pub fn postings(&self, phrase: &[Vec<String>]) -> tantivy::Result<Vec<Posting>> {
        let mut found = Vec::new();
        for segment in &self.segments {
            let inverted = segment.reader.inverted_index(TEXT)?;
            let mut add = |local, count| {
                if count > 0 && !segment.reader.is_deleted(local) {
                    found.push(Posting { document: segment.first_document + local, count });
                }
            };
            match phrase {
                [word] if word.len() == 1 => each_document(&inverted, &word[0], &mut add)?,
                _ => each_phrase(&inverted, phrase, &mut add)?,
            }
        }
        Ok(found)
    }

    /// Visits the terms that start with `prefix`, with the number of their documents.
    /// A term comes once for each segment that has it.
    pub fn each_term(
        &self,
        prefix: &str,
        mut visit: impl FnMut(&[u8], u32),
    ) -> tantivy::Result<()> {
        for segment in &self.segments {
            let inverted = segment.reader.inverted_index(TEXT)?;
            let end = [prefix.as_bytes(), &[u8::MAX]].concat();
            let mut terms = inverted.terms().range().ge(prefix).lt(end).into_stream()?;
            while terms.advance() {
                visit(terms.key(), terms.value().doc_freq);
            }
        }
        Ok(())
    }
}

fn each_document(
    inverted: &InvertedIndexReader,
    term: &str,
    visit: &mut dyn FnMut(DocId, u32),
) -> io::Result<()> {
    let term = Term::from_field_text(TEXT, term);
    if let Some(mut postings) = inverted.read_postings(&term, IndexRecordOption::WithFreqs)? {
        while postings.doc() != TERMINATED {
            visit(postings.doc(), postings.term_freq());
            postings.advance();
        }
    }
    Ok(())
}

fn each_phrase(
    inverted: &InvertedIndexReader,
    phrase: &[Vec<String>],
    visit: &mut dyn FnMut(DocId, u32),
) -> io::Result<()> {
    let mut words = phrase
        .iter()
        .map(|terms| WordCursor::open(inverted, terms))
        .collect::<io::Result<Vec<_>>>()?;
    let mut rarest_first: Vec<usize> = (0..words.len()).collect();
    rarest_first.sort_by_key(|&word| {
        words[word].whole.as_ref().map_or(0, |whole| whole.postings.doc_freq())
    });
    let mut candidate = 0;
    while candidate < TERMINATED && !words.is_empty() {
        let beyond = rarest_first
            .iter()
            .map(|&word| words[word].seek(candidate))
            .find(|&next| next > candidate);
        if let Some(next) = beyond {
            candidate = next;
            continue;
        }
        let mut ends = None;
        for word in &mut words {
            let next = word.follow(candidate, ends.as_ref());
            let broken = next.positions.is_empty();
            ends = Some(next);
            if broken {
                break;
            }
        }
        visit(candidate, ends.map_or(0, |ends| ends.positions.len() as u32));
        candidate += 1;
    }
    Ok(())
}

/// Where the part of a phrase that has matched so far ends.
struct Ends<'a> {
    positions: Vec<u32>,
    term: &'a str,
}

struct TermCursor<'a> {
    term: &'a str,
    postings: SegmentPostings,
}

struct WordCursor<'a> {
    whole: Option<TermCursor<'a>>,
    /// Empty unless the word has parts and the segment has them all.
    parts: Vec<TermCursor<'a>>,
}

impl<'a> WordCursor<'a> {
    fn open(inverted: &InvertedIndexReader, terms: &'a [String]) -> io::Result<Self> {
        let mut cursors = terms.iter().map(|term| {
            let postings = inverted.read_postings(
                &Term::from_field_text(TEXT, term),
                IndexRecordOption::WithFreqsAndPositions,
            )?;
            Ok(postings.map(|postings| TermCursor { term, postings }))
        });
        let whole = cursors.next().transpose()?.flatten();
        Ok(Self { whole, parts: cursors.collect::<io::Result<Option<_>>>()?.unwrap_or_default() })
    }

    /// No document from `target` up to the result can hold the word.
    fn seek(&mut self, target: DocId) -> DocId {
        let whole = self.whole.as_mut().map(|whole| whole.seek(target));
        let parts = self.parts.iter_mut().map(|part| part.seek(target)).max();
        whole.into_iter().chain(parts).min().unwrap_or(TERMINATED)
    }

    /// A name that matches both whole and by its parts counts twice: it is the very name.
    fn follow(&mut self, document: DocId, before: Option<&Ends<'a>>) -> Ends<'a> {
        let by_parts = self.parts.iter_mut().fold(None, |ends: Option<Ends<'a>>, part| {
            Some(part.follow(document, ends.as_ref().or(before)))
        });
        let whole = self.whole.as_mut().map(|whole| whole.follow(document, before));
        let mut both = whole.into_iter().chain(by_parts);
        let mut ends = both.next().unwrap_or(Ends { positions: Vec::new(), term: "" });
        ends.positions.extend(both.flat_map(|more| more.positions));
        ends.positions.sort_unstable();
        ends
    }
}

impl<'a> TermCursor<'a> {
    fn seek(&mut self, target: DocId) -> DocId {
        if self.postings.doc() < target { self.postings.seek(target) } else { self.postings.doc() }
    }

    /// The term comes in the next word, or as another part of the same name.
    fn follow(&mut self, document: DocId, before: Option<&Ends<'a>>) -> Ends<'a> {
        let mut positions = Vec::new();
        if self.postings.doc() == document {
            self.postings.positions(&mut positions);
        }
        if let Some(before) = before {
            // Both lists are in order, so one pass over each is enough.
            let mut ends = before.positions.iter().copied().peekable();
            let is_other_term = before.term != self.term;
            positions.retain(|&position| {
                while ends.next_if(|&end| end + 1 < position).is_some() {}
                ends.peek()
                    .is_some_and(|&end| end + 1 == position || (is_other_term && end == position))
            });
        }
        Ends { positions, term: self.term }
    }
}
