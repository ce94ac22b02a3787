//! The user's settings: `config.toml`, and the `EDDY_` variables.
//!
//! A variable overrides its key, except that it adds to `exclude`, `redact` and `redact_allow`:
//! setting one must not lift the protection that the file gives. It adds to `folders` too.

mod error;
mod file;
mod folders;
mod layer;
mod paths;
mod settings;

use std::time::Duration;

use camino::Utf8PathBuf;
use eddy_recall::{Agent, Exclusions};
use eddy_redact::Redactor;

pub use self::error::{ConfigError, EntryFault, Setting};
pub(crate) use self::folders::DataFolders;
use self::folders::default_data_dir;
use self::layer::Layer;
pub(crate) use self::paths::exclusion;
use self::settings::{KEYS, Seconds};
use crate::environment::Environment;

/// Every setting, checked, with paths made absolute.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Where `config.toml` is, or would be.
    pub file: Utf8PathBuf,
    /// Holds the archive, the index and all else that eddy keeps.
    pub data_dir: Utf8PathBuf,
    /// On Windows, unless a setting names the data folder.
    pub(crate) default_folders: Option<DataFolders>,
    /// Folders that hold `cascade/`. Empty means the known ones.
    pub windsurf_roots: Vec<Utf8PathBuf>,
    /// Devin's stores. Empty means the known ones.
    pub devin_stores: Vec<Utf8PathBuf>,
    /// Further folders with an agent's history.
    pub folders: Vec<(Agent, Utf8PathBuf)>,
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
    /// The folder of a sentence model, to use instead of the downloaded one.
    pub model: Option<Utf8PathBuf>,
    /// The projects that are neither stored nor shown.
    pub exclusions: Exclusions,
    /// The entries of `exclude`: absolute paths and folders' names.
    pub(crate) excluded: Vec<String>,
    /// The built-in rules and the user's patterns.
    pub redactor: Redactor,
}

impl Config {
    pub(crate) fn load(environment: &Environment) -> Result<Self, ConfigError> {
        let path = environment.config_file();
        let file = Layer::of_file(&path, file::read(&path)?, environment)?;
        let variables = Layer::of_variables(KEYS, environment)?;

        let (first, second) = (&variables.settings, &file.settings);
        let seconds = |set: Option<Seconds>, default| {
            set.map_or(Duration::from_secs(default), |seconds| seconds.0)
        };
        let data_dir = variables.data_dir()?.or(file.data_dir()?);
        let default_folders = DataFolders::of(environment).filter(|_| data_dir.is_none());
        let data_dir = data_dir.unwrap_or_else(|| default_data_dir(environment));
        let excluded = [file.excluded()?, variables.excluded()?].concat();
        Ok(Self {
            windsurf_roots: variables
                .windsurf_roots()?
                .or(file.windsurf_roots()?)
                .unwrap_or_default(),
            devin_stores: variables.devin_stores()?.or(file.devin_stores()?).unwrap_or_default(),
            folders: [file.folders()?, variables.folders()?].concat(),
            agents: variables.agents()?.or(file.agents()?).unwrap_or_else(eddy_recall::all_agents),
            min_serialize_interval: seconds(
                first.min_serialize_interval.or(second.min_serialize_interval),
                300,
            ),
            finalizer_quiet: seconds(
                first.finalizer_quiet_seconds.or(second.finalizer_quiet_seconds),
                600,
            ),
            min_messages: first.min_messages.or(second.min_messages).map_or(2, |count| count.0),
            disabled: first.disable.or(second.disable).is_some_and(|switch| switch.0),
            auto_recall: first.auto_recall.or(second.auto_recall).is_none_or(|switch| switch.0),
            summarizer: variables.summarizer().or(file.summarizer()).unwrap_or_default(),
            summarizer_timeout: seconds(
                first.summarizer_timeout.or(second.summarizer_timeout),
                120,
            ),
            model: variables.model()?.or(file.model()?),
            exclusions: Exclusions::new(&excluded, &data_dir, &environment.home),
            excluded,
            redactor: redactor(&file, &variables)?,
            data_dir,
            default_folders,
            file: path,
        })
    }

    /// The data folder, and whether hooks are off, as far as that can be told from settings that
    /// fail to load. A hook needs both to log the failure.
    pub fn salvage(environment: &Environment) -> (Utf8PathBuf, bool) {
        let path = environment.config_file();
        let table = file::read(&path).unwrap_or_default();
        let layers = |key: &str| {
            let alone = table.clone().into_iter().filter(|(own, _)| own == key).collect();
            let file = Layer::of_file(&path, alone, environment);
            [Layer::of_variables(&[key], environment), file].into_iter().flatten()
        };
        let data_dir = layers("home").find_map(|layer| layer.data_dir().ok()?);
        let disable = layers("disable").find_map(|layer| layer.settings.disable);
        (
            data_dir.unwrap_or_else(|| default_data_dir(environment)),
            disable.is_some_and(|switch| switch.0),
        )
    }
}

fn redactor(file: &Layer<'_>, variables: &Layer<'_>) -> Result<Redactor, ConfigError> {
    let [redact, allow] = file.patterns()?;
    let [more_redact, more_allow] = variables.patterns()?;
    // The file's patterns come first, so an error's number tells whose pattern it is.
    let blame = |key, in_file: &[String], source: eddy_redact::Error| {
        let layer = if source.number() <= in_file.len() { file } else { variables };
        ConfigError::Pattern { setting: layer.setting(key), source }
    };
    Redactor::with_patterns(redact.iter().chain(more_redact))
        .map_err(|error| blame("redact", redact, error))?
        .allowing(allow.iter().chain(more_allow))
        .map_err(|error| blame("redact_allow", allow, error))
}

/// The variable of each setting.
pub(crate) fn variable_names() -> impl Iterator<Item = String> {
    KEYS.iter().map(|key| error::variable_name(key))
}
