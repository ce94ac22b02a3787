//! `eddy note`.

use anyhow::Result;
use eddy_briefing::Error;
use serde_json::json;

use crate::context::Context;
use crate::failure::{bad_usage, failure};
use crate::filters::WhichProject;
use crate::output::{self, DIM, Page, say};

#[derive(clap::Args)]
pub struct Args {
    /// The note; without it, the notes and what agents remembered are listed
    text: Vec<String>,
    /// Remove all of those first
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
    let memory = context.memory()?;
    let project = args.project.find(context, &memory)?;
    let name = eddy_quote::one_line(project.root().as_str());
    if adds && !name.contains(['/', '\\']) {
        return Err(failure(format!("no project is called {name}"), "Give its folder's path."));
    }
    let briefer = context.eddy.briefer(memory.archive());
    if adds {
        // A note that is refused must not cost the ones that are there.
        briefer.check_note(&project, &text).map_err(|error| match error {
            Error::NoteLength(_) => bad_usage(&error, error.hint()),
            _ => error.into(),
        })?;
    }
    let mut page = Page::default();
    if args.clear {
        say!(
            page,
            "Removed {} from {name}.",
            output::count(briefer.clear_notes(&project)?, "note")
        );
    }
    if adds {
        briefer.add_note(&project, &text, context.eddy.now())?;
        say!(page, "Noted for {name}. It heads the brief until `eddy note --clear`.");
    }
    let notes = briefer.remembered(&project)?;
    if context.json {
        return output::json(&json!({"project": project.root(), "notes": notes}));
    }
    if !adds && !args.clear {
        if notes.is_empty() {
            say!(page, "{name} has no notes.");
        }
        for note in notes {
            let whose = if note.by_user { "your" } else { "an agent's" };
            let source =
                note.citation.map(|citation| format!("  ({whose} {}, {citation})", note.kind));
            let (date, text) = (output::date(note.at), eddy_quote::one_line(&note.text));
            say!(page, "{DIM}{date}{DIM:#}  {text}{DIM}{}{DIM:#}", source.unwrap_or_default());
        }
    }
    page.print()
}
