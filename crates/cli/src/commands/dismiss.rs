//! `eddy dismiss`.

use anyhow::Result;
use serde_json::json;

use crate::context::Context;
use crate::filters::WhichProject;
use crate::output::{self, DIM, Page, say};

#[derive(clap::Args)]
pub struct Args {
    /// What a line of the brief cites, such as 3f9a1c20#12
    #[arg(value_name = "ID#N", required_unless_present = "list")]
    citation: Option<String>,
    /// Only the lines with these words, where several cite that step
    words: Vec<String>,
    /// List what was dismissed
    #[arg(long, conflicts_with_all = ["citation", "undo"])]
    list: bool,
    /// Put it back
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    project: WhichProject,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    if !args.list {
        context.refuse_demo("dismiss")?;
    }
    let memory = context.memory()?;
    let project = args.project.find(context, &memory)?;
    let briefer = context.eddy.briefer(memory.archive());
    let words = args.words.join(" ");
    let mut page = Page::default();
    match &args.citation {
        Some(citation) if args.undo => {
            for undone in briefer.undo_dismissal(&project, citation, &words)? {
                say!(page, "Put back: {}", eddy_quote::one_line(&undone.text));
            }
        }
        Some(citation) => {
            let brief = context.eddy.team_brief(&memory, &project)?;
            for fact in brief.cited(citation, &words)? {
                briefer.dismiss(&project, &fact, context.eddy.now())?;
                say!(page, "Dismissed: {fact}");
            }
            say!(page, "{DIM}The same command with --undo puts it back.{DIM:#}");
        }
        None => {}
    }
    let dismissals = briefer.dismissals(&project)?;
    if context.json {
        return output::json(&json!({"project": project.root(), "dismissed": dismissals}));
    }
    if args.list {
        if dismissals.is_empty() {
            say!(
                page,
                "Nothing was dismissed in {}.",
                eddy_quote::one_line(project.root().as_str())
            );
        }
        for one in dismissals {
            let text = eddy_quote::one_line(&one.text);
            say!(page, "{DIM}{}{DIM:#}  {}  {text}", output::date(one.at), one.citation);
        }
    }
    page.print()
}
