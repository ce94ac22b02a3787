//! What eddy needs to know of the process that it runs in.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::program;
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The variable that names a folder for programs' files, and its usual place in the home folder.
type BaseDir = (&'static str, &'static [&'static str]);

const XDG_CONFIG: BaseDir = ("XDG_CONFIG_HOME", &[".config"]);
const XDG_DATA: BaseDir = ("XDG_DATA_HOME", &[".local", "share"]);
const ROAMING_PROFILE: BaseDir = ("APPDATA", &["AppData", "Roaming"]);
const LOCAL_PROFILE: BaseDir = ("LOCALAPPDATA", &["AppData", "Local"]);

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
    /// Whether eddy's own folders are those of Windows. Tests set it on any system.
    pub(crate) is_windows: bool,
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
        let (home, is_windows) = (home.into(), cfg!(windows));
        Self { home, current_dir: None, variables, clock, zone, program: None, is_windows }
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

    /// A command for a program and its arguments. The program is found as the user's shell would
    /// find it, so on Windows it may be a `.cmd` file.
    pub fn command(&self, name: &str, args: &[String]) -> Command {
        program::command(&self.find_program(name), args)
    }

    /// A command that has `sh`, or `cmd` on Windows, run a line of the user's.
    pub fn shell_command(&self, line: &str) -> Command {
        let words = program::shell_words(line);
        self.command(&words[0], &words[1..])
    }

    /// The name by which the system can start a program. Only Windows needs help with that.
    pub(crate) fn find_program(&self, name: &str) -> String {
        if !cfg!(windows) {
            return name.to_owned();
        }
        let folders = self.search_path().into_iter().map(PathBuf::from);
        let found = program::find_with_extension(name, folders);
        found.map_or(name.to_owned(), |path| path.to_string_lossy().into_owned())
    }

    /// The folders of `PATH`.
    pub(crate) fn search_path(&self) -> Vec<Utf8PathBuf> {
        let path = self.var("PATH").unwrap_or_default();
        std::env::split_paths(&path).filter_map(|folder| folder.try_into().ok()).collect()
    }

    /// Where `config.toml` is, or would be.
    pub(crate) fn config_file(&self) -> Utf8PathBuf {
        self.config_dir().join("config.toml")
    }

    pub(crate) fn config_dir(&self) -> Utf8PathBuf {
        self.own_dir(if self.is_windows { ROAMING_PROFILE } else { XDG_CONFIG })
    }

    /// Where a new data folder is made, unless a setting names one.
    pub(crate) fn default_data_dir(&self) -> Utf8PathBuf {
        self.own_dir(if self.is_windows { LOCAL_PROFILE } else { XDG_DATA })
    }

    fn own_dir(&self, (variable, usual): BaseDir) -> Utf8PathBuf {
        let moved = self.var(variable).map(Utf8PathBuf::from);
        let usual = || self.home.join(Utf8PathBuf::from_iter(usual));
        moved.filter(|folder| folder.is_absolute()).unwrap_or_else(usual).join("eddy")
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
