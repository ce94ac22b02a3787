//! Compiles `tokenizer.json`, which may take a second to parse, into a form that needs no parsing.

use std::collections::BTreeMap;
use std::io;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tantivy_fst::{Map, MapBuilder};

use crate::config::read_json;
use crate::error::invalid;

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

/// The scheme, and the bytes for [`Vocabulary::new`].
pub(crate) fn compile(path: &Utf8Path) -> io::Result<(Scheme, Vec<u8>)> {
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
    let mut builder = MapBuilder::memory();
    builder.extend_iter(pieces).map_err(invalid)?;
    Ok((scheme, builder.into_inner().map_err(invalid)?))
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
