//! Turns text into vectors, so that texts can be compared by what they mean.
//!
//! A [`Model`] is a sentence-transformers model of the BERT family, in a folder as its hub serves
//! it. It makes a [`Vector`] of each text.
//!
//! A search is one short process, which cannot spend a large part of a second on loading a graph
//! and a tokenizer, as general runtimes do. So the weights are quantized and the vocabulary is
//! compiled once, into a cache file, and the encoder is written directly on `rten`'s kernels.
//!
//! ```no_run
//! use eddy_embed::Model;
//!
//! let model = Model::open("all-MiniLM-L6-v2".into(), "model.cache".into())?;
//! let vectors = model.embed(&["The build is slow", "Compiling takes forever"], 1)?;
//! assert!(vectors[0].similarity(vectors[1].as_bytes()) > 0.4);
//! # Ok::<(), eddy_embed::Error>(())
//! ```

mod cache;
mod config;
mod encoder;
mod error;
mod linear;
mod model;
mod tensors;
mod tokenizer;
mod vector;
mod vocabulary;

pub use crate::error::Error;
pub use crate::model::Model;
pub use crate::vector::Vector;
