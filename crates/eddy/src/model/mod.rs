//! Gets, finds and removes the sentence model that lets eddy search by meaning.

mod catalog;
mod download;

use std::fs;

use camino::Utf8PathBuf;
use eddy_files::{private, retry};
use eddy_recall::{Memory, Query, Results};

pub use self::catalog::{HUB_MODELS, HubFile, HubModel};
use crate::error::{Error, Result};
use crate::handle::Eddy;

/// The downloaded model's folder in the data folder. That it exists switches the model on.
const FOLDER: &str = "model";

/// Where a download lies until all of it is checked.
const PARTIAL_FOLDER: &str = "model.partial";

/// Holds the name of the model that was downloaded into its folder.
const NAME_FILE: &str = "eddy-name";

impl Eddy {
    /// The folder of the model that is on: the one that the setting `model` names, or else the
    /// downloaded one.
    pub fn model_folder(&self) -> Option<Utf8PathBuf> {
        let downloaded = || Some(self.config().data_dir.join(FOLDER)).filter(|it| it.is_dir());
        self.config().model.clone().or_else(downloaded)
    }

    /// The name under which the model that is on was downloaded, or else its folder's name.
    pub fn model_name(&self) -> Option<String> {
        let folder = self.model_folder()?;
        let recorded = fs::read_to_string(folder.join(NAME_FILE));
        Some(recorded.unwrap_or_else(|_| folder.file_name().unwrap_or_default().to_owned()))
    }

    /// Downloads a model in place of any earlier one, unless it is there and intact, and returns
    /// its folder. `progress` is given the bytes so far. [`Memory::embed_all`] then makes the vectors.
    ///
    /// # Errors
    ///
    /// If a file cannot be fetched or stored, or has another hash. An earlier model then stays.
    pub fn get_model(
        &self,
        model: &HubModel<'_>,
        mut progress: impl FnMut(u64),
    ) -> Result<Utf8PathBuf> {
        let data_dir = &self.config().data_dir;
        let (folder, partial) = (data_dir.join(FOLDER), data_dir.join(PARTIAL_FOLDER));
        if model.files.iter().all(|file| download::is_intact(file, &folder)) {
            return Ok(folder);
        }
        private::claim_dir(data_dir)
            .and_then(|()| private::remove(&partial))
            .and_then(|()| private::create_dir(&partial))
            .map_err(Error::unwritable(&partial))?;
        let mut done = 0;
        for file in model.files {
            let report = &mut |bytes| progress(done + bytes);
            if let Err(error) = download::fetch(model, file, &partial, self.environment(), report) {
                // The first error is the one to report.
                let _ = private::remove(&partial);
                return Err(error);
            }
            done += file.bytes;
        }
        private::overwrite(partial.join(NAME_FILE), model.name.as_bytes())
            .and_then(|()| private::remove(&folder))
            .and_then(|()| retry::rename(&partial, &folder))
            .map_err(Error::unwritable(&folder))?;
        Ok(folder)
    }

    /// Deletes the downloaded model and all vectors, and tells whether there was such a model.
    /// Any other folder that the setting `model` names is the user's, and stays.
    ///
    /// # Errors
    ///
    /// If the data folder cannot be changed.
    pub fn remove_model(&self, memory: &Memory) -> Result<bool> {
        let folders = [FOLDER, PARTIAL_FOLDER].map(|name| self.config().data_dir.join(name));
        let was_there = folders[0].exists();
        for folder in &folders {
            private::remove(folder).map_err(Error::unwritable(folder))?;
        }
        memory.remove_vectors()?;
        Ok(was_there)
    }

    /// Searches like [`Memory::search`], and has the background process make the vectors that
    /// turn out to be missing.
    ///
    /// # Errors
    ///
    /// If the archive or the index cannot be used.
    pub fn search(&self, memory: &mut Memory, query: &Query) -> Result<Results> {
        let results = memory.search(query)?;
        if results.unembedded > 0 && memory.behind().is_none() {
            self.request_catch_up();
        }
        Ok(results)
    }

    /// The background process's share of the backlog. Captures get their turn before the next.
    pub(crate) fn embed_some(&self) -> Result<()> {
        if self.model_folder().is_some() && self.open_memory()?.embed_some()? > 0 {
            self.request_catch_up();
        }
        Ok(())
    }
}
