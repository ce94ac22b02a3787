//! Opens a model's folder, and embeds texts.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::private;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::cache;
use crate::config::{Config, TOKENIZER_FILE, WEIGHTS_FILE};
use crate::encoder::Encoder;
use crate::error::Error;
use crate::tensors::Tensors;
use crate::tokenizer::Tokenizer;
use crate::vector::{SCALE_BYTES, Vector};

/// How much of a text is read. Small sentence models were trained on no more.
const MAX_TOKENS: usize = 128;

/// A sentence model, ready to run.
pub struct Model {
    folder: Utf8PathBuf,
    stamp: i64,
    id: i64,
    max_tokens: usize,
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Model {
    /// Opens the model whose `config.json`, `tokenizer.json` and `model.safetensors` are in `folder`.
    ///
    /// The file `cache` makes the next opening quick. It is made anew when it is of no use, and
    /// done without where it cannot be written.
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged, or the model is not a BERT with mean pooling.
    pub fn open(folder: &Utf8Path, cache: &Utf8Path) -> Result<Self, Error> {
        let (stamp, config) = (cache::stamp_of(folder)?, Config::read(folder)?);
        if let Ok(file) = File::open(cache)
            && let Ok(model) = Self::load(folder, &config, stamp, BufReader::new(file))
        {
            return Ok(model);
        }
        let built = cache::build(folder, &config, stamp)?;
        let model = Self::load(folder, &config, stamp, &built[..])?;
        // Only time is lost without it.
        let _ = private::create_dir(cache.parent().unwrap_or(cache))
            .and_then(|()| private::replace(cache, &built));
        Ok(model)
    }

    fn load(
        folder: &Utf8Path,
        config: &Config,
        stamp: i64,
        mut cache: impl BufRead,
    ) -> Result<Self, Error> {
        let (tokenizer, weights) = (folder.join(TOKENIZER_FILE), folder.join(WEIGHTS_FILE));
        let (header, vocabulary) =
            cache::read_head(&mut cache, stamp).map_err(Error::at(&tokenizer))?;
        Ok(Self {
            folder: folder.to_owned(),
            stamp,
            id: header.id,
            max_tokens: config.max_position_embeddings.min(MAX_TOKENS),
            tokenizer: Tokenizer::new(header.traits, vocabulary).map_err(Error::at(&tokenizer))?,
            encoder: Tensors::open(&weights)
                .and_then(|tensors| Encoder::read(config, tensors, &mut cache))
                .map_err(Error::at(&weights))?,
        })
    }

    /// Whether [opening](Self::open) `folder` now would give this model again.
    pub fn is_in(&self, folder: &Utf8Path) -> bool {
        cache::stamp_of(folder).is_ok_and(|stamp| stamp == self.stamp)
    }

    /// A hash of its content. Vectors can be compared only if their models have the same.
    pub fn id(&self) -> i64 {
        self.id
    }

    /// The size of each of its vectors.
    pub fn vector_bytes(&self) -> usize {
        SCALE_BYTES + self.encoder.width()
    }

    /// Whether it knows the script of `text`, and most of its tokens. An English model takes all
    /// Japanese texts to be alike.
    pub fn can_read(&self, text: &str) -> bool {
        !self.tokenizer.is_foreign(text)
            && self.tokenizer.unknown_share(text, self.max_tokens) <= 0.5
    }

    /// Whether it knows every token of `text`.
    pub fn knows_all_of(&self, text: &str) -> bool {
        self.tokenizer.unknown_share(text, self.max_tokens) == 0.0
    }

    /// Whether `word` is one token of its vocabulary, and so a real word.
    pub fn has_word(&self, word: &str) -> bool {
        self.tokenizer.tokenize(word, self.max_tokens).len() == 3 && self.knows_all_of(word)
    }

    /// A vector for each text, made of its first 128 tokens, on so many threads.
    ///
    /// # Errors
    ///
    /// If the weights can no longer be read, or no thread can be started.
    pub fn embed(&self, texts: &[&str], threads: usize) -> Result<Vec<Vector>, Error> {
        // Outside a pool of their own, the kernels would spread each small product over all cores.
        let pool = ThreadPoolBuilder::new().num_threads(threads.max(1)).build();
        let embed = |text: &&str| {
            let tokens = self.tokenizer.tokenize(text, self.max_tokens);
            Ok(Vector::new(&self.encoder.encode(&tokens)?))
        };
        pool.map_err(|error| Error::Thread(io::Error::other(error)))?
            .install(|| texts.par_iter().map(embed).collect::<io::Result<_>>())
            .map_err(Error::at(&self.folder.join(WEIGHTS_FILE)))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("folder", &self.folder).finish_non_exhaustive()
    }
}
