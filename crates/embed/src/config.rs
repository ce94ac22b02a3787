//! Reads the files that say what kind of model a folder holds.

use std::{fs, io};

use camino::Utf8Path;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, invalid};

pub(crate) const CONFIG_FILE: &str = "config.json";
pub(crate) const TOKENIZER_FILE: &str = "tokenizer.json";
pub(crate) const WEIGHTS_FILE: &str = "model.safetensors";

/// Without this file, mean pooling is taken for granted.
const POOLING_FILE: &str = "1_Pooling/config.json";

/// The sizes of a BERT encoder.
#[derive(Deserialize)]
pub(crate) struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    pub layer_norm_eps: f32,
    model_type: String,
    hidden_act: String,
}

#[derive(Deserialize)]
struct Pooling {
    pooling_mode_mean_tokens: bool,
}

impl Config {
    pub fn read(folder: &Utf8Path) -> Result<Self, Error> {
        let (path, pooling) = (folder.join(CONFIG_FILE), folder.join(POOLING_FILE));
        let config = read_json(&path).and_then(Self::checked).map_err(Error::at(&path))?;
        if pooling.exists() {
            check_pooling(&pooling).map_err(Error::at(&pooling))?;
        }
        Ok(config)
    }

    fn checked(self) -> io::Result<Self> {
        if self.model_type != "bert" || self.hidden_act != "gelu" {
            return Err(invalid("only BERT models with GELU are supported"));
        }
        let sizes = [self.hidden_size, self.intermediate_size, self.max_position_embeddings];
        if sizes.iter().any(|size| !(2..=1 << 15).contains(size))
            || !self.hidden_size.is_multiple_of(self.num_attention_heads)
        {
            return Err(invalid("its sizes do not fit together"));
        }
        Ok(self)
    }
}

fn check_pooling(path: &Utf8Path) -> io::Result<()> {
    if !read_json::<Pooling>(path)?.pooling_mode_mean_tokens {
        return Err(invalid("only mean pooling is supported"));
    }
    Ok(())
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Utf8Path) -> io::Result<T> {
    Ok(serde_json::from_str(fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?)
}
