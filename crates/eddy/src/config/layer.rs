//! The settings of one origin, the file or the variables, and what their lists mean there.

use camino::{Utf8Path, Utf8PathBuf};
use eddy_recall::Agent;
use toml::Table;

use super::error::{ConfigError, EntryFault, Setting, variable_name};
use super::paths;
use super::settings::{Folders, KEYS, Settings, Strings};
use crate::environment::Environment;

type Result<T> = std::result::Result<T, ConfigError>;

pub(super) struct Layer<'a> {
    pub settings: Settings,
    /// `None` for the variables.
    file: Option<&'a Utf8Path>,
    environment: &'a Environment,
}

impl<'a> Layer<'a> {
    pub fn of_file(file: &'a Utf8Path, table: Table, environment: &'a Environment) -> Result<Self> {
        if let Some(key) = table.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(ConfigError::UnknownKey { file: file.to_owned(), key: key.clone() });
        }
        Self::new(Some(file), table, environment)
    }

    pub fn of_variables(keys: &[&str], environment: &'a Environment) -> Result<Self> {
        let set =
            |&key: &&str| Some((key.to_owned(), environment.var(&variable_name(key))?.into()));
        Self::new(None, keys.iter().filter_map(set).collect(), environment)
    }

    fn new(file: Option<&'a Utf8Path>, table: Table, environment: &'a Environment) -> Result<Self> {
        let mut layer = Self { settings: Settings::default(), file, environment };
        layer.settings = serde_path_to_error::deserialize(table)
            .map_err(|error| layer.wrong(&error.path().to_string(), error.inner().message()))?;
        Ok(layer)
    }

    pub fn data_dir(&self) -> Result<Option<Utf8PathBuf>> {
        self.one_path("home", &self.settings.home)
    }

    pub fn model(&self) -> Result<Option<Utf8PathBuf>> {
        self.one_path("model", &self.settings.model)
    }

    pub fn windsurf_roots(&self) -> Result<Option<Vec<Utf8PathBuf>>> {
        self.paths("windsurf_root", &self.settings.windsurf_root, paths::locate)
    }

    pub fn devin_stores(&self) -> Result<Option<Vec<Utf8PathBuf>>> {
        self.paths("devin_db", &self.settings.devin_db, paths::locate)
    }

    pub fn folders(&self) -> Result<Vec<(Agent, Utf8PathBuf)>> {
        let entries: Vec<(&str, &str)> = match &self.settings.folders {
            None => return Ok(Vec::new()),
            Some(Folders::Table(table)) => (table.iter())
                .flat_map(|(agent, paths)| paths.as_slice().iter().map(move |it| (&**agent, &**it)))
                .collect(),
            Some(Folders::Pairs(list)) => {
                list.split(',').map(|pair| pair.split_once('=').unwrap_or(("", pair))).collect()
            }
        };
        let known = eddy_recall::all_agents();
        let read = |(index, (agent, path)): (usize, (&str, &str))| {
            let agent = Agent::from(agent.trim());
            if !known.contains(&agent) {
                let names: Vec<_> = known.iter().map(Agent::name).collect();
                return Err(self.wrong("folders", &format!("paths by agent: {}", names.join(", "))));
            }
            let path = paths::locate(path, &self.environment.home, self.base());
            Ok((agent, path.map_err(|fault| self.bad_entry("folders", index, fault))?))
        };
        entries.into_iter().enumerate().map(read).collect()
    }

    /// Absolute paths and folders' names.
    pub fn excluded(&self) -> Result<Vec<String>> {
        Ok(self.paths("exclude", &self.settings.exclude, paths::exclusion)?.unwrap_or_default())
    }

    pub fn agents(&self) -> Result<Option<Vec<Agent>>> {
        let Some(written) = &self.settings.agents else { return Ok(None) };
        let names = written.as_slice().iter().flat_map(|list| list.split(',')).map(str::trim);
        let agents: Vec<_> = names.filter(|name| !name.is_empty()).map(Agent::from).collect();
        let known = eddy_recall::all_agents();
        if agents.iter().all(|agent| known.contains(agent)) {
            return Ok(Some(agents));
        }
        let names: Vec<_> = known.iter().map(Agent::name).collect();
        Err(self.wrong("agents", &format!("a list of {}", names.join(", "))))
    }

    /// A list is a program and its arguments, and a string is given to the shell.
    pub fn summarizer(&self) -> Option<Vec<String>> {
        Some(match self.settings.summarizer.as_ref()? {
            Strings::One(line) if !line.is_empty() => eddy_files::program::shell_words(line),
            words => words.as_slice().to_vec(),
        })
    }

    /// The patterns of `redact` and those of `redact_allow`.
    pub fn patterns(&self) -> Result<[&[String]; 2]> {
        let checked = |key, patterns| {
            // `"\b"` is a backspace in TOML, and a pattern with one would never match.
            let is_escape = |c: char| c.is_control() && !c.is_whitespace();
            match items(patterns).iter().position(|pattern| pattern.contains(is_escape)) {
                Some(index) => Err(self.bad_entry(key, index, EntryFault::Escape)),
                None => Ok(items(patterns)),
            }
        };
        let Settings { redact, redact_allow, .. } = &self.settings;
        Ok([checked("redact", redact)?, checked("redact_allow", redact_allow)?])
    }

    pub fn setting(&self, key: &str) -> Setting {
        Setting { key: key.to_owned(), file: self.file.map(Utf8Path::to_owned) }
    }

    fn one_path(&self, key: &str, written: &Option<Strings>) -> Result<Option<Utf8PathBuf>> {
        match items(written) {
            [] => Ok(None),
            [path] => paths::locate(path, &self.environment.home, self.base())
                .map(Some)
                .map_err(|fault| self.bad_entry(key, 0, fault)),
            _ => Err(self.wrong(key, "one path")),
        }
    }

    fn paths<T>(
        &self,
        key: &str,
        written: &Option<Strings>,
        read: fn(&str, &Utf8Path, Option<&Utf8Path>) -> std::result::Result<T, EntryFault>,
    ) -> Result<Option<Vec<T>>> {
        let entries = match written {
            None => return Ok(None),
            Some(Strings::One(list)) if self.file.is_none() => paths::split(list),
            Some(entries) => entries.as_slice().to_vec(),
        };
        let read = |(index, entry): (usize, &String)| {
            read(entry, &self.environment.home, self.base())
                .map_err(|fault| self.bad_entry(key, index, fault))
        };
        entries.iter().enumerate().map(read).collect::<Result<_>>().map(Some)
    }

    /// A relative path starts at the home folder in the file, and at the current one in a variable.
    fn base(&self) -> Option<&Utf8Path> {
        match self.file {
            Some(_) => Some(&self.environment.home),
            None => self.environment.current_dir.as_deref(),
        }
    }

    fn wrong(&self, key: &str, expected: &str) -> ConfigError {
        ConfigError::Value { setting: self.setting(key), expected: expected.to_owned() }
    }

    fn bad_entry(&self, key: &str, index: usize, fault: EntryFault) -> ConfigError {
        ConfigError::Entry { setting: self.setting(key), number: index + 1, fault }
    }
}

fn items(written: &Option<Strings>) -> &[String] {
    written.as_ref().map_or(&[], Strings::as_slice)
}
