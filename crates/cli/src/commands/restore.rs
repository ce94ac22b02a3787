//! `eddy restore`.

use anyhow::Result;
use camino::Utf8Path;
use eddy::RestoredSettings;
use eddy_archive::Forgetting;
use eddy_recall::Memory;

use super::forget::{extent, say_conversations};
use crate::context::Context;
use crate::output::{self, ID, LISTED, Page, WARN, count, say, say_paths, to_stderr};

#[derive(clap::Args)]
pub struct Args {
    /// The backup's folder, which is only read
    #[arg(value_name = "DIR")]
    folder: String,
    /// Put these conversations' sealed files back where Cascade reads them
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Do not ask before forgetting what the backup has forgotten, or risking an eviction
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    context.refuse_demo("restore")?;
    let folder = context.eddy.absolute(&args.folder)?;
    if args.ids.is_empty() {
        merge(&folder, args.yes, context)
    } else {
        put_back(&folder, args, context)
    }
}

fn merge(folder: &Utf8Path, yes: bool, context: &Context) -> Result<()> {
    let settings = context.eddy.restore_settings(folder);
    let reloaded;
    let context = if settings.exclude_added.is_empty() {
        context
    } else {
        reloaded = Context::new(context.json, false)?;
        &reloaded
    };
    let mut memory = context.open_memory()?;
    let (restored, disputed) = context.eddy.restore(&mut memory, folder)?;
    let is_removed = !disputed.is_empty() && (yes || agrees_to_forget(&disputed, &memory)?);
    if is_removed {
        context.eddy.forget(&mut memory, &disputed)?;
    }
    if context.json {
        let mut report = serde_json::to_value(restored)?;
        let number = disputed.conversations.len() + disputed.attached.len();
        report["removed"] = (if is_removed { number } else { 0 }).into();
        report["kept"] = (if is_removed { 0 } else { number }).into();
        report["settings"] = serde_json::to_value(&settings)?;
        return output::json(&report);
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
    ] {
        if number > 0 {
            say!(page, "{what}: {}.", count(number, noun));
        }
    }
    if is_removed {
        say!(page, "Forgotten in the backup, and so now here too: {}.", extent(&disputed));
    } else if !disputed.is_empty() {
        say!(
            page,
            "Forgotten in the backup, but kept here: {}. Add `--yes` to forget that here too.",
            extent(&disputed)
        );
    }
    if restored.damaged {
        let loss = match restored.unreadable {
            0 => "Every conversation that it still lists was read.".to_owned(),
            lost => format!("At least {} could not be read.", count(lost, "conversation")),
        };
        say!(page, "{WARN}The backup's archive is damaged.{WARN:#} {loss}");
    }
    say_settings(&mut page, &settings, &context.config().file);
    page.print()
}

fn say_settings(page: &mut Page, settings: &RestoredSettings, file: &Utf8Path) {
    let file = eddy_quote::plain(file.as_str());
    let list = |entries: &[String]| eddy_quote::one_line(&entries.join(", "));
    if !settings.exclude_added.is_empty() {
        say!(page, "Made {file} with the backup's `exclude`: {}", list(&settings.exclude_added));
    }
    if !settings.exclude_missing.is_empty() {
        say!(
            page,
            "{WARN}The backup excludes projects that this machine does not.{WARN:#} To keep them \
             out, add them to `exclude` in {file}: {}",
            list(&settings.exclude_missing)
        );
    }
    if settings.patterns_missing {
        say!(
            page,
            "{WARN}The backup was made with `redact` patterns.{WARN:#} It does not hold them, since \
             they may spell secrets. Copy them into {file}."
        );
    }
    if settings.damaged {
        say!(
            page,
            "{WARN}The backup's settings cannot be read.{WARN:#} Check `exclude` in {file}."
        );
    }
}

fn agrees_to_forget(plan: &Forgetting, memory: &Memory) -> Result<bool> {
    let mut page = Page::default();
    say!(page, "The backup records as forgotten what is still archived here.");
    say_conversations(&mut page, memory, plan, usize::MAX)?;
    to_stderr(&page)?;
    let question = format!("Forget {} here too, for good?", extent(plan));
    Ok(output::confirm(&question, false).is_ok())
}

fn put_back(folder: &Utf8Path, args: &Args, context: &Context) -> Result<()> {
    // Every conversation must be archived before Cascade may evict one, so being behind is an error.
    let mut memory = context.open_memory()?;
    memory.catch_up()?;
    let plan = memory.archive().plan_put_back(folder, &args.ids)?;
    let cap = plan.cap;
    if !plan.at_risk.is_empty() && !args.yes {
        let mut warning = Page::default();
        say!(
            warning,
            "Cascade keeps about {cap} conversations, and may evict one to make room. \
             eddy has no copy of these, which are unreadable or excluded:"
        );
        say_paths(&mut warning, &plan.at_risk, LISTED);
        to_stderr(&warning)?;
        output::confirm("Go on anyway?", false)?;
    }
    memory.change(|archive, lock| archive.put_back(lock, &plan))?;
    if context.json {
        return output::json(&plan);
    }
    let mut page = Page::default();
    for file in &plan.files {
        let verb = if file.already_there { "is already at" } else { "is back at" };
        let [id, path] = [&file.id, file.path.as_str()].map(eddy_quote::one_line);
        let is_changed = file.redacted && !file.already_there;
        let change = if is_changed { ", with asterisks in place of its secrets" } else { "" };
        say!(page, "{ID}{id}{ID:#} {verb} {path}{change}");
    }
    if plan.over_cap {
        let safety = if plan.at_risk.is_empty() {
            " All of them are archived in eddy, unless you forgot them."
        } else {
            ""
        };
        say!(
            page,
            "{WARN}Cascade now has more than the {cap} or so conversations that it keeps, \
             and the editor may evict one.{WARN:#}{safety}"
        );
    }
    page.print()
}
