//! `eddy mcp`.

use anyhow::Result;
use eddy_mcp::{Server, Settings, Surroundings};
use eddy_recall::absolute;
use eddy_redact::Redactor;

use crate::config::Config;
use crate::context::Context;
use crate::live;

/// Where clients name the project that they start a server for.
const PROJECT_VARIABLES: [&str; 2] = ["DEVIN_PROJECT_DIR", "CLAUDE_PROJECT_DIR"];

pub fn run(context: &Context) -> Result<()> {
    let Config { home, var, .. } = &context.config;
    let working_dir = context.current_dir().ok();
    let project_dir = PROJECT_VARIABLES.into_iter().find_map(var);
    let surroundings = Surroundings {
        home: home.clone(),
        project_dir: project_dir.map(|path| absolute(&path, working_dir.as_ref().unwrap_or(home))),
        working_dir,
    };
    let demo = context.is_demo().then(|| context.config.clone());
    let settings = move || match demo.clone().map_or_else(Config::load, Ok) {
        Ok(config) => {
            Ok(Settings { memory: config.memory_settings(), min_messages: config.min_messages })
        }
        Err(error) => Err(Redactor::new().redact(&format!("{error:#}")).into_owned()),
    };
    live::resume_pending(context);
    Ok(Server::new(surroundings, settings).serve()?)
}
