//! `eddy resume`.

use anyhow::Result;
use config_edit::Shell;
use serde_json::json;

use crate::context::Context;
use crate::failure::failure;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The conversation's id, or any unique start of it
    id: String,
}

pub fn run(Args { id }: &Args, context: &Context) -> Result<()> {
    let memory = context.memory()?;
    let summary = memory.archive().main_conversation(memory.archive().resolve(id)?)?;
    let words = match eddy_agent_logs::resume(&memory.archive().head(summary.key)?) {
        Ok(words) => words,
        Err(hint) => {
            let agent = eddy_agent_logs::display_name(&summary.agent);
            let handoff =
                format!("{} handoff {}", context.program(), memory.archive().short_id(&summary)?);
            return Err(failure(
                format!("{agent} has no command that resumes a conversation"),
                format!("{hint} Or carry it to any agent with `{handoff}`."),
            ));
        }
    };
    if context.json {
        let (id, agent, project) = (&summary.id, summary.agent, &summary.project);
        return output::json(
            &json!({"id": id, "agent": agent, "project": project, "command": words}),
        );
    }
    let mut line = words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
    // The agents look for a conversation among those of the current folder.
    let here = context.current_dir()?;
    if let Some(folder) =
        summary.project.filter(|folder| here != *folder && std::path::Path::new(folder).is_dir())
    {
        line = format!("cd {}{} {line}", quoted(&folder), if cfg!(windows) { ";" } else { " &&" });
    }
    output::raw(format!("{line}\n").as_bytes())
}

/// One word for a POSIX shell or, on Windows, for PowerShell.
fn quoted(word: &str) -> String {
    let shell = if cfg!(windows) { Shell::PowerShell } else { Shell::Posix };
    shell.quote(&eddy_quote::plain(word))
}
