//! Tells an episode: what was done about the error, and what the agent said of it.

use std::collections::BTreeSet;
use std::rc::Rc;

use eddy_shell::{Check, CommandLine, Job, Role, StepOutcome, is_versioning};
use trajectory_format::{Body, Kind};

use super::answer::{Case, CaseStep, Detail, Evidence};
use super::episodes::{Episode, is_same_work};
use super::events::{Event, Events};
use super::reports::{TURN_STEPS, event_at};
use crate::Summary;
use crate::error::Result;
use crate::index::searchable;
use crate::work::Quote;
use crate::work::explanation::{self, Topic, changed_lines};
use crate::work::places::file_name;
use crate::work::transcript::Transcript;

/// How many edits and commands are given of a cure, and how many of the attempts before it.
const MAX_STEPS: usize = 24;

/// How many steps after the last sight of an error are searched for the agent's explanation.
const EXPLANATION_STEPS: u32 = 80;

/// What an edit gains if the error's output names its file. A shared identifier gains 4.
const NAMED_FILE_RELEVANCE: u32 = 8;

/// An episode with the edits and commands that fall in it, none of them loaded yet.
pub(super) struct Draft {
    pub episode: Episode,
    /// Those before the last sight of the error, and those after it.
    early: Vec<Rc<Event>>,
    pub late: Vec<Rc<Event>>,
    /// How many more followed that are left out.
    untold: usize,
    /// The programs and flags that the command gained or lost before it passed. `None` if it is
    /// the same command in the same folder.
    pub change: Option<BTreeSet<String>>,
}

impl Draft {
    pub fn new(events: &mut Events<'_>, mut episode: Episode) -> Result<Self> {
        let summary = episode.first.summary.clone();
        let outcome = episode.pass.clone().or(episode.successor.clone());
        if outcome.is_none() && !episode.failed.is_empty() {
            let mut transcript = Transcript::new(events.archive, &summary);
            let end = transcript.end_of_turn(episode.last.step, TURN_STEPS)?;
            episode.end = episode.end.take().or(event_at(&mut transcript, &summary, end)?);
        }
        let Episode { first, last, failed, .. } = &episode;
        let end = episode.end.as_ref().or(outcome.as_ref());
        let mut between = events.of(&summary)?.to_vec();
        let elsewhere = match end.is_some_and(|end| end.summary.key != summary.key) {
            true => events.elsewhere_after(last)?,
            false => events.delegated(&summary)?,
        };
        if !elsewhere.is_empty() {
            between.extend(elsewhere);
            between.sort_by_key(|event| event.at);
        }
        let first_jobs = events.jobs(first);
        between.retain(|event| {
            first.precedes(event)
                && end.is_none_or(|end| event.precedes(end))
                && (event.kind == Kind::Edit || may_help(event, events.jobs(event), failed))
                && (event.kind == Kind::Edit || !is_same_work(events.jobs(event), first_jobs))
        });
        let (mut late, early): (Vec<_>, _) = between.into_iter().partition(|it| last.precedes(it));
        let change = outcome.as_ref().and(end).and_then(|end| change(events, &episode, end));
        let has_lost_word = change.iter().flatten().any(|word| last.subject.contains(word));
        if has_lost_word && failed.iter().all(|job| job.miscalled) {
            // The right call is the cure of a wrong one, and what came between was other work.
            late.retain(|event| events.jobs(event).iter().any(Job::installs));
        }
        // Nothing ties a pass in a later conversation to any one of the many steps before it.
        let is_lost =
            episode.pass.is_some() && !episode.passed_in_place() && late.len() > MAX_STEPS;
        let untold = if is_lost { std::mem::take(&mut late).len() } else { 0 };
        Ok(Self { episode, early, late, untold, change })
    }

    pub fn into_case(self, events: &Events<'_>) -> Result<Case> {
        let Self { episode, early, late, untold, change } = self;
        let Episode { first, pass, successor, end, .. } = &episode;
        let output = searchable(&events.step(first)?).into_owned();
        let explanation = explain(events, &episode, &late)?;
        let mut topic = Topic::default();
        topic.add_text(&episode.line);
        explanation.iter().for_each(|said| topic.add_text(&said.text));
        let load = |event: &Event| case_step(events, event, &output, &topic);
        let evidence = match (pass, successor) {
            (Some(_), _) => Evidence::Verified,
            (None, Some(_)) => Evidence::Continued,
            (None, None) => Evidence::Unverified,
        };
        let reported = episode.failed.is_empty();
        let has_cure = evidence != Evidence::Unverified || reported;
        let (mut cure, mut attempts) = (Vec::new(), Vec::new());
        for event in most_telling(&early, &output) {
            attempts.push(load(event)?);
        }
        for event in most_telling(&late, &output) {
            let step = load(event)?;
            let may_have_helped =
                step.outcome.took_effect() || step.outcome == StepOutcome::Unfinished;
            if has_cure && may_have_helped { &mut cure } else { &mut attempts }.push(step);
        }
        let right_call =
            end.as_ref().filter(|end| pass.as_ref().is_some_and(|pass| end.precedes(pass)));
        Ok(Case {
            summary: Summary::clone(&first.summary),
            failure: load(first)?,
            passed: pass.as_deref().map(load).transpose()?,
            continued: successor.as_ref().or(right_call).map(|run| load(run)).transpose()?,
            omitted: untold + early.len() + late.len() - cure.len() - attempts.len(),
            changed_command: change.is_some(),
            line: episode.line,
            times: episode.times,
            explanation,
            reported,
            evidence,
            cure,
            attempts,
        })
    }
}

