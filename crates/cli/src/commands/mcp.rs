//! `eddy mcp`.

use anyhow::Result;
use eddy_mcp::{Server, Settings, Surroundings};
use eddy_recall::absolute;
use eddy_redact::Redactor;

use crate::context::Context;

/// Where clients name the project that they start a server for.
const PROJECT_VARIABLES: [&str; 2] = ["DEVIN_PROJECT_DIR", "CLAUDE_PROJECT_DIR"];

pub fn run(context: &Context) -> Result<()> {
    let environment = context.eddy.environment();
    let home = &environment.home;
    let working_dir = context.current_dir().ok();
    let project_dir = PROJECT_VARIABLES.into_iter().find_map(|name| environment.var(name));
    let surroundings = Surroundings {
        home: home.clone(),
        project_dir: project_dir.map(|path| absolute(&path, working_dir.as_ref().unwrap_or(home))),
        working_dir,
    };
    let eddy = context.eddy.clone();
    let settings = move || match eddy.reload() {
        Ok(eddy) => Ok(Settings {
            memory: eddy.memory_settings(),
            min_messages: eddy.config().min_messages,
        }),
        Err(error) => Err(Redactor::new().redact(&format!("{error:#}")).into_owned()),
    };
    context.eddy.resume_captures();
    Ok(Server::new(surroundings, settings).serve()?)
}
