//! Reading files of each kind into a [`Config`]. Which files is up to the agent.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Error, SizeLimit, read_text, without_bom};

use super::loaded::{Config, Loaded, Problem};
use super::workspace::{entries, files};
use crate::limits;
use crate::locations::Scope;
use crate::model::{
    Dialect, Environment, Flaw, FlawKind, Hook, HookFormat, Parsed, Policy, Rule, Server, Skill,
    Workflow,
};

/// Whom a file applies to.
#[derive(Clone, Copy)]
pub enum Level<'a> {
    System,
    User,
    Folder(&'a Utf8Path),
}

pub struct Loader<'a> {
    pub config: Config,
    dialect: Dialect,
    environment: &'a Environment,
    /// Files already read, by kind: in the home folder, user and workspace paths coincide.
    seen: BTreeSet<(&'static str, Utf8PathBuf)>,
}

impl<'a> Loader<'a> {
    pub fn new(dialect: Dialect, environment: &'a Environment) -> Self {
        Self { config: Config::default(), dialect, environment, seen: BTreeSet::new() }
    }

    /// Returns how many hooks the file has.
    pub fn hooks(&mut self, path: &Utf8Path, level: Level, format: HookFormat) -> usize {
        let hooks = self.read(path, level, |text| Hook::parse_all(text, format));
        let count = hooks.len();
        self.config.hooks.extend(hooks);
        count
    }

    /// Of servers with one name, the first that is loaded wins.
    pub fn servers(&mut self, path: &Utf8Path, level: Level) {
        let (dialect, environment) = (self.dialect, self.environment);
        let servers = self.read(path, level, |text| {
            let mut parsed = Server::parse_all(text, dialect)?;
            let enabled = parsed.value.iter().filter(|server| !server.disabled);
            parsed.flaws.extend(enabled.flat_map(|server| server.expanded(environment).flaws));
            // Devin Local documents comments in its general settings.
            let is_settings = path.file_name().is_some_and(|name| name.starts_with("config."));
            parsed.flaws.retain(|flaw| !(is_settings && flaw.kind == FlawKind::Doubtful));
            Ok(parsed)
        });
        self.config.servers.extend(servers);
    }

    /// A file without front matter, which is always on.
    pub fn plain_rule(&mut self, path: &Utf8Path, level: Level, limit: SizeLimit) {
        let rules = self.read(path, level, |text| {
            let rule = Rule::always_on(stem(path), text);
            Ok(single(Parsed { value: rule, flaws: Vec::new() }, Some(limit), text))
        });
        self.config.rules.extend(rules);
    }

    /// The files of `folder` with one of `names`, in any case.
    pub fn plain_rules(&mut self, folder: &Utf8Path, names: &[&str], limit: SizeLimit) {
        for path in entries(folder) {
            let found = path.file_name().unwrap_or_default();
            if names.iter().any(|name| name.eq_ignore_ascii_case(found)) {
                self.plain_rule(&path, Level::Folder(folder), limit);
            }
        }
    }

    pub fn rules(&mut self, folder: &Utf8Path, level: Level) {
        let dialect = self.dialect;
        self.rule_files(folder, "md", level, |name, text| Rule::parse(name, text, dialect));
    }

    pub fn rule_files(
        &mut self,
        folder: &Utf8Path,
        extension: &str,
        level: Level,
        parse: impl Fn(&str, &str) -> Parsed<Rule>,
    ) {
        let dialect = self.dialect;
        for path in files(folder, extension, dialect == Dialect::Devin) {
            let rules = self.read(&path, level, |text| {
                let parsed = parse(stem(&path), text);
                let limit = parsed.value.limit(dialect);
                Ok(single(parsed, limit, text))
            });
            self.config.rules.extend(rules);
        }
    }

    pub fn skills(&mut self, folder: &Utf8Path, level: Level) {
        let dialect = self.dialect;
        for own_folder in entries(folder) {
            let name = own_folder.file_name().unwrap_or_default();
            let skills = self.read(&own_folder.join("SKILL.md"), level, |text| {
                Ok(single(Skill::parse(name, text, dialect), None, text))
            });
            self.config.skills.extend(skills);
        }
    }

