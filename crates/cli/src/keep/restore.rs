//! `eddy restore`.

use anyhow::Result;
use camino::Utf8Path;
use eddy_recall::keep::CASCADE_CAP;
use eddy_recall::{absolute, quote};

use super::{LISTED, explained, finish_forgetting, say_paths, tell};
use crate::context::Context;
use crate::output::{self, ID, Page, WARN, count, say};

#[derive(clap::Args)]
pub struct Args {
    /// The backup's folder, which is only read
    #[arg(value_name = "DIR")]
    folder: String,
    /// Put these conversations' sealed files back where Cascade reads them
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Go on even if Cascade may then evict a file that eddy has no copy of
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    context.refuse_demo("restore")?;
    let folder = absolute(&args.folder, &context.current_dir()?);
    if args.ids.is_empty() { merge(&folder, context) } else { put_back(&folder, args, context) }
}

fn merge(folder: &Utf8Path, context: &Context) -> Result<()> {
    // No catch-up comes first: it would read what the backup knows to be forgotten.
    let mut memory = context.open_memory()?;
    let restored = memory.restore(folder).map_err(explained)?;
    finish_forgetting(context, &memory)?;
    if context.json {
        return output::json(&restored);
    }
    let mut page = Page::default();
    say!(
        page,
        "Restored {}: {} new, {} updated, {} here already.",
        count(restored.added + restored.updated + restored.unchanged, "conversation"),
        restored.added,
        restored.updated,
        restored.unchanged
    );
    for (number, noun, what) in [
        (restored.notes, "note", "Also restored"),
        (restored.excluded, "conversation", "Left out as excluded"),
        (restored.forgotten, "conversation", "Left out as forgotten"),
        (restored.removed, "conversation", "Forgotten in the backup, and so now here too"),
    ] {
        if number > 0 {
            say!(page, "{what}: {}.", count(number, noun));
        }
    }
    if restored.damaged {
        let loss = match restored.unreadable {
            0 => "Every conversation that it still lists was read.".to_owned(),
            lost => format!("At least {} could not be read.", count(lost, "conversation")),
        };
        say!(page, "{WARN}The backup's archive is damaged.{WARN:#} {loss}");
    }
    page.print()
}

fn put_back(folder: &Utf8Path, args: &Args, context: &Context) -> Result<()> {
    let mut memory = context.memory()?;
    let plan = memory.plan_put_back(folder, &args.ids).map_err(explained)?;
    if !plan.at_risk.is_empty() && !args.yes {
        let mut warning = Page::default();
        say!(
            warning,
            "Cascade keeps about {CASCADE_CAP} conversations, and may evict one to make room. \
             eddy has no copy of these, which are unreadable or excluded:"
        );
        say_paths(&mut warning, &plan.at_risk, LISTED);
        tell(&warning)?;
        output::confirm("Go on anyway?", false)?;
    }
    memory.put_back(&plan).map_err(explained)?;
    if context.json {
        return output::json(&plan);
    }
    let mut page = Page::default();
    for file in &plan.files {
        let verb = if file.already_there { "is already at" } else { "is back at" };
        let [id, path] = [&file.id, file.path.as_str()].map(|text| quote::line(text, usize::MAX));
        say!(page, "{ID}{id}{ID:#} {verb} {path}");
    }
    if plan.over_cap {
        let safety = if plan.at_risk.is_empty() {
            " All of them are archived in eddy, unless you forgot them."
        } else {
            ""
        };
        say!(
            page,
            "{WARN}Cascade now has more than the {CASCADE_CAP} or so conversations that it keeps, \
             and the editor may evict one.{WARN:#}{safety}"
        );
    }
    page.print()
}
