//! A scratch home.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use eddy::{Eddy, Environment};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tempfile::TempDir;

/// A home folder that is removed when this is dropped.
pub struct Home {
    pub path: Utf8PathBuf,
    _folder: TempDir,
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().to_owned().try_into().unwrap(), _folder: folder }
    }

    /// Writes a file below the home, and the folders above it.
    pub fn put(&self, path: impl AsRef<Utf8Path>, content: impl AsRef<[u8]>) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn environment(&self, variables: &[(&str, &str)]) -> Environment {
        let variables = variables.iter().map(|&(name, value)| (name.into(), value.into()));
        let mut environment =
            Environment::new(&self.path, variables, || Timestamp::UNIX_EPOCH, || TimeZone::UTC);
        environment.current_dir = Some(self.path.join("here"));
        environment
    }

    /// Loads the settings from this `config.toml` and these variables.
    pub fn load(&self, toml: impl AsRef<[u8]>, variables: &[(&str, &str)]) -> eddy::Result<Eddy> {
        let folder = if cfg!(windows) { "AppData/Roaming" } else { ".config" };
        self.put(format!("{folder}/eddy/config.toml"), toml);
        Eddy::load(self.environment(variables))
    }
}
