//! `eddy show`.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use eddy::{Listed, Summary};
use eddy_quote::one_line;
use eddy_view::Entry;
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::{Agent, Body, Conversation, Form, Kind, Step, Usage};

use crate::context::Context;
use crate::failure::failure;
use crate::output::{self, BAD, BOLD, DIM, GOOD, ID, Page, count, date_and_time, say};

#[derive(clap::Args)]
pub struct Args {
    /// An id or the start of one; or a .pb or .jsonl file, which is read but not archived
    #[arg(value_name = "ID|FILE")]
    conversation: String,
    /// Only this step and its neighbours
    #[arg(long, short, value_name = "N")]
    step: Option<usize>,
    /// How many neighbours on each side
    #[arg(long, short = 'C', value_name = "N", default_value_t = 2, requires = "step")]
    context: usize,
    /// Also print the content of files that were read
    #[arg(long)]
    full: bool,
}

#[derive(Serialize)]
struct Shown<'a> {
    id: &'a str,
    aliases: &'a [String],
    agent: Agent,
    form: Form,
    title: String,
    project: Option<&'a str>,
    branch: Option<&'a str>,
    started: Option<Timestamp>,
    updated: Option<Timestamp>,
    models: Vec<&'a str>,
    usage: Usage,
    #[serde(flatten)]
    relatives: BTreeMap<&'static str, &'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    sub_agents: &'a [Summary],
    steps: Vec<Numbered<'a>>,
}

#[derive(Serialize)]
struct Numbered<'a> {
    step: usize,
    #[serde(flatten)]
    content: &'a Step,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let path = Utf8Path::new(&args.conversation);
    let is_file =
        args.conversation.contains(['/', '\\']) || (path.extension().is_some() && path.is_file());
    let (conversation, family) = if is_file {
        (context.eddy.read_file(path)?, None)
    } else {
        let memory = context.memory()?;
        let listed = Listed::of(memory.archive(), memory.archive().resolve(&args.conversation)?)?;
        let conversation = match args.step {
            Some(_) => memory.archive().beginning(&listed.summary)?,
            None => memory.archive().load(&listed.summary)?,
        };
        (conversation, Some((memory, listed)))
    };
    let listed = family.as_ref().map(|(_, listed)| listed);
    let steps = listed.map_or(conversation.steps.len(), |listed| listed.summary.steps as usize);
    if let Some(step) = args.step.filter(|&step| step >= steps) {
        return Err(failure(
            format!("there is no step {step}"),
            format!("This conversation has {}, numbered from 0.", count(steps, "step")),
        ));
    }
    let wanted = args.step.map_or(0..steps, |step| {
        step.saturating_sub(args.context)
            ..steps.min(step.saturating_add(args.context).saturating_add(1))
    });
    let unloaded = wanted.start.max(conversation.steps.len()) as u32..wanted.end as u32;
    let later = match &family {
        Some((memory, listed)) => memory.archive().steps(&listed.summary, unloaded)?,
        None => Vec::new(),
    };
    let loaded =
        conversation.steps.iter().enumerate().filter(|(number, _)| wanted.contains(number));
    let numbered = loaded.chain(later.iter().map(|(number, step)| (*number as usize, step)));
    let shown = shown(&conversation, listed, numbered);
    if context.json {
        return output::json(&shown);
    }
    let mut page = Page::default();
    say_header(&mut page, &shown, steps);
    if let Some((memory, listed)) = &family {
        for (_, relation, id) in relatives(&listed.summary) {
            say!(page, "{DIM}{relation}{DIM:#} {ID}{}{ID:#}", one_line(id));
        }
        // Someone who asks for one step does not want a list of dozens.
        if args.step.is_none() {
            listed.sub_agents.iter().try_for_each(|sub_agent| page.sub_agent(memory, sub_agent))?;
        }
    }
    for Numbered { step, content } in &shown.steps {
        say!(page);
        say_step(&mut page, *step, content, args.full);
    }
    page.print()
}

