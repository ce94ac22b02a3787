//! A made-up history, written as the real agents write theirs.

use std::fs;

use anyhow::Result;
use camino::Utf8Path;
use trajectory_format::{Agent, Conversation, Options, cascade, devin};

/// The project that the demo pretends to be started in.
pub const PROJECT: &str = "/home/dev/bookshop";

/// Seals the Cascade conversations and fills a Devin store, in the usual places under `home`.
pub fn write_history(home: &Utf8Path) -> Result<()> {
    let history: Vec<Conversation> = serde_json::from_str(include_str!("history.json"))?;
    let (sealed, sessions): (Vec<_>, Vec<_>) =
        history.into_iter().partition(|one| one.agent == Agent::CASCADE);

    let folder = home.join(".codeium/windsurf/cascade");
    fs::create_dir_all(&folder)?;
    for conversation in sealed {
        fs::write(
            folder.join(format!("{}.pb", conversation.id)),
            cascade::write(&conversation, &Options::default()),
        )?;
    }
    let folder = home.join(if cfg!(windows) {
        "AppData/Roaming/devin/cli"
    } else {
        ".local/share/devin/cli"
    });
    fs::create_dir_all(&folder)?;
    Ok(devin::write(folder.join("sessions.db"), &sessions)?)
}
