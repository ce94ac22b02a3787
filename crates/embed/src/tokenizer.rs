//! Cuts text into a model's tokens.

use std::io;

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;

use crate::error::invalid;
use crate::vocabulary::{Scheme, Traits, Vocabulary, is_other_script};

/// Text past this many bytes for each token that is wanted is not looked at.
const BYTES_PER_TOKEN: usize = 16;

/// WordPiece takes a longer word as unknown.
const MAX_WORD_CHARS: usize = 100;

/// SentencePiece makes no longer piece.
const MAX_PIECE_CHARS: usize = 16;

/// Less likely than any piece of a vocabulary.
const UNKNOWN_SCORE: f32 = -30.0;

pub(crate) struct Tokenizer {
    scheme: Scheme,
    is_latin: bool,
    vocabulary: Vocabulary,
    start: u32,
    end: u32,
    unknown: u32,
}

impl Tokenizer {
    pub fn new(Traits { scheme, is_latin }: Traits, vocabulary: Vocabulary) -> io::Result<Self> {
        let special = match scheme {
            Scheme::WordPiece { .. } => ["[CLS]", "[SEP]", "[UNK]"],
            Scheme::Unigram => ["<s>", "</s>", "<unk>"],
        };
        let [Some(start), Some(end), Some(unknown)] = special.map(|name| vocabulary.get(name))
        else {
            return Err(invalid(format!("it lacks one of the tokens {}", special.join(" "))));
        };
        Ok(Self { scheme, is_latin, vocabulary, start: start.id, end: end.id, unknown: unknown.id })
    }

    /// At most `limit` tokens, with those that mark the start and the end.
    pub fn tokenize(&self, text: &str, limit: usize) -> Vec<u32> {
        let text = &text[..text.floor_char_boundary(limit * BYTES_PER_TOKEN)];
        let mut tokens = vec![self.start];
        for word in self.normalize(text).split_whitespace() {
            if tokens.len() >= limit {
                break;
            }
            tokens.extend(match self.scheme {
                Scheme::WordPiece { .. } => self.longest_pieces(word).unwrap_or(vec![self.unknown]),
                Scheme::Unigram => self.likeliest_pieces(&format!("▁{word}")),
            });
        }
        tokens.truncate(limit - 1);
        tokens.push(self.end);
        tokens
    }

    /// Whether much of `text` is in a script that the model was not trained on.
    pub fn is_foreign(&self, text: &str) -> bool {
        let letters = text.chars().filter(|c| c.is_alphabetic()).count();
        self.is_latin && 4 * text.chars().filter(|&c| is_other_script(c)).count() > letters
    }

    /// The share of the tokens of `text` that are not in the vocabulary; 1 if it has none.
    pub fn unknown_share(&self, text: &str, limit: usize) -> f32 {
        let tokens = self.tokenize(text, limit);
        let own = &tokens[1..tokens.len() - 1];
        let known = own.iter().filter(|&&token| token != self.unknown).count();
        1.0 - known as f32 / own.len().max(1) as f32
    }

    /// The text as the model was trained on it, with white space between its words.
    fn normalize(&self, text: &str) -> String {
        use GeneralCategory::{Control, Format, NonspacingMark};
        let visible = text
            .chars()
            .filter(|&c| c.is_whitespace() || !matches!(get_general_category(c), Control | Format));
        let Scheme::WordPiece { lowercase, strip_accents } = self.scheme else {
            return visible.nfkc().collect();
        };
        let mut text: String = match strip_accents {
            true => visible.nfd().filter(|&c| get_general_category(c) != NonspacingMark).collect(),
            false => visible.collect(),
        };
        if lowercase {
            text = text.to_lowercase();
        }
        let mut spaced = String::with_capacity(text.len());
        for c in text.chars() {
            if is_own_word(c) { spaced.extend([' ', c, ' ']) } else { spaced.push(c) }
        }
        spaced
    }