/// What the agent said about the error, or about the files of the `cure`, before it ended.
fn explain(events: &Events<'_>, episode: &Episode, cure: &[Rc<Event>]) -> Result<Option<Quote>> {
    let Episode { last, pass, successor, end, .. } = episode;
    let mut topic = Topic::default();
    topic.add_text(&episode.line);
    cure.iter()
        .filter(|event| event.kind == Kind::Edit)
        .for_each(|edit| topic.add_file(&edit.subject));
    let end = [end, pass, successor].into_iter().flatten().next();
    let end =
        end.filter(|end| end.summary.key == last.summary.key).map_or(u32::MAX, |end| end.step);
    let steps = last.step..end.min(last.step + EXPLANATION_STEPS);
    let mut transcript = Transcript::new(events.archive, &last.summary);
    explanation::find(&mut transcript, steps, last.step..last.step + 4, &topic)
}

/// Whether a command can have changed what made the `failed` jobs fail. A look cannot, nor can a
/// check or an inline script that writes nothing. Handing work in helps only if that is what failed.
fn may_help(event: &Event, jobs: &[Job], failed: &[Job]) -> bool {
    let has = |parts: &[&str]| parts.iter().any(|part| event.subject.contains(part));
    let hands_in = |job: &Job| match job.tool.strip_prefix("git ") {
        Some("checkout") => has(&[" -b "]),
        Some(verb) => {
            ["add", "commit", "push", "fetch", "switch", "branch", "worktree"].contains(&verb)
        }
        None => job.tool.starts_with("gh pr "),
    };
    jobs.iter().any(|job| match job.role {
        Role::Look => false,
        Role::Check(Check::Build) => !failed.is_empty(),
        Role::Check(_) => job.tool.contains("fix") || has(&["-fix", "--write", "-update", " -u"]),
        _ if job.tool == "eval" => {
            has(&["write", "replace", "dump(", "-pi", " -i", "'w'", "\"w\""])
        }
        _ => !hands_in(job) || failed.iter().any(|failed| is_versioning(&failed.tool)),
    })
}

/// See [`Draft::change`].
fn change(events: &mut Events<'_>, episode: &Episode, outcome: &Event) -> Option<BTreeSet<String>> {
    // In a chain, the output may not tell which command was called wrongly.
    let is_miscall = episode.failed.iter().any(|job| job.miscalled);
    let [before, after] = [events.jobs(&episode.last), events.jobs(outcome)];
    let is_retried = |job: &Job| {
        is_miscall
            && job.is_work()
            && [before, after].iter().all(|jobs| jobs.iter().any(|it| it.tool == job.tool))
    };
    let words = |event: &Event| -> Vec<(bool, String)> {
        let line = CommandLine::parse(&event.subject);
        let is_meant = |job: &Job| {
            is_retried(job)
                || episode.failed.iter().any(|failed| {
                    job.may_mend(failed) || job.takes_over(failed) || job.tool == failed.tool
                })
        };
        let meant =
            line.commands().iter().filter(|command| Job::all_of(command).iter().any(is_meant));
        let each = meant.flat_map(|command| command.words.iter().enumerate());
        each.map(|(place, word)| (place == 0 || word.starts_with('-'), word.clone())).collect()
    };
    let (before, after) = (words(&episode.last), words(outcome));
    let has_folder = |job: &Job| episode.failed.iter().any(|failed| failed.dir == job.dir);
    if before == after && events.jobs(outcome).iter().any(has_folder) {
        return None;
    }
    let [before, after] = [before, after].map(|words| {
        words
            .into_iter()
            .filter(|(is_key, _)| *is_key)
            .map(|(_, word)| word)
            .collect::<BTreeSet<_>>()
    });
    Some(before.symmetric_difference(&after).cloned().collect())
}

/// Up to [`MAX_STEPS`] events, in order: edits of files that the error's output names, then
/// those nearest to either end.
fn most_telling<'a>(events: &'a [Rc<Event>], output: &str) -> Vec<&'a Event> {
    let mut places: Vec<_> = (0..events.len()).collect();
    places.sort_by_cached_key(|&place| {
        let event = &events[place];
        let is_named = event.kind == Kind::Edit && output.contains(file_name(&event.subject));
        (!is_named, place.min(events.len() - 1 - place))
    });
    places.truncate(MAX_STEPS);
    places.sort_unstable();
    places.into_iter().map(|place| &*events[place]).collect()
}

fn case_step(events: &Events<'_>, event: &Event, output: &str, topic: &Topic) -> Result<CaseStep> {
    let step = events.step(event)?;
    let outcome = StepOutcome::of(&step);
    let (relevance, detail) = match step.body {
        Body::Command(run) => (
            topic.relevance(&run.command),
            Detail::Command { command: run.command, exit_code: run.exit_code },
        ),
        Body::Edit(edit) => {
            let name = file_name(&edit.path);
            let relevance = topic.relevance(&format!("{name}\n{}", changed_lines(&edit.diff)))
                + if output.contains(name) { NAMED_FILE_RELEVANCE } else { 0 };
            (relevance, Detail::Edit { path: edit.path, diff: edit.diff })
        }
        Body::Tool(call) => (0, Detail::Tool { name: call.name }),
        _ => (0, Detail::Prompt),
    };
    let conversation = Summary::clone(&event.summary);
    Ok(CaseStep { conversation, step: event.step, at: event.at, detail, outcome, relevance })
}