    pub fn workflows(&mut self, folder: &Utf8Path, level: Level) {
        for path in files(folder, "md", false) {
            let workflows = self.read(&path, level, |text| {
                Ok(single(Workflow::parse(stem(&path), text), Some(limits::RULE_OR_WORKFLOW), text))
            });
            self.config.workflows.extend(workflows);
        }
    }

    pub fn policy(&mut self, candidates: &[Utf8PathBuf]) {
        if let Some(path) = candidates.iter().find(|path| path.exists()) {
            let parse = |text: &str| Ok(single(Policy::parse(text)?, None, text));
            self.config.policy = self.read(path, Level::System, parse).pop();
        }
    }

    fn read<T>(
        &mut self,
        path: &Utf8Path,
        level: Level,
        parse: impl FnOnce(&str) -> Result<Parsed<Vec<T>>, Error>,
    ) -> Vec<Loaded<T>> {
        let Some(text) = read_text(path).transpose() else { return Vec::new() };
        if !self.seen.insert((std::any::type_name::<T>(), path.to_owned())) {
            return Vec::new();
        }
        let text = text.map_err(|error| error.source);
        let parsed = text.and_then(|text| parse(&text)).unwrap_or_else(|error| {
            let flaw = match error {
                Error::Malformed { line, cause } => {
                    Flaw::new(FlawKind::Unreadable, Some(line), cause)
                }
                error => Flaw::new(FlawKind::Unreadable, None, error.to_string()),
            };
            // A file that holds two kinds of thing is read twice.
            let problem = Problem { path: path.to_owned(), flaw: flaw.clone() };
            let flaws =
                if self.config.problems.contains(&problem) { Vec::new() } else { vec![flaw] };
            Parsed { value: Vec::new(), flaws }
        });
        let problems = parsed.flaws.into_iter().map(|flaw| Problem { path: path.to_owned(), flaw });
        self.config.problems.extend(problems);

        let (scope, folder) = match level {
            Level::System => (Scope::System, None),
            Level::User => (Scope::User, None),
            Level::Folder(folder) => (Scope::Workspace, Some(folder.to_owned())),
        };
        let loaded = |item| Loaded {
            item,
            path: path.to_owned(),
            scope,
            folder: folder.clone(),
            shadowed_by: None,
        };
        parsed.value.into_iter().map(loaded).collect()
    }
}

/// Marks all that came from the file `old` as hidden by the file `new`.
pub fn shadow_file<T>(
    all: &mut [Loaded<T>],
    [new, old]: &[Utf8PathBuf; 2],
    problems: &mut Vec<Problem>,
) {
    let hidden = all.iter_mut().filter(|loaded| loaded.path == *old);
    if hidden.map(|loaded| loaded.shadowed_by = Some(new.clone())).count() > 0 {
        let flaw = Flaw::new(FlawKind::Shadowed, None, format!("ignored in favour of {new}"));
        problems.push(Problem { path: old.clone(), flaw });
    }
}

/// Marks each item whose name an earlier one has. An exact copy hides nothing worth a word.
pub fn shadow_by_name<T: PartialEq>(
    all: &mut [Loaded<T>],
    name: fn(&T) -> &str,
    problems: &mut Vec<Problem>,
) {
    let mut winners = BTreeMap::new();
    for index in 0..all.len() {
        let name = name(&all[index].item).to_owned();
        let winner = *winners.entry(name.clone()).or_insert(index);
        if winner == index {
            continue;
        }
        let by = all[winner].path.clone();
        if all[winner].item != all[index].item {
            let message = format!("`{name}` is ignored in favour of the one in {by}");
            let flaw = Flaw::new(FlawKind::Shadowed, None, message);
            problems.push(Problem { path: all[index].path.clone(), flaw });
        }
        all[index].shadowed_by = Some(by);
    }
}

fn single<T>(mut parsed: Parsed<T>, limit: Option<SizeLimit>, text: &str) -> Parsed<Vec<T>> {
    let warning = limit.and_then(|limit| limit.warning(without_bom(text)));
    parsed.flaws.extend(warning.map(|warning| Flaw::new(FlawKind::OverCap, None, warning)));
    Parsed { value: vec![parsed.value], flaws: parsed.flaws }
}

fn stem(path: &Utf8Path) -> &str {
    path.file_stem().unwrap_or_default()
}
