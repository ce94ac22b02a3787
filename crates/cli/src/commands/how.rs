//! `eddy how`.

use anyhow::Result;

use crate::context::Context;
use crate::output::{self, BOLD, DIM, Page, WARN, count, date, say};
use crate::questions::{Reach, say_footer};

#[derive(clap::Args)]
pub struct Args {
    /// The task, in your own words or the command's. Put `--` before any that start with a dash
    #[arg(required = true)]
    words: Vec<String>,
    #[command(flatten)]
    reach: Reach,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let memory = context.memory()?;
    let question = args.reach.question(args.words.join(" "), "eddy how test", context, &memory)?;
    let recipes = memory.how(&question)?;
    if context.json {
        return output::json(&recipes);
    }
    let mut page = Page::default();
    if recipes.commands.is_empty() && !recipes.more {
        args.reach.say_none(&mut page, &memory, "No command that fits these words has passed.")?;
        return page.print();
    }
    for recipe in &recipes.commands {
        page.block(&recipe.command, 0, BOLD);
        if let Some(description) = &recipe.description {
            say!(page, "  {}", eddy_quote::one_line(description));
        }
        let facts = [
            recipe.folder.as_ref().map(|folder| format!("in {folder}")),
            (recipe.runs > 0).then(|| format!("passed {}", count(recipe.runs, "time"))),
            (recipe.starts > 0).then(|| {
                format!("started {} with no result on record", count(recipe.starts, "time"))
            }),
            (recipe.failures > 0).then(|| format!("failed {}", count(recipe.failures, "time"))),
            recipe.last_run.map(|at| format!("last {}", date(at))),
            Some(format!(
                "{} step {}",
                memory.archive().short_id(&recipe.conversation)?,
                recipe.step
            )),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        say!(page, "  {DIM}{}{DIM:#}", eddy_quote::one_line(&facts));
        for warning in recipe.warnings() {
            say!(page, "  {WARN}{}{WARN:#}", eddy_quote::one_line(&warning));
        }
        say!(page);
    }
    say_footer(&mut page, recipes.more, context);
    page.print()
}
