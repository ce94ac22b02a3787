//! The flags that narrow an answer to some conversations.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use eddy::{Filter, Memory, Project};
use jiff::Timestamp;
use trajectory_format::{Agent, Kind};

use crate::context::Context;
use crate::when;

#[derive(clap::Args, Default)]
pub struct Filters {
    /// Only this project: a folder's name, or a path such as `.`
    #[arg(long, short, value_name = "NAME|DIR")]
    pub project: Option<String>,
    /// Only these agents
    #[arg(long, short, value_delimiter = ',', ignore_case = true, value_parser = agent(eddy::all_agents()))]
    pub agent: Vec<Agent>,
    /// From this time on: 2026-03-14, 2026-03, yesterday, 7d, 2w, 3mo or RFC 3339
    #[arg(long, value_name = "WHEN", value_parser = when::start)]
    pub since: Option<Timestamp>,
    /// Up to this time; a day or month counts in full
    #[arg(long, value_name = "WHEN", value_parser = when::end)]
    pub until: Option<Timestamp>,
}

impl Filters {
    pub fn to_filter(&self, context: &Context, memory: &Memory) -> Result<Filter> {
        let named = |text| context.eddy.project_named(memory, text, context.eddy.current_dir()?);
        Ok(Filter {
            project: self.project.as_deref().map(named).transpose()?,
            agents: self.agent.clone(),
            since: self.since,
            until: self.until,
            ..Filter::default()
        })
    }

    pub fn is_empty(&self) -> bool {
        self.project.is_none()
            && self.agent.is_empty()
            && self.since.is_none()
            && self.until.is_none()
    }
}

// The flag of the commands that are about one project.
#[derive(clap::Args)]
pub struct WhichProject {
    /// The project's folder or name, in place of the current folder
    #[arg(long, short, global = true, value_name = "NAME|DIR")]
    project: Option<String>,
}

impl WhichProject {
    pub fn is_given(&self) -> bool {
        self.project.is_some()
    }

    pub fn find(&self, context: &Context, memory: &Memory) -> Result<Project> {
        Ok(context.eddy.project(memory, self.project.as_deref())?)
    }
}

pub fn agent(known: Vec<Agent>) -> impl TypedValueParser<Value = Agent> {
    let known = known.into_iter().map(|agent| agent.name().to_owned());
    PossibleValuesParser::new(known).map(|name| Agent::from(name.as_str()))
}

pub fn kind() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.name()))
        .try_map(|name| name.parse::<Kind>())
}
