//! What was found, and where.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::locations::Scope;
use crate::model::{Flaw, Hook, Policy, Rule, Server, Skill, Workflow};

/// What an agent finds, and what is wrong with it. A bad file costs only what is in it.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Config {
    /// Hooks; those of one event are in the order they run.
    pub hooks: Vec<Loaded<Hook>>,
    /// MCP servers as written, secrets included: see [`Server::masked`].
    pub servers: Vec<Loaded<Server>>,
    /// Rules of every trigger.
    pub rules: Vec<Loaded<Rule>>,
    /// Skills.
    pub skills: Vec<Loaded<Skill>>,
    /// Workflows, which only Cascade has.
    pub workflows: Vec<Loaded<Workflow>>,
    /// The editor's policy file.
    pub policy: Option<Loaded<Policy>>,
    /// What is wrong.
    pub problems: Vec<Problem>,
}

/// Something that was found, and where.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// The thing itself.
    #[serde(flatten)]
    pub item: T,
    /// Its file.
    pub path: Utf8PathBuf,
    /// Whom the file applies to.
    pub scope: Scope,
    /// For a workspace's file, the folder that it governs.
    pub folder: Option<Utf8PathBuf>,
    /// The file that the agent uses instead.
    pub shadowed_by: Option<Utf8PathBuf>,
}

/// A [`Flaw`], and its file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub path: Utf8PathBuf,
    /// What is wrong with it.
    #[serde(flatten)]
    pub flaw: Flaw,
}

impl Config {
    /// The rules that reach the model, unasked, when it works on `file`, an absolute path.
    pub fn rules_for(&self, file: &Utf8Path) -> impl Iterator<Item = &Loaded<Rule>> {
        self.rules.iter().filter(move |rule| {
            let inside = rule.folder.as_ref().map_or(Ok(file), |folder| file.strip_prefix(folder));
            rule.shadowed_by.is_none() && inside.is_ok_and(|file| rule.item.applies_to(file))
        })
    }
}
