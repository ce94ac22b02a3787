//! `eddy brief`.

use anyhow::Result;
use eddy_briefing::BRIEF_BYTES;
use serde_json::json;

use crate::context::Context;
use crate::filters::WhichProject;
use crate::output::{self, Page, say};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: WhichProject,
    /// Add the teammates' items from the last `eddy team sync`
    #[arg(long)]
    team: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let memory = &context.memory()?;
    let project = args.project.find(context, memory)?;
    let brief = if args.team {
        context.eddy.team_brief(memory, &project)?
    } else {
        context.eddy.brief(memory, &project)?
    };
    let text = brief.text(BRIEF_BYTES);
    if context.json {
        let sections = brief.sections();
        return output::json(
            &json!({"project": project.root(), "text": text, "sections": sections}),
        );
    }
    output::text(&(text + "\n"))?;
    if brief.is_empty() && !args.project.is_given() {
        let mut page = Page::default();
        say!(page, "For another project, run this in its folder, or add `--project NAME`.");
        output::to_stderr(&page)?;
    }
    Ok(())
}
