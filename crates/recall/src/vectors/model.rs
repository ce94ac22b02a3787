//! Opens a model when it is first needed, since most commands need none.

use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_archive::Archive;
use eddy_embed::Model;

use super::store;
use crate::error::{Error, Result};

/// The model's cache, which lies beside its vectors.
const CACHE_FILE: &str = "model";

pub(crate) struct LazyModel {
    pub folder: Utf8PathBuf,
    opened: OnceLock<Result<Model, Arc<eddy_embed::Error>>>,
}

impl LazyModel {
    pub fn new(folder: Utf8PathBuf) -> Self {
        Self { folder, opened: OnceLock::new() }
    }

    /// Whether it is open, and is what `folder` holds now.
    pub fn is_open_in(&self, folder: &Utf8Path) -> bool {
        matches!(self.opened.get(), Some(Ok(model)) if model.is_in(folder))
    }

    pub fn open(&self, archive: &Archive) -> Result<&Model> {
        let open = || Model::open(&self.folder, &store::folder(archive).join(CACHE_FILE));
        let opened = self.opened.get_or_init(|| open().map_err(Arc::new));
        opened.as_ref().map_err(|error| Error::Model(Arc::clone(error)))
    }
}
