//! The user's settings: `config.toml`, and variables that override it.

mod values;

use std::time::Duration;

use anyhow::{Context as _, Result};
use camino::{Utf8Path, Utf8PathBuf};
use eddy_recall::{Agent, Exclusions, Host, Settings};
use eddy_redact::Redactor;
use etcetera::BaseStrategy;

use self::values::Values;

/// Every setting, checked, with paths made absolute.
#[derive(Clone, Debug)]
pub struct Config {
    /// The user's home folder.
    pub home: Utf8PathBuf,
    /// Where `config.toml` is, or would be.
    pub file: Utf8PathBuf,
    pub data_dir: Utf8PathBuf,
    pub windsurf_roots: Vec<Utf8PathBuf>,
    pub devin_stores: Vec<Utf8PathBuf>,
    pub agents: Vec<Agent>,
    pub min_serialize_interval: Duration,
    /// Zero turns the finalizer off.
    pub finalizer_quiet: Duration,
    pub min_messages: u32,
    /// Hooks do nothing.
    pub disabled: bool,
    /// Context is pushed to Devin.
    pub auto_recall: bool,
    /// A program and its arguments; empty for none.
    pub summarizer: Vec<String>,
    pub summarizer_timeout: Duration,
    pub exclusions: Exclusions,
    pub redactor: Redactor,
    /// Looks up an environment variable; finds none in the demo.
    pub var: fn(&str) -> Option<String>,
}

impl Config {
    pub fn load() -> Result<Self> {
        let folders = Folders::of_user()?;
        let values = Values::read(&folders.file, &folders.home, variable)?;
        Self::new(folders, &values, variable)
    }

    /// The defaults for a made-up home, with nothing of the user's.
    pub fn isolated(home: &Utf8Path) -> Result<Self> {
        let folders = Folders {
            home: home.to_owned(),
            file: home.join("config.toml"),
            data_dir: home.join("eddy"),
        };
        let values = Values::read(&folders.file, home, |_| None)?;
        Self::new(folders, &values, |_| None)
    }

    /// What can still be told when [`load`](Self::load) fails: the data folder, and whether hooks
    /// are off.
    pub fn salvage() -> Option<(Utf8PathBuf, bool)> {
        let folders = Folders::of_user().ok()?;
        let values = Values::readable_part(&folders.file, &folders.home, variable);
        let data_dir = values.path("home").ok().flatten().unwrap_or(folders.data_dir);
        Some((data_dir, values.switch("disable").ok().flatten().unwrap_or(false)))
    }

    fn new(folders: Folders, values: &Values, var: fn(&str) -> Option<String>) -> Result<Self> {
        let data_dir = values.path("home")?.unwrap_or(folders.data_dir);
        let seconds =
            |key, default| anyhow::Ok(values.seconds(key)?.unwrap_or(Duration::from_secs(default)));
        Ok(Self {
            windsurf_roots: values.paths("windsurf_root")?,
            devin_stores: values.paths("devin_db")?,
            agents: values.agents("agents")?.unwrap_or(Agent::ALL.to_vec()),
            min_serialize_interval: seconds("min_serialize_interval", 300)?,
            finalizer_quiet: seconds("finalizer_quiet_seconds", 600)?,
            min_messages: values.whole_number("min_messages")?.unwrap_or(2),
            disabled: values.switch("disable")?.unwrap_or(false),
            auto_recall: values.switch("auto_recall")?.unwrap_or(true),
            summarizer: values.command("summarizer")?,
            summarizer_timeout: seconds("summarizer_timeout", 120)?,
            exclusions: Exclusions::new(&values.projects("exclude")?, &data_dir),
            redactor: values.redactor("redact")?,
            home: folders.home,
            file: folders.file,
            data_dir,
            var,
        })
    }

    /// What to open a [`Memory`](eddy_recall::Memory) with.
    pub fn memory_settings(&self) -> Settings {
        let host = Host {
            home: &self.home,
            var: &self.var,
            windsurf_roots: &self.windsurf_roots,
            devin_stores: &self.devin_stores,
            agents: &self.agents,
        };
        Settings {
            data_dir: self.data_dir.clone(),
            locations: host.locations(&self.data_dir),
            redactor: self.redactor.clone(),
            exclusions: self.exclusions.clone(),
        }
    }
}

struct Folders {
    home: Utf8PathBuf,
    file: Utf8PathBuf,
    data_dir: Utf8PathBuf,
}

impl Folders {
    fn of_user() -> Result<Self> {
        let base = etcetera::choose_base_strategy().context("cannot find the home folder")?;
        let utf8 =
            |path| Utf8PathBuf::try_from(path).context("the home folder's path is not UTF-8");
        Ok(Self {
            home: utf8(base.home_dir().to_owned())?,
            file: utf8(base.config_dir())?.join("eddy").join("config.toml"),
            data_dir: utf8(base.data_dir())?.join("eddy"),
        })
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
