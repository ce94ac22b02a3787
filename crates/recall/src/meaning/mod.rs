//! Search by meaning: a sentence model, and a cache of vectors that follows the archive's feed.

mod backlog;
mod passages;
mod slots;
mod vectors;

use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_embed::Model;
use eddy_files::private;

pub(crate) use self::passages::is_embedded;
pub(crate) use self::vectors::Vectors;
use crate::error::{Error, Result};
use crate::memory::Memory;

/// The folder in the data folder that has the vectors, and the model's cache.
const FOLDER: &str = "vectors";
const MODEL_CACHE_FILE: &str = "model";

/// A model's folder. The model is opened when it is first needed.
pub(crate) struct LazyModel {
    folder: Utf8PathBuf,
    opened: OnceLock<Result<Model, Arc<eddy_embed::Error>>>,
}

impl Memory {
    /// Searches by meaning too, with the sentence model in `folder`; or by words alone. A model
    /// that is already open is kept while its files are untouched.
    pub fn use_model(&mut self, folder: Option<Utf8PathBuf>) {
        let is_same = |lazy: &LazyModel, folder: &Utf8Path| {
            lazy.opened.get().is_some_and(|opened| opened.as_ref().is_ok_and(|it| it.is_in(folder)))
        };
        self.model = folder.map(|folder| match self.model.take() {
            Some(kept) if is_same(&kept, &folder) => kept,
            _ => LazyModel { folder, opened: OnceLock::new() },
        });
    }

    /// The folder of the model that is in use.
    pub fn model_folder(&self) -> Option<&Utf8Path> {
        self.model.as_ref().map(|lazy| lazy.folder.as_path())
    }

    /// How near each of `texts` is in meaning to `query`: about 0.1 if they are unrelated, and
    /// 0.35 or more if they are related. A short text takes about a millisecond.
    ///
    /// `None` without a usable model, or if the model does not know the query's script.
    pub fn similarities(&self, query: &str, texts: &[&str]) -> Option<Vec<f32>> {
        let model = self.model().ok()?.filter(|model| model.can_read(query))?;
        let vectors = model.embed(&[&[query], texts].concat(), 1).ok()?;
        Some(vectors[1..].iter().map(|vector| vectors[0].similarity(vector.as_bytes())).collect())
    }

    /// Deletes the vectors and the model's cache.
    pub fn remove_vectors(&self) -> Result<()> {
        let folder = self.archive.settings().data_dir.join(FOLDER);
        let _lock = self.archive.lock()?;
        private::remove(&folder).map_err(Error::at(&folder))
    }

    pub(crate) fn model(&self) -> Result<Option<&Model>> {
        let Some(LazyModel { folder, opened }) = &self.model else { return Ok(None) };
        let cache = self.archive.settings().data_dir.join(FOLDER).join(MODEL_CACHE_FILE);
        match opened.get_or_init(|| Model::open(folder, &cache).map_err(Arc::new)) {
            Ok(model) => Ok(Some(model)),
            Err(error) => Err(Error::Model(Arc::clone(error))),
        }
    }
}