fn shown<'a>(
    conversation: &'a Conversation,
    listed: Option<&'a Listed>,
    steps: impl Iterator<Item = (usize, &'a Step)>,
) -> Shown<'a> {
    let mut models: Vec<_> =
        conversation.calls.iter().filter_map(|call| call.model.as_deref()).collect();
    models.sort_unstable();
    models.dedup();
    Shown {
        id: &conversation.id,
        aliases: &conversation.aliases,
        agent: conversation.agent.clone(),
        form: conversation.form.clone(),
        title: conversation.heading(),
        project: conversation.project.as_deref(),
        branch: conversation.branch.as_deref(),
        started: conversation.started,
        updated: conversation.updated,
        models,
        usage: conversation.usage(),
        relatives: listed
            .iter()
            .flat_map(|listed| relatives(&listed.summary))
            .map(|(key, _, id)| (key, id))
            .collect(),
        sub_agents: listed.map_or(&[], |listed| &listed.sub_agents),
        steps: steps.map(|(step, content)| Numbered { step, content }).collect(),
    }
}

/// The conversations that this one comes from: each with its JSON key, its words and its id.
fn relatives(summary: &Summary) -> impl Iterator<Item = (&'static str, &'static str, &str)> {
    [
        ("parent", "Started by", &summary.parent),
        ("forked_from", "Forked from", &summary.forked_from),
        ("copy_of", "A copy of", &summary.copy_of),
    ]
    .into_iter()
    .filter_map(|(key, words, other)| Some((key, words, other.as_ref()?.id.as_str())))
}

fn say_header(page: &mut Page, shown: &Shown<'_>, steps: usize) {
    let Usage { input_tokens, output_tokens, .. } = shown.usage;
    let emptied = shown.steps.iter().filter(|step| step.content.is_emptied()).count();
    let place = [
        Some(shown.agent.to_string()),
        shown.project.map(str::to_owned),
        shown.branch.map(|branch| format!("branch {branch}")),
    ];
    let extent = [
        shown.started.map(date_and_time),
        Some(count(steps, "step")),
        (emptied > 0 && shown.steps.len() == steps)
            .then(|| format!("{emptied} emptied by the editor")),
        (!shown.models.is_empty()).then(|| shown.models.join(", ")),
        (input_tokens > 0 || output_tokens > 0)
            .then(|| format!("{input_tokens} tokens in, {output_tokens} out")),
    ];
    say!(page, "{BOLD}{}{BOLD:#}", one_line(&shown.title));
    say!(page, "{ID}{}{ID:#}  {DIM}{}{DIM:#}", one_line(shown.id), joined(place));
    say!(page, "{DIM}{}{DIM:#}", joined(extent));
}

fn say_step(page: &mut Page, number: usize, step: &Step, full: bool) {
    const INDENT: usize = 5;
    let entry = Entry::of(number, step);
    let style = match entry.kind {
        Kind::Prompt => ID.bold(),
        Kind::Reply => GOOD.bold(),
        Kind::Error => BAD.bold(),
        _ => BOLD,
    };
    let mut heading = format!("{DIM}{number:>4}{DIM:#} {style}{}{style:#}", entry.name);
    let folder = if let Body::Command(run) = &step.body { run.cwd.as_deref() } else { None };
    let caption = joined([Some(entry.caption()), folder]);
    if !caption.is_empty() {
        heading += &format!("  {caption}");
    }
    if !entry.marks.is_empty() {
        let marks: Vec<_> = entry.marks.iter().map(output::styled).collect();
        heading += &format!("  ({})", marks.join(", "));
    }
    say!(page, "{heading}");
    if full || entry.kind != Kind::Read {
        for (tone, line) in entry.lines() {
            page.indented(&line, INDENT, output::style(tone));
        }
    }
}

fn joined<T: AsRef<str>>(parts: impl IntoIterator<Item = Option<T>>) -> String {
    let parts = parts.into_iter().flatten().map(|part| one_line(part.as_ref()));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
