//! What the agents load in a workspace.

use camino::Utf8Path;
use eddy_agent_logs::editor_locations;
use serde::Serialize;
use trajectory_format::{Agent, ForeignPath};
use windsurf_config::{Config, Environment};

use crate::handle::Eddy;

/// What one copy of an agent loads.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AgentConfig {
    /// Which agent it is.
    pub agent: Agent,
    /// The copy's name for people.
    pub name: String,
    /// Its hooks, servers, rules and the like. The usual places of secrets are masked; pass the
    /// rest through the redactor before it is shown.
    #[serde(flatten)]
    pub config: Config,
}

impl Eddy {
    /// What Cascade and Devin Local load in `workspace`, or would load if neither is present. With
    /// `file`, the rules are only those that apply unasked to that file.
    pub fn agent_configs(&self, workspace: &Utf8Path, file: Option<&str>) -> Vec<AgentConfig> {
        let (home, variables) =
            (self.environment().home.clone(), self.environment().variables.clone());
        let environment = Environment::new(home, variables);
        let file = file.map(|file| ForeignPath::new(workspace.as_str()).join(file));
        let locations = self.with_host(editor_locations);
        let mut copies = Vec::new();
        for target in self.targets(&[], &[]) {
            for copy in self.installations(&target) {
                if let Some(product) = copy.product {
                    copies.push((target.agent.clone(), product, copy));
                }
            }
        }
        if copies.iter().any(|(_, _, copy)| copy.is_present) {
            copies.retain(|(_, _, copy)| copy.is_present);
        }

        let mut configs = Vec::new();
        for (agent, product, copy) in copies {
            let mut config = Config::load(&locations, product, workspace, &environment);
            if let Some(file) = &file {
                config.rules = config.rules_for(Utf8Path::new(file.as_str())).cloned().collect();
            }
            config.servers.iter_mut().for_each(|server| server.item = server.item.masked());
            config.hooks.iter_mut().for_each(|hook| hook.item = hook.item.masked());
            configs.push(AgentConfig { agent, name: copy.name, config });
        }
        configs
    }
}
