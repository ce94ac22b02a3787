//! Compiles `tokenizer.json`, which may take a second to parse, into a form that needs no parsing.

use std::collections::BTreeMap;
use std::io;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tantivy_fst::{Map, MapBuilder};

use crate::config::read_json;
use crate::error::invalid;

/// A model with fewer pieces in other scripts was not trained on them. An English BERT has 5%, only
/// so that it can spell a foreign name.
const MIN_OTHER_SCRIPTS_SHARE: f32 = 0.2;

/// What is known of a vocabulary without reading it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Traits {
    pub scheme: Scheme,
    /// Whether its model understands only languages in Latin letters.
    pub is_latin: bool,
}

/// How text is cut into the pieces of a vocabulary.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Scheme {
    /// BERT's.
    WordPiece { lowercase: bool, strip_accents: bool },
    /// SentencePiece's, as XLM-R has it.
    Unigram,
}

/// The pieces of text that a model knows.
pub(crate) struct Vocabulary(Map<Vec<u8>>);

#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub id: u32,
    /// Its log probability, under [`Scheme::Unigram`].
    pub score: f32,
}

#[derive(Deserialize)]
struct TokenizerFile {
    normalizer: Normalizer,
    model: TokenizerModel,
}

#[derive(Deserialize)]
struct Normalizer {
    lowercase: Option<bool>,
    strip_accents: Option<bool>,
}

#[derive(Deserialize)]
struct TokenizerModel {
    #[serde(rename = "type")]
    kind: String,
    vocab: Box<RawValue>,
}

/// Its traits, and the bytes for [`Vocabulary::new`].
pub(crate) fn compile(path: &Utf8Path) -> io::Result<(Traits, Vec<u8>)> {
    let TokenizerFile { normalizer, model } = read_json(path)?;
    let (scheme, pieces): (_, BTreeMap<String, u64>) = match model.kind.as_str() {
        "WordPiece" => {
            let lowercase = normalizer.lowercase.unwrap_or(false);
            let strip_accents = normalizer.strip_accents.unwrap_or(lowercase);
            let pieces = serde_json::from_str(model.vocab.get())?;
            (Scheme::WordPiece { lowercase, strip_accents }, pieces)
        }
        "Unigram" => {
            let scored: Vec<(String, f32)> = serde_json::from_str(model.vocab.get())?;
            let pack = |(id, (text, score))| (text, u64::from(f32::to_bits(score)) << 32 | id);
            (Scheme::Unigram, (0_u64..).zip(scored).map(pack).collect())
        }
        _ => return Err(invalid("only WordPiece and Unigram tokenizers are supported")),
    };
    let in_other_scripts = pieces.keys().filter(|piece| piece.contains(is_other_script)).count();
    let is_latin = (in_other_scripts as f32) < MIN_OTHER_SCRIPTS_SHARE * pieces.len() as f32;
    let mut builder = MapBuilder::memory();
    builder.extend_iter(pieces).map_err(invalid)?;
    Ok((Traits { scheme, is_latin }, builder.into_inner().map_err(invalid)?))
}

/// Whether it is a letter, but not a Latin one.
pub(crate) fn is_other_script(c: char) -> bool {
    c.is_alphabetic() && !matches!(c, 'A'..='\u{2ff}' | '\u{1e00}'..='\u{1eff}')
}

impl Vocabulary {
    pub fn new(compiled: Vec<u8>) -> io::Result<Self> {
        Map::from_bytes(compiled).map(Self).map_err(invalid)
    }

    pub fn get(&self, text: &str) -> Option<Piece> {
        let packed = self.0.get(text)?;
        Some(Piece { id: packed as u32, score: f32::from_bits((packed >> 32) as u32) })
    }
}