    /// WordPiece: the longest piece that fits, again and again. `None` if that leaves a rest.
    fn longest_pieces(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().count() > MAX_WORD_CHARS {
            return None;
        }
        let (mut pieces, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let prefix = if pieces.is_empty() { "" } else { "##" };
            let marked = [prefix, rest].concat();
            let mut ends = (1..=rest.len()).rev().filter(|&end| rest.is_char_boundary(end));
            let (end, piece) = ends
                .find_map(|end| Some((end, self.vocabulary.get(&marked[..prefix.len() + end])?)))?;
            pieces.push(piece.id);
            rest = &rest[end..];
        }
        Some(pieces)
    }

    /// Unigram: the cut whose pieces are likeliest together, by the Viterbi algorithm.
    fn likeliest_pieces(&self, word: &str) -> Vec<u32> {
        let bounds = Vec::from_iter(word.char_indices().map(|(at, _)| at).chain([word.len()]));
        // For each bound: the score of the best cut up to it, and its last piece's start and id.
        let mut best = vec![(0.0, 0, self.unknown)];
        for end in 1..bounds.len() {
            let mut choice = (best[end - 1].0 + UNKNOWN_SCORE, end - 1, self.unknown);
            for start in end.saturating_sub(MAX_PIECE_CHARS)..end {
                if let Some(piece) = self.vocabulary.get(&word[bounds[start]..bounds[end]])
                    && best[start].0 + piece.score > choice.0
                {
                    choice = (best[start].0 + piece.score, start, piece.id);
                }
            }
            best.push(choice);
        }
        let (mut pieces, mut end) = (Vec::new(), bounds.len() - 1);
        while end > 0 {
            let (_, start, id) = best[end];
            pieces.push(id);
            end = start;
        }
        pieces.reverse();
        pieces.dedup_by(|a, b| a == b && *a == self.unknown);
        pieces
    }
}

/// BERT takes each punctuation mark and each Han character as a word.
fn is_own_word(c: char) -> bool {
    c.is_ascii_punctuation()
        || get_general_category(c).abbreviation().starts_with('P')
        || matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}')
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::vocabulary::compile;

    fn tokenizer(file: &Value) -> Tokenizer {
        let scratch = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&scratch, file.to_string()).unwrap();
        let (traits, compiled) = compile(scratch.path().try_into().unwrap()).unwrap();
        Tokenizer::new(traits, Vocabulary::new(compiled).unwrap()).unwrap()
    }

    #[test]
    fn word_pieces_are_the_longest_that_fit() {
        let tokenizer = tokenizer(&json!({
            "normalizer": {"lowercase": true},
            "model": {"type": "WordPiece", "vocab": {
                "[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "cafe": 3, "ca": 4, "##s": 5, "!": 6, "水": 7,
            }},
        }));
        assert_eq!(tokenizer.tokenize("CAFÉS!\u{200b}水水 cat", 99), [1, 3, 5, 6, 7, 7, 0, 2]);
        assert_eq!(tokenizer.tokenize("cafes cafes cafes", 5), [1, 3, 5, 3, 2]);
        assert_eq!(tokenizer.tokenize("", 5), [1, 2]);
        assert_eq!(["水 ca", "cafés 水"].map(|text| tokenizer.is_foreign(text)), [true, false]);
    }

    #[test]
    fn unigrams_are_the_likeliest_together() {
        let tokenizer = tokenizer(&json!({
            "normalizer": {},
            "model": {"type": "Unigram", "vocab": [
                ["<s>", 0], ["</s>", 0], ["<unk>", 0],
                ["▁ab", -9], ["c", -9], ["▁a", -2], ["bc", -2], ["▁", -1], ["火", -5], ["木", -5],
            ]},
        }));
        assert_eq!(tokenizer.tokenize("abc ａｂ 水水", 99), [0, 5, 6, 3, 7, 2, 1]);
        assert!(!tokenizer.is_foreign("火"));
    }
}
