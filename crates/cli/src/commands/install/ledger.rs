//! `install.json` in the data folder: what is installed, and the receipts that undo it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};

use anyhow::{Context as _, Result};
use camino::{Utf8Path, Utf8PathBuf};
use config_edit::write_atomically;
use eddy_recall::private;
use serde::{Deserialize, Serialize};
use windsurf_config::Receipt;

use super::OWNER;
use crate::failure::failure;

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub user: Option<UserInstall>,
    pub projects: BTreeMap<Utf8PathBuf, Receipt>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct UserInstall {
    pub program: Utf8PathBuf,
    pub transcripts: bool,
    pub receipt: Receipt,
}

impl UserInstall {
    pub fn new(program: Utf8PathBuf) -> Self {
        Self { program, transcripts: true, receipt: Receipt::default() }
    }
}

impl Ledger {
    pub fn path(data_dir: &Utf8Path) -> Utf8PathBuf {
        data_dir.join("install.json")
    }

    /// Waits for any other install or uninstall. Hold the file from before [`Self::read`].
    pub fn lock(data_dir: &Utf8Path) -> Result<File> {
        let lock = || {
            private::create_dir(data_dir)?;
            let file = private::open(data_dir.join("install.lock"))?;
            file.lock().map(|()| file)
        };
        lock().with_context(|| format!("cannot write to {data_dir}"))
    }

    pub fn read(data_dir: &Utf8Path) -> Result<Self> {
        let path = Self::path(data_dir);
        match fs::read(&path).and_then(|bytes| Ok(Self::parse(&bytes)?)) {
            Ok(ledger) => Ok(ledger),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(failure(
                format!("cannot read {path}: {error}"),
                "Delete it. eddy then knows its entries by their look, but leaves the files and \
                 folders that it created.",
            )),
        }
    }

    fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        let mut json: serde_json::Value = serde_json::from_slice(bytes)?;
        json.pointer_mut("/user/receipt").into_iter().for_each(windsurf_config::upgrade_receipt);
        serde_json::from_value(json)
    }

    pub fn write(&self, data_dir: &Utf8Path) -> io::Result<()> {
        write_atomically(OWNER, &Self::path(data_dir), &serde_json::to_string_pretty(self)?)
    }
}
