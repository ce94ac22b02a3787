//! `eddy note`.

use anyhow::Result;
use eddy_briefing::MAX_NOTE;
use serde_json::json;

use crate::context::Context;
use crate::failure::{bad_usage, failure};
use crate::filters::WhichProject;
use crate::output::{self, DIM, Page, say};

#[derive(clap::Args)]
pub struct Args {
    /// The note; without it, the project's notes are listed
    text: Vec<String>,
    /// Remove the project's notes first
    #[arg(long)]
    clear: bool,
    #[command(flatten)]
    project: WhichProject,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let text = args.text.join(" ");
    let adds = !args.text.is_empty();
    if adds || args.clear {
        context.refuse_demo("note")?;
    }
    if adds && !(1..=MAX_NOTE).contains(&text.trim().len()) {
        let message =
            format!("a note holds 1 to {MAX_NOTE} bytes, and this one has {}", text.trim().len());
        return Err(bad_usage(
            message,
            "Say it in a sentence or two; a longer text belongs in a file.",
        ));
    }
    let memory = context.memory()?;
    let project = args.project.find(context, &memory)?;
    let name = eddy_quote::one_line(project.root().as_str());
    if adds && !name.contains(['/', '\\']) {
        return Err(failure(format!("no project is called {name}"), "Give its folder's path."));
    }
    if adds && context.config().exclusions.covers(project.root().as_str()) {
        let hint = "Take it out of `exclude` in config.toml first.";
        return Err(failure(format!("{name} is excluded, so eddy keeps no note of it"), hint));
    }
    let mut page = Page::default();
    if args.clear {
        let times: Vec<_> = memory.archive().notes(&project)?.iter().map(|note| note.at).collect();
        memory.archive().remove_notes(&times)?;
        say!(page, "Removed {} from {name}.", output::count(times.len(), "note"));
    }
    if adds {
        memory
            .archive()
            .add_note(&project, eddy_archive::Note::new(text.trim(), context.eddy.now()))?;
        say!(page, "Noted for {name}. It heads the brief until `eddy note --clear`.");
    }
    let notes = memory.archive().notes(&project)?;
    if context.json {
        return output::json(&json!({"project": project.root(), "notes": notes}));
    }
    if !adds && !args.clear {
        if notes.is_empty() {
            say!(page, "{name} has no notes.");
        }
        for note in notes {
            say!(
                page,
                "{DIM}{}{DIM:#}  {}",
                output::date(note.at),
                eddy_quote::one_line(&note.text)
            );
        }
    }
    page.print()
}
