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
    // The agents look for a conversation among those of the current folder.
    let here = context.current_dir()?;
    let folder =
        summary.project.filter(|folder| here != *folder && std::path::Path::new(folder).is_dir());
    let shell = if cfg!(windows) { Shell::PowerShell } else { Shell::Posix };
    output::raw(format!("{}\n", line(shell, &words, folder.as_deref())).as_bytes())
}

/// The line that runs `words` in `folder`, and nowhere else.
fn line(shell: Shell, words: &[String], folder: Option<&str>) -> String {
    let quoted = |word: &str| shell.quote(&eddy_quote::plain(word));
    // PowerShell would take a quoted `'kiro-cli'` for a string, and not for a program.
    let is_bare = |word: &str| {
        word.ends_with(|c: char| c.is_ascii_alphanumeric())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let spelled = words.iter().map(|word| if is_bare(word) { word.clone() } else { quoted(word) });
    let call = spelled.collect::<Vec<_>>().join(" ");
    match (folder.map(quoted), shell) {
        (None, _) => call,
        // Version 5 has no `&&`, and a plain `cd` reads the brackets in a path as a pattern.
        (Some(folder), Shell::PowerShell) => {
            format!("cd -LiteralPath {folder}; if ($?) {{ {call} }}")
        }
        (Some(folder), _) => format!("cd {folder} && {call}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_gets_a_bare_program_and_takes_the_folder_as_it_is() {
        let words = ["kiro-cli", "--resume", "a;b"].map(str::to_owned);
        assert_eq!(
            line(Shell::PowerShell, &words, Some(r"C:\it's\[id]")),
            r"cd -LiteralPath 'C:\it''s\[id]'; if ($?) { kiro-cli --resume 'a;b' }"
        );
    }
}
