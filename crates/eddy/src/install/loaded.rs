//! What the agents load in a workspace.

use camino::Utf8Path;
use eddy_agent_logs::{AGENTS, editor_locations};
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
    /// What each agent that is present loads in `workspace`, or would load if none is. With
    /// `file`, the rules are only those that apply unasked to that file.
    pub fn agent_configs(&self, workspace: &Utf8Path, file: Option<&str>) -> Vec<AgentConfig> {
        let (home, variables) =
            (self.environment().home.clone(), self.environment().variables.clone());
        let environment = Environment { home, variables };
        let file = file.map(|file| ForeignPath::new(workspace.as_str()).join(file));
        let (locations, is_bare) =
            (self.with_host(editor_locations), self.installations().is_empty());
        let mut configs = Vec::new();
        for profile in AGENTS {
            let Some(installer) = &profile.installer else { continue };
            let copies = self.with_host(|host| {
                if is_bare { vec![(installer.usual)(host)] } else { (installer.present)(host) }
            });
            for copy in copies {
                let Some(product) = copy.product else { continue };
                let mut config = Config::load(&locations, product, workspace, &environment);
                if let Some(file) = &file {
                    config.rules =
                        config.rules_for(Utf8Path::new(file.as_str())).cloned().collect();
                }
                config.servers.iter_mut().for_each(|server| server.item = server.item.masked());
                config.hooks.iter_mut().for_each(|hook| hook.item = hook.item.masked());
                configs.push(AgentConfig { agent: profile.agent.clone(), name: copy.name, config });
            }
        }
        configs
    }
}
