//! The handle that every operation hangs on.

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use trajectory_format::ForeignPath;

use crate::config::Config;
use crate::environment::{Environment, absolute};
use crate::error::{Error, Result};

/// One user's eddy: an environment, and the settings that were read from it.
///
/// It holds no file open. Each module of this crate adds its operations as methods.
#[derive(Clone, Debug)]
pub struct Eddy {
    environment: Environment,
    config: Config,
}

impl Eddy {
    /// Reads the user's settings from `config.toml` and the `EDDY_` variables.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or a setting is wrong. There is no falling back to the defaults,
    /// which would archive what the user has excluded.
    pub fn load(environment: Environment) -> Result<Self> {
        Ok(Self { config: Config::load(&environment)?, environment })
    }

    /// Reads the settings again, for a process that runs while the user may change them.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn reload(&self) -> Result<Self> {
        Self::load(self.environment.clone())
    }

    /// The settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// What it was loaded from.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The environment's current folder.
    ///
    /// # Errors
    ///
    /// [`Error::NoCurrentDir`] if there is none.
    pub fn current_dir(&self) -> Result<&Utf8Path> {
        self.environment.current_dir.as_deref().ok_or(Error::NoCurrentDir)
    }

    /// Where a path that the user gave leads. It may be relative, or start with `~/`.
    ///
    /// # Errors
    ///
    /// [`Error::NoCurrentDir`] if it is relative and there is no current folder.
    pub fn absolute(&self, path: &str) -> Result<Utf8PathBuf> {
        let path = self.environment.expand_home(path);
        let is_absolute = ForeignPath::new(&path).is_absolute();
        Ok(absolute(&path, if is_absolute { &self.environment.home } else { self.current_dir()? }))
    }

    /// The time on the environment's clock.
    pub fn now(&self) -> Timestamp {
        (self.environment.clock)()
    }

    /// The zone in which times are shown.
    pub fn zone(&self) -> TimeZone {
        (self.environment.zone)()
    }
}
