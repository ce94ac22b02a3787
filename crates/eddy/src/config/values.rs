//! Reads each setting from its variable or from the file, and names the place when it is wrong.

use std::collections::BTreeMap;
use std::time::Duration;
use std::{env, fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_recall::{Agent, absolute};
use eddy_redact::Redactor;
use toml::{Table, Value};

use crate::environment::Environment;
use crate::error::{Error, Result};

const KEYS: [&str; 13] = [
    "home",
    "windsurf_root",
    "devin_db",
    "agents",
    "min_serialize_interval",
    "finalizer_quiet_seconds",
    "min_messages",
    "disable",
    "exclude",
    "summarizer",
    "summarizer_timeout",
    "auto_recall",
    "redact",
];

const MAX_FILE_BYTES: u64 = 1 << 20;

/// Ten years: long enough to mean never, short enough to add to any time.
const MAX_SECONDS: f64 = 315_360_000.0;

pub(super) struct Values {
    file: Utf8PathBuf,
    environment: Environment,
    settings: BTreeMap<&'static str, Setting>,
}

enum Setting {
    Variable(String),
    InFile(Value),
}

impl Values {
    /// A key that is not known is an error: a misspelt `exclude` must not pass in silence.
    pub fn read(environment: &Environment) -> Result<Self> {
        let file = &environment.config_file();
        let table = table(file).map_err(|cause| {
            failure(format!("cannot read {file}: {cause}"), "Mend the file, or move it away.")
        })?;
        let mut seen = Vec::new();
        for written in table.keys() {
            match known_key(written) {
                Some(key) if !seen.contains(&key) => seen.push(key),
                Some(key) => {
                    return Err(failure(format!("{file} sets `{key}` twice"), "Keep one of them."));
                }
                None => {
                    return Err(failure(
                        format!("{file} has the unknown key `{written}`"),
                        format!("The keys are: {}.", KEYS.join(", ")),
                    ));
                }
            }
        }
        Ok(Self::new(environment, table))
    }

    pub fn readable_part(environment: &Environment) -> Self {
        Self::new(environment, table(&environment.config_file()).unwrap_or_default())
    }

    fn new(environment: &Environment, table: Table) -> Self {
        let in_file = table
            .into_iter()
            .filter_map(|(key, value)| Some((known_key(&key)?, Setting::InFile(value))));
        let variables = KEYS.into_iter().filter_map(|key| {
            Some((key, Setting::Variable(environment.var(&variable_name(key))?)))
        });
        Self {
            file: environment.config_file(),
            environment: environment.clone(),
            settings: in_file.chain(variables).collect(),
        }
    }

    pub fn switch(&self, key: &str) -> Result<Option<bool>> {
        self.scalar(key, "true or false", |text| match text.to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    pub fn seconds(&self, key: &str) -> Result<Option<Duration>> {
        self.scalar(key, "a number of seconds, 0 or more", |text| {
            let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
            Some(Duration::from_secs_f64(seconds.min(MAX_SECONDS)))
        })
    }

    pub fn whole_number(&self, key: &str) -> Result<Option<u32>> {
        self.scalar(key, "a whole number, 0 or more", |text| text.parse().ok())
    }

    pub fn path(&self, key: &str) -> Result<Option<Utf8PathBuf>> {
        match &self.list(key, |text| vec![text.to_owned()])?[..] {
            [] => Ok(None),
            [path] => self.locate(key, path).map(Some),
            _ => Err(self.wrong(key, "one path")),
        }
    }

    pub fn paths(&self, key: &str) -> Result<Vec<Utf8PathBuf>> {
        self.list(key, split_paths)?.iter().map(|path| self.locate(key, path)).collect()
    }

    /// Absolute paths and bare folder names.
    pub fn projects(&self, key: &str) -> Result<Vec<String>> {
        let entries = self.list(key, split_paths)?.into_iter().map(|entry| {
            let folder = entry.trim().trim_end_matches("/**").trim_end_matches("/*");
            let bare = folder.trim_end_matches(['/', '\\']);
            match folder {
                _ if folder.contains('*') => {
                    Err(self.wrong(key, "paths or folder names, without `*`"))
                }
                _ if bare.contains(['/', '\\', ':']) || matches!(bare, "" | "~" | ".") => {
                    Ok(self.locate(key, folder)?.into())
                }
                _ => Ok(bare.to_owned()),
            }
        });
        entries.collect()
    }

    pub fn agents(&self, key: &str) -> Result<Option<Vec<Agent>>> {
        let names = self.list(key, |text| text.split(',').map(str::to_owned).collect())?;
        let known = eddy_recall::all_agents();
        let expected =
            format!("a list of {}", known.iter().map(Agent::name).collect::<Vec<_>>().join(", "));
        let agents = names.iter().map(|name| {
            Some(Agent::from(name.trim()))
                .filter(|agent| known.contains(agent))
                .ok_or_else(|| self.wrong(key, &expected))
        });
        self.settings.contains_key(key).then(|| agents.collect()).transpose()
    }

    /// A list is a program and its arguments; a string is given to the shell.
    pub fn command(&self, key: &str) -> Result<Vec<String>> {
        let shell = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let words = self.list(key, |line| vec![line.to_owned()])?;
        let is_list = matches!(self.settings.get(key), Some(Setting::InFile(Value::Array(_))));
        Ok(if is_list || words.is_empty() {
            words
        } else {
            shell.map(str::to_owned).into_iter().chain(words).collect()
        })
    }

    pub fn redactor(&self, key: &str) -> Result<Redactor> {
        let patterns = self.list(key, |pattern| vec![pattern.to_owned()])?;
        Redactor::with_patterns(patterns).map_err(|error| {
            failure(format!("{}: {:#}", self.place(key), error), "Mend the regular expression.")
        })
    }

    fn scalar<T>(
        &self,
        key: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let text = match self.settings.get(key) {
            None => return Ok(None),
            Some(Setting::Variable(text) | Setting::InFile(Value::String(text))) => {
                Some(text.clone())
            }
            Some(Setting::InFile(Value::Integer(number))) => Some(number.to_string()),
            Some(Setting::InFile(Value::Float(number))) => Some(number.to_string()),
            Some(Setting::InFile(Value::Boolean(switch))) => Some(switch.to_string()),
            Some(Setting::InFile(_)) => None,
        };
        text.and_then(|text| parse(text.trim())).map(Some).ok_or_else(|| self.wrong(key, expected))
    }

    /// One string in the file is a list of one; a variable is taken apart by `split`.
    fn list(&self, key: &str, split: impl Fn(&str) -> Vec<String>) -> Result<Vec<String>> {
        let items = match self.settings.get(key) {
            None => Some(Vec::new()),
            Some(Setting::Variable(text)) => {
                Some(split(text).into_iter().filter(|item| !item.is_empty()).collect())
            }
            Some(Setting::InFile(Value::String(text))) => {
                Some([text.clone()].into_iter().filter(|text| !text.is_empty()).collect())
            }
            Some(Setting::InFile(Value::Array(items))) => {
                items.iter().map(|item| item.as_str().map(str::to_owned)).collect()
            }
            Some(Setting::InFile(_)) => None,
        };
        items.ok_or_else(|| self.wrong(key, "a string or a list of strings"))
    }

    /// A relative path starts at the home folder in the file, and at the current one in a variable.
    fn locate(&self, key: &str, path: &str) -> Result<Utf8PathBuf> {
        let in_home = ["~", "$HOME", "${HOME}", "%USERPROFILE%"].iter().find_map(|home| {
            path.strip_prefix(home).filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
        });
        Ok(match (in_home, self.settings.get(key)) {
            _ if path.trim().is_empty() => return Err(self.wrong(key, "paths that are not empty")),
            (Some(rest), _) => {
                absolute(rest.trim_start_matches(['/', '\\']), &self.environment.home)
            }
            (None, Some(Setting::Variable(_))) => {
                if Utf8Path::new(path).is_absolute() {
                    path.into()
                } else {
                    absolute(path, self.environment.current_dir()?)
                }
            }
            (None, _) => absolute(path, &self.environment.home),
        })
    }

    fn place(&self, key: &str) -> String {
        match self.settings.get(key) {
            Some(Setting::Variable(_)) => format!("the variable {}", variable_name(key)),
            _ => format!("`{key}` in {}", self.file),
        }
    }

    fn wrong(&self, key: &str, expected: &str) -> Error {
        failure(
            format!("{} must be {expected}", self.place(key)),
            "Mend it, or remove it to get the default.",
        )
    }
}

fn table(file: &Utf8Path) -> Result<Table, String> {
    if fs::metadata(file).is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(format!("it is larger than {MAX_FILE_BYTES} bytes"));
    }
    match fs::read_to_string(file) {
        Ok(text) => text.parse().map_err(|error: toml::de::Error| {
            // The parser's full message quotes the line, which may be a pattern for a secret.
            let line = error.span().map_or(0, |span| {
                text.as_bytes()[..span.start].iter().filter(|&&byte| byte == b'\n').count()
            });
            format!("line {}: {}", line + 1, error.message())
        }),
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(Table::new())
        }
        Err(error) => Err(error.to_string()),
    }
}

/// A key may also be written like its variable.
fn known_key(written: &str) -> Option<&'static str> {
    let plain = written.to_lowercase().replace('-', "_").replace("summariser", "summarizer");
    KEYS.into_iter().find(|key| *key == plain.trim_start_matches("eddy_"))
}

fn variable_name(key: &str) -> String {
    format!("EDDY_{}", key.to_uppercase())
}

fn split_paths(list: &str) -> Vec<String> {
    env::split_paths(list).map(|path| path.to_string_lossy().into_owned()).collect()
}

fn failure(message: String, hint: impl Into<String>) -> Error {
    Error::Settings { message, hint: hint.into() }
}
