//! Where history is read. A hook or a server that an editor starts has none of the shell's
//! variables, so those that have led to history are kept in the data folder.

use std::fs;

use camino::Utf8PathBuf;
use eddy_agent_logs::{Survey, Variables};
use eddy_files::private;

use crate::handle::Eddy;

const VARIABLES_FILE: &str = "variables.json";

impl Eddy {
    pub(crate) fn survey(&self) -> Survey {
        let (config, remembered) = (self.config(), self.remembered_variables());
        self.with_host(|host| host.survey(&config.data_dir, &remembered, &config.folders))
    }

    /// Where nothing can be written, they are remembered the next time.
    pub(crate) fn remember_variables(&self, mut new: Variables) {
        if new.is_empty() {
            return;
        }
        new.extend(self.remembered_variables());
        if let Ok(json) = serde_json::to_vec_pretty(&new) {
            let _ = private::replace(self.variables_file(), &json);
        }
    }

    fn remembered_variables(&self) -> Variables {
        let json = fs::read(self.variables_file()).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    fn variables_file(&self) -> Utf8PathBuf {
        self.config().data_dir.join(VARIABLES_FILE)
    }
}
