//! What eddy puts into an agent's configuration, and the parts that all agents share.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Launch, Piece, Receipt};
use windsurf_config::{Product, Skill};

use crate::host::Host;

/// The name in markers, and of the MCP server, the rule and the workflow.
pub const OWNER: &str = "eddy";

pub(crate) const RULE: &str = include_str!("texts/rule.md");

/// How eddy is set up in one agent.
#[derive(Debug)]
pub struct Installer {
    /// The copies of the agent that are present.
    pub present: fn(&Host<'_>) -> Vec<Installation>,
    /// The usual copy, whether it is present or not.
    pub usual: fn(&Host<'_>) -> Installation,
    /// What the copies that are present should have.
    pub wanted: fn(&Host<'_>, &Setup<'_>) -> Vec<Piece>,
    /// What else an install could have left, for when its receipt is lost.
    pub leftovers: fn(&Host<'_>, &Setup<'_>) -> Vec<Piece>,
    /// The files for a workspace. They can be committed.
    pub for_project: fn(&Host<'_>, &Utf8Path) -> Vec<Piece>,
}

/// One copy of an agent, with a configuration of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installation {
    /// Its name, for people.
    pub name: String,
    /// The folder of its configuration.
    pub folder: Utf8PathBuf,
    /// What [`windsurf_config::Config`] loads it as, if it can.
    pub product: Option<Product>,
}

/// What the pieces are made from.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    /// The absolute path of the `eddy` program.
    pub program: &'a Utf8Path,
    /// The variables that it needs in order to find its folders.
    pub variables: &'a BTreeMap<String, String>,
    /// Whether the user allows hooks that make an agent write transcripts.
    pub transcripts: bool,
    /// What is installed now.
    pub receipt: &'a Receipt,
}

impl Setup<'_> {
    /// How an agent starts eddy with these arguments.
    pub fn launch(&self, args: &[&str]) -> Launch {
        Launch { env: self.variables.clone(), ..Launch::new(self.program.as_str(), args) }
    }
}

/// eddy's skill, inside the `skills` folder given.
pub(crate) fn skill(folder: &Utf8Path) -> Piece {
    let description = "Recalls earlier conversations: decisions, commands, errors and their fixes. \
        Use at the start of a task, when the user refers to past work, and before solving \
        something that may have been solved before.";
    let body = include_str!("texts/skill.md").into();
    Skill { name: "eddy-history".into(), description: description.into(), body }.piece(folder)
}
