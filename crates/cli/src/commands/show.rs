//! `eddy show`.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use eddy::{Listed, Memory, Summary};
use eddy_quote::one_line;
use eddy_view::{Entry, StepReader, Turn, Turns, words};
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::{Agent, Body, Conversation, Form, Kind, Step, Usage};

use crate::context::Context;
use crate::failure::failure;
use crate::output::{self, BAD, BOLD, DIM, GOOD, ID, Page, count, date_and_time, say};
use crate::pager;

/// How far a step's content stands from the margin, which holds its number.
const INDENT: usize = 5;

/// How much of a prompt the outline shows, and how many of a turn's files it names.
const PROMPT_CHARS: usize = 150;
const NAMED_FILES: usize = 4;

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
    /// Only each turn's prompt, and the work that was done for it
    #[arg(long, conflicts_with_all = ["step", "full"])]
    outline: bool,
    /// Do not page long output on a terminal
    #[arg(long)]
    no_pager: bool,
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
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Content<'a> {
    Steps(Vec<Numbered<'a>>),
    Turns(&'a [Turn]),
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
        let conversation = if args.step.is_some() || args.outline {
            memory.archive().beginning(&listed.summary)?
        } else {
            memory.archive().load(&listed.summary)?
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
        Some((memory, listed)) if !args.outline => {
            memory.archive().steps(&listed.summary, unloaded)?
        }
        _ => Vec::new(),
    };
    let loaded =
        conversation.steps.iter().enumerate().filter(|(number, _)| wanted.contains(number));
    let numbered = loaded.chain(later.iter().map(|(number, step)| (*number as usize, step)));
    let turns = args.outline.then(|| turns(&conversation, family.as_ref())).transpose()?;
    let content = match &turns {
        Some(turns) => Content::Turns(turns.as_slice()),
        None => {
            Content::Steps(numbered.map(|(step, content)| Numbered { step, content }).collect())
        }
    };
    let shown = shown(&conversation, listed, content);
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
    match &shown.content {
        Content::Steps(steps) => {
            let mut reader = StepReader::default();
            for &Numbered { step: number, content } in steps {
                say_step(&mut page, &reader.entry(number, content), content, args.full);
            }
        }
        Content::Turns(turns) => {
            turns.iter().for_each(|turn| say_turn(&mut page, turn));
            say!(page, "\n{DIM}Read on from a turn's number with `--step N`.{DIM:#}");
        }
    }
    // The pager may stay open for long, and needs neither the archive nor the index.
    drop(family);
    if args.no_pager { page.print() } else { pager::print(&page, context.eddy.environment()) }
}

/// The turns of an archived conversation, or of one that was read whole from a file.
fn turns(conversation: &Conversation, family: Option<&(Memory, Listed)>) -> Result<Turns> {
    let mut turns = Turns::default();
    let mut add = |number, step: &Step| turns.add(&Entry::of(number, step), step);
    match family {
        Some((memory, listed)) => {
            let each = |number, step| add(number as usize, &step);
            memory.archive().each_step(listed.summary.key, 0, each)?;
        }
        None => conversation.steps.iter().enumerate().for_each(|(number, step)| add(number, step)),
    }
    Ok(turns)
}

fn shown<'a>(
    conversation: &'a Conversation,
    listed: Option<&'a Listed>,
    content: Content<'a>,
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
        content,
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
    let tokens = words::tokens(shown.usage);
    let emptied = match &shown.content {
        Content::Steps(all) if all.len() == steps => {
            all.iter().filter(|step| step.content.is_emptied()).count()
        }
        _ => 0,
    };
    let place = [
        Some(shown.agent.to_string()),
        shown.project.map(str::to_owned),
        shown.branch.map(|branch| format!("branch {branch}")),
    ];
    let extent = [
        shown.started.map(date_and_time),
        Some(count(steps, "step")),
        (emptied > 0).then(|| format!("{emptied} emptied by the editor")),
        (!shown.models.is_empty()).then(|| shown.models.join(", ")),
        (!tokens.is_empty()).then(|| format!("tokens: {tokens}")),
    ];
    say!(page, "{BOLD}{}{BOLD:#}", one_line(&shown.title));
    say!(page, "{ID}{}{ID:#}  {DIM}{}{DIM:#}", one_line(shown.id), joined(place));
    say!(page, "{DIM}{}{DIM:#}", joined(extent));
}

fn say_turn(page: &mut Page, turn: &Turn) {
    let prompt = eddy_quote::line(turn.title(), PROMPT_CHARS);
    say!(page, "\n{DIM}{:>4}{DIM:#} {BOLD}{prompt}{BOLD:#}", turn.steps.start);
    let extent = joined([turn.at.map(date_and_time), Some(count(turn.steps.len(), "step"))]);
    let work = turn.work().into_iter().map(|mark| format!(" · {}", output::styled(&mark)));
    say!(page, "{:INDENT$}{DIM}{extent}{DIM:#}{}", "", work.collect::<String>());
    let names: Vec<_> =
        turn.files.iter().take(NAMED_FILES).map(|path| output::folder_name(path)).collect();
    match turn.files.len() - names.len() {
        _ if names.is_empty() => {}
        0 => page.indented(&names.join(", "), INDENT, DIM),
        more => page.indented(&format!("{} and {more} more", names.join(", ")), INDENT, DIM),
    }
}

fn say_step(page: &mut Page, entry: &Entry<'_>, step: &Step, full: bool) {
    let number = entry.number;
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
    say!(page, "\n{heading}");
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
