//! `eddy resume`.

use anyhow::Result;
use eddy_briefing::resume_command;
use eddy_recall::quote;
use serde_json::json;
use trajectory_format::Conversation;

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
    let summary = memory.resolve(id)?;
    let session = session_named(id, &memory.load(&summary)?).to_owned();
    let Some(words) = resume_command(summary.agent.clone(), &session) else {
        let handoff = format!("{} handoff {}", context.program(), memory.short_id(&summary)?);
        return Err(failure(
            "Cascade has no command that resumes a conversation",
            format!(
                "Look for it with `devin-desktop --sessions`, or carry it to any agent with `{handoff}`."
            ),
        ));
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

/// A fork joins its original in the archive, but its agent still has two sessions.
fn session_named<'a>(id: &str, conversation: &'a Conversation) -> &'a str {
    let start = id.trim().to_lowercase();
    // An alias with a dot is that of the first message.
    let forks = conversation.aliases.iter().filter(|alias| !alias.contains('.'));
    let named = [&conversation.id].into_iter().chain(forks);
    let named = named.filter(|session| session.to_lowercase().starts_with(&start));
    named.min_by_key(|session| session.len()).unwrap_or(&conversation.id)
}

/// One word for a POSIX shell or, on Windows, for PowerShell.
fn quoted(word: &str) -> String {
    let word = quote::plain(word);
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:".contains(c)) {
        return word.into_owned();
    }
    let escaped = word.chars().map(|c| match c {
        '\'' | '‘' | '’' | '‚' | '‛' if cfg!(windows) => format!("{c}{c}"),
        '\'' => r"'\''".to_owned(),
        _ => c.to_string(),
    });
    format!("'{}'", escaped.collect::<String>())
}
