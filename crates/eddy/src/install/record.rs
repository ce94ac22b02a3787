//! `install.json` in the data folder: what is installed, and the receipts that undo it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Receipt, write_atomically};
use eddy_agent_logs::OWNER;
use eddy_files::{private, retry};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use trajectory_format::Agent;

use super::target::Target;
use crate::error::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
pub struct InstallRecord {
    pub user: Option<UserInstall>,
    pub projects: BTreeMap<Utf8PathBuf, Receipt>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct UserInstall {
    pub program: Utf8PathBuf,
    pub transcripts: bool,
    /// The agents that the user asked for, whether they were present or not.
    #[serde(default)]
    pub targets: Vec<Target>,
    pub receipt: Receipt,
}

impl UserInstall {
    pub fn agents(&self) -> Vec<Agent> {
        self.targets.iter().map(|target| target.agent.clone()).collect()
    }

    /// Its targets of other agents than those of `these`.
    pub fn targets_besides(&self, these: &[Target]) -> Vec<Target> {
        let is_other = |target: &&Target| these.iter().all(|one| one.agent != target.agent);
        self.targets.iter().filter(is_other).cloned().collect()
    }
}

impl InstallRecord {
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
        lock().map_err(|source| Error::Unwritable { path: data_dir.to_owned(), source })
    }

    pub fn read(data_dir: &Utf8Path) -> Result<Self> {
        let path = Self::path(data_dir);
        match fs::read(&path).and_then(|bytes| Ok(Self::parse(&bytes)?)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Self::default()),
            read => read.map_err(|cause| Error::InstallRecord { path, cause }),
        }
    }

    /// Whether the installed lines name `data_dir` in `EDDY_HOME`. They can name no other folder
    /// than the one that holds their record.
    pub fn sets_data_dir(data_dir: &Utf8Path) -> bool {
        fs::read_to_string(Self::path(data_dir)).is_ok_and(|json| json.contains("EDDY_HOME"))
    }

    fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        let mut json: Value = serde_json::from_slice(bytes)?;
        if let Some(receipt) = json.pointer_mut("/user/receipt") {
            windsurf_config::upgrade_receipt(receipt);
        }
        serde_json::from_value(json)
    }

    /// The record must be on the disk before the edits that it undoes, so it is written like them.
    pub fn write(&self, data_dir: &Utf8Path) -> io::Result<()> {
        let json = serde_json::to_string_pretty(self)?;
        retry::while_in_use(|| write_atomically(OWNER, &Self::path(data_dir), &json))
    }
}
