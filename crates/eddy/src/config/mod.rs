//! The user's settings: `config.toml`, and variables that override it.

mod values;

use std::time::Duration;

use camino::Utf8PathBuf;
use eddy_recall::{Agent, Exclusions};
use eddy_redact::Redactor;

use self::values::Values;
use crate::environment::Environment;
use crate::error::Result;

/// Every setting, checked, with paths made absolute.
#[derive(Clone, Debug)]
pub struct Config {
    /// Where `config.toml` is, or would be.
    pub file: Utf8PathBuf,
    /// Holds the archive, the index and all else that eddy keeps.
    pub data_dir: Utf8PathBuf,
    /// Folders that hold `cascade/`. Empty means the known ones.
    pub windsurf_roots: Vec<Utf8PathBuf>,
    /// Devin's stores. Empty means the known ones.
    pub devin_stores: Vec<Utf8PathBuf>,
    /// The agents whose history is read.
    pub agents: Vec<Agent>,
    /// The least time between two captures of one conversation.
    pub min_serialize_interval: Duration,
    /// Zero turns the finalizer off.
    pub finalizer_quiet: Duration,
    /// A conversation with fewer messages gets no checkpoint.
    pub min_messages: u32,
    /// Hooks do nothing.
    pub disabled: bool,
    /// Context is pushed to Devin.
    pub auto_recall: bool,
    /// A program and its arguments; empty for none.
    pub summarizer: Vec<String>,
    /// How long the summarizer may run.
    pub summarizer_timeout: Duration,
    /// The projects that are neither stored nor shown.
    pub exclusions: Exclusions,
    /// The built-in rules and the user's patterns.
    pub redactor: Redactor,
}

impl Config {
    pub(crate) fn load(environment: &Environment) -> Result<Self> {
        Self::new(environment, &Values::read(environment)?)
    }

    /// What can still be told when [`Eddy::load`](crate::Eddy::load) fails: the data folder, and whether hooks
    /// are off.
    pub fn salvage(environment: &Environment) -> (Utf8PathBuf, bool) {
        let values = Values::readable_part(environment);
        let data_dir = values.path("home").ok().flatten().unwrap_or(environment.default_data_dir());
        (data_dir, values.switch("disable").ok().flatten().unwrap_or(false))
    }

    fn new(environment: &Environment, values: &Values) -> Result<Self> {
        let data_dir = values.path("home")?.unwrap_or(environment.default_data_dir());
        let seconds = |key, default| {
            values.seconds(key).map(|set| set.unwrap_or(Duration::from_secs(default)))
        };
        Ok(Self {
            windsurf_roots: values.paths("windsurf_root")?,
            devin_stores: values.paths("devin_db")?,
            agents: values.agents("agents")?.unwrap_or_else(eddy_recall::all_agents),
            min_serialize_interval: seconds("min_serialize_interval", 300)?,
            finalizer_quiet: seconds("finalizer_quiet_seconds", 600)?,
            min_messages: values.whole_number("min_messages")?.unwrap_or(2),
            disabled: values.switch("disable")?.unwrap_or(false),
            auto_recall: values.switch("auto_recall")?.unwrap_or(true),
            summarizer: values.command("summarizer")?,
            summarizer_timeout: seconds("summarizer_timeout", 120)?,
            exclusions: Exclusions::new(&values.projects("exclude")?, &data_dir),
            redactor: values.redactor("redact")?,
            file: environment.config_file(),
            data_dir,
        })
    }
}
