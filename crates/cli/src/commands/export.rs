//! `eddy export`.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use camino::Utf8PathBuf;
use eddy::{Memory, Summary};

use crate::context::Context;
use crate::failure::bad_usage;
use crate::filters::Filters;
use crate::output::{self, BOLD, Page, count, say};

#[derive(clap::Args)]
pub struct Args {
    /// Ids, or the starts of ids
    #[arg(value_name = "ID", conflicts_with_all = ["all", "project", "agent", "since", "until"])]
    ids: Vec<String>,
    /// Every conversation, memory and plan
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    filters: Filters,
    /// What to write
    #[arg(long, short, value_enum, ignore_case = true, default_value_t = Format::Md)]
    format: Format,
    /// The folder to write into; without it, one conversation is printed
    #[arg(long, short, value_name = "DIR")]
    out: Option<Utf8PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "markdown")]
    Md,
    Json,
    Html,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    if args.ids.is_empty() && !args.all && args.filters.is_empty() {
        return Err(bad_usage(
            "nothing was named to export",
            "Give ids, --all, or a filter such as --project.",
        ));
    }
    let Some(folder) = &args.out else { return print(args, context) };
    let memory = context.memory()?;
    let conversations = selected(&memory, args, context)?;
    let format = match args.format {
        Format::Md => eddy_view::Format::Markdown,
        Format::Json => eddy_view::Format::Json,
        Format::Html => eddy_view::Format::Html,
    };
    let exported = context.eddy.export(&memory, &conversations, format, folder)?;
    if context.json {
        return output::json(&exported);
    }
    let mut page = Page::default();
    let number = count(exported.files.len(), "conversation");
    match (&exported.index, &exported.files[..]) {
        (_, []) => say!(page, "No conversation matches, so nothing was written."),
        (Some(index), _) => {
            say!(
                page,
                "Exported {number}. Open {BOLD}{}{BOLD:#}",
                eddy_quote::plain(index.as_str())
            );
        }
        (None, files) => {
            let place = if let [only] = files { only } else { folder };
            say!(page, "Exported {number} to {BOLD}{}{BOLD:#}", eddy_quote::plain(place.as_str()));
        }
    }
    if !exported.removed.is_empty() {
        let files = count(exported.removed.len(), "earlier file");
        say!(page, "Removed {files} of retitled or forgotten conversations.");
    }
    if let Some(first) = exported.kept.first() {
        say!(
            page,
            "Kept {} that you may have edited, {} {}",
            count(exported.kept.len(), "earlier file"),
            if exported.kept.len() == 1 { "as" } else { "such as" },
            eddy_quote::plain(first.as_str())
        );
    }
    page.print()
}

fn print(args: &Args, context: &Context) -> Result<()> {
    let ([id], Format::Md | Format::Json) = (&args.ids[..], args.format) else {
        return Err(bad_usage(
            "only one conversation, as Markdown or JSON, can be printed",
            "Add --out DIR.",
        ));
    };
    let memory = context.memory()?;
    let mut out = BufWriter::new(io::stdout().lock());
    eddy::stream(&memory, &memory.archive().resolve(id)?, |beginning, later| {
        if args.format == Format::Json || context.json {
            eddy_view::write_json(&mut out, beginning, later)
        } else {
            eddy_view::write_markdown(&mut out, beginning, later, &context.eddy.view_options())
        }
    })??;
    Ok(out.flush()?)
}

fn selected(memory: &Memory, args: &Args, context: &Context) -> Result<Vec<Summary>> {
    if args.ids.is_empty() {
        return Ok(memory.archive().list(&args.filters.to_filter(context, memory)?, usize::MAX)?);
    }
    let mut found = Vec::new();
    for id in &args.ids {
        let summary = memory.archive().resolve(id)?;
        if !found.contains(&summary) {
            found.push(summary);
        }
    }
    Ok(found)
}
