//! The file that holds what is slow to work out from a model's own files.
//!
//! It has a line of JSON, the compiled vocabulary, and the quantized weights.

use std::fs;
use std::io::{self, BufRead, Read};

use camino::Utf8Path;
use eddy_files::stamp;
use serde::{Deserialize, Serialize};

use crate::config::{CONFIG_FILE, Config, TOKENIZER_FILE, WEIGHTS_FILE};
use crate::encoder;
use crate::error::{Error, invalid};
use crate::tensors::Tensors;
use crate::vocabulary::{self, Traits, Vocabulary};

/// Raise it with any change to the file, or to the vector that a text gets.
const VERSION: i64 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    /// The [`stamp_of`] the folder that it was made from.
    stamp: i64,
    /// A hash of all that follows.
    pub id: i64,
    pub traits: Traits,
    vocabulary_bytes: u64,
}

/// Changes when one of the model's files does.
pub(crate) fn stamp_of(folder: &Utf8Path) -> Result<i64, Error> {
    [CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE].iter().try_fold(VERSION, |others, name| {
        let path = folder.join(name);
        let metadata = fs::metadata(&path).map_err(Error::at(&path))?;
        Ok(stamp::of_numbers([others, stamp::of_file(&metadata)]))
    })
}

pub(crate) fn build(folder: &Utf8Path, config: &Config, stamp: i64) -> Result<Vec<u8>, Error> {
    let (tokenizer, weights) = (folder.join(TOKENIZER_FILE), folder.join(WEIGHTS_FILE));
    let (traits, mut body) = vocabulary::compile(&tokenizer).map_err(Error::at(&tokenizer))?;
    let vocabulary_bytes = body.len() as u64;
    Tensors::open(&weights)
        .and_then(|tensors| encoder::write_weights(config, &tensors, &mut body))
        .map_err(Error::at(&weights))?;
    let header = Header { stamp, id: stamp::digest(VERSION, &body), traits, vocabulary_bytes };
    let line = serde_json::to_vec(&header).expect("a header is plain data");
    Ok([&line[..], b"\n", &body].concat())
}

/// Reads up to the weights. It fails if the cache is of other files than those of `stamp`.
pub(crate) fn read_head(cache: &mut impl BufRead, stamp: i64) -> io::Result<(Header, Vocabulary)> {
    let mut line = String::new();
    cache.read_line(&mut line)?;
    let header: Header = serde_json::from_str(&line)?;
    if header.stamp != stamp {
        return Err(invalid("it is out of date"));
    }
    let mut compiled = Vec::new();
    cache.take(header.vocabulary_bytes).read_to_end(&mut compiled)?;
    Ok((header, Vocabulary::new(compiled)?))
}
