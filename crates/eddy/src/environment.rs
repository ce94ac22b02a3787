//! What eddy needs to know of the process that it runs in.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The home folder, variables, clock and time zone. This crate reads none of them by itself.
#[derive(Clone)]
#[non_exhaustive]
pub struct Environment {
    /// The user's home folder.
    pub home: Utf8PathBuf,
    /// Where relative paths start. Without it, a relative path is an error.
    pub current_dir: Option<Utf8PathBuf>,
    /// The environment variables.
    pub variables: BTreeMap<String, String>,
    /// Tells the time.
    pub clock: fn() -> Timestamp,
    /// Finds the zone in which times are shown. It is called only when one is shown.
    pub zone: fn() -> TimeZone,
    /// The `eddy` program, which archives pending captures in the background. Without it, no
    /// process is started.
    pub program: Option<PathBuf>,
}

impl Environment {
    /// An environment with no current folder and no program to start.
    pub fn new(
        home: impl Into<Utf8PathBuf>,
        variables: impl IntoIterator<Item = (String, String)>,
        clock: fn() -> Timestamp,
        zone: fn() -> TimeZone,
    ) -> Self {
        let variables = variables.into_iter().collect();
        Self { home: home.into(), current_dir: None, variables, clock, zone, program: None }
    }

    /// A variable's value. An empty one counts as unset, and Windows ignores the name's case.
    pub fn var(&self, name: &str) -> Option<String> {
        let value = if cfg!(windows) {
            let mut all = self.variables.iter();
            all.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
        } else {
            self.variables.get(name)
        };
        value.filter(|value| !value.is_empty()).cloned()
    }

    /// Expands a leading `~/`, which a shell leaves as it is in `--project=~/app`.
    pub fn expand_home(&self, path: &str) -> String {
        path.strip_prefix("~/").map_or(path.to_owned(), |rest| self.home.join(rest).into())
    }

    /// Where `config.toml` is, or would be.
    pub(crate) fn config_file(&self) -> Utf8PathBuf {
        self.base_dir("XDG_CONFIG_HOME", ".config").join("eddy").join("config.toml")
    }

    /// The data folder, unless a setting moves it.
    pub(crate) fn default_data_dir(&self) -> Utf8PathBuf {
        self.base_dir("XDG_DATA_HOME", ".local/share").join("eddy")
    }

    /// An XDG base directory. Windows has `%APPDATA%` for all of them.
    fn base_dir(&self, variable: &str, usual: &str) -> Utf8PathBuf {
        let (variable, usual) =
            if cfg!(windows) { ("APPDATA", r"AppData\Roaming") } else { (variable, usual) };
        let moved = self.var(variable).map(Utf8PathBuf::from);
        moved.filter(|folder| folder.is_absolute()).unwrap_or_else(|| self.home.join(usual))
    }
}

/// Leaves out the variables, which often hold secrets.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment")
            .field("home", &self.home)
            .field("current_dir", &self.current_dir)
            .finish_non_exhaustive()
    }
}

/// Where `path` leads from `base`. Another system's absolute path stays as it is.
pub(crate) fn absolute(path: &str, base: &Utf8Path) -> Utf8PathBuf {
    String::from(trajectory_format::ForeignPath::new(base.as_str()).join(path)).into()
}
