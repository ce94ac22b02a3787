//! `eddy backup`.

use anyhow::Result;
use eddy::SealedMode;

use crate::context::Context;
use crate::output::{self, BOLD, LISTED, Page, WARN, count, say, say_paths};

#[derive(clap::Args)]
pub struct Args {
    /// The backup's folder; an earlier backup in it is brought up to date
    #[arg(value_name = "DIR", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    folder: String,
    /// Copy Cascade's sealed files byte for byte, with their secrets and login data
    #[arg(long)]
    raw: bool,
    /// Redact the raw copies that the backup holds too
    #[arg(long, conflicts_with = "raw")]
    redact: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    context.refuse_demo("backup")?;
    let folder = context.eddy.absolute(&args.folder)?;
    let mode = match (args.raw, args.redact) {
        (true, _) => SealedMode::Raw,
        (_, true) => SealedMode::RedactAll,
        _ => SealedMode::Redacted,
    };
    let backup = context.eddy.backup(&context.memory()?, &folder, mode)?;
    if context.json {
        return output::json(&backup);
    }
    let (mut page, sealed) = (Page::default(), &backup.sealed);
    say!(
        page,
        "{BOLD}{}{BOLD:#} now holds {} and {} ({} new or changed).",
        eddy_quote::plain(folder.as_str()),
        count(backup.conversations, "conversation"),
        count(sealed.total, "sealed file"),
        sealed.copied
    );
    for (number, what) in [
        (backup.only_in_backup, "Kept from earlier backups"),
        (backup.excluded, "Left out as excluded"),
        (backup.forgotten, "Dropped as forgotten"),
    ] {
        if number > 0 {
            say!(page, "{what}: {}.", count(number, "conversation"));
        }
    }
    if let Some(place) = &backup.set_aside {
        say!(
            page,
            "{WARN}The earlier archive was damaged.{WARN:#} What could be read is in the new one. \
             The old file is in {}.",
            eddy_quote::plain(place.as_str())
        );
    }
    if !backup.may_hold_forgotten.is_empty() {
        say!(
            page,
            "{WARN}What you forgot may still be in these folders,{WARN:#} which are too damaged to \
             change. Delete them when you can:"
        );
        say_paths(&mut page, &backup.may_hold_forgotten, LISTED);
    }
    if !sealed.damaged.is_empty() {
        let files = count(sealed.damaged.len(), "damaged file");
        say!(page, "{WARN}Skipped {files}{WARN:#}; any earlier copy stays as it was:");
        say_paths(&mut page, &sealed.damaged, LISTED);
    }
    if !sealed.raw.is_empty() {
        let files = count(sealed.raw.len(), "raw file");
        say!(
            page,
            "{WARN}The backup has {files}.{WARN:#} Raw files still hold their secrets, and their \
             key is public. Keep this folder private, or redact them with `--redact`."
        );
        if !args.raw {
            say_paths(&mut page, &sealed.raw, LISTED);
        }
    }
    page.print()
}
