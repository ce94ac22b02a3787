//! Switches a sentence model on, and compares texts by it.

use camino::{Utf8Path, Utf8PathBuf};
use eddy_embed::Model;
use eddy_files::private;

use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::vectors::{self, LazyModel};

impl Memory {
    /// Searches by meaning too, with the sentence model in `folder`; or by words alone. A model
    /// that is already open is kept while its files are untouched.
    pub fn use_model(&mut self, folder: Option<Utf8PathBuf>) {
        self.model = folder.map(|folder| match self.model.take() {
            Some(kept) if kept.is_open_in(&folder) => kept,
            _ => LazyModel::new(folder),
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
    ///
    /// # Errors
    ///
    /// If their folder cannot be removed.
    pub fn remove_vectors(&self) -> Result<()> {
        let folder = vectors::folder(&self.archive);
        let _lock = self.archive.lock()?;
        private::remove(&folder).map_err(Error::at(&folder))
    }

    pub(crate) fn model(&self) -> Result<Option<&Model>> {
        self.model.as_ref().map(|lazy| lazy.open(&self.archive)).transpose()
    }
}
