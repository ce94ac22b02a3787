//! Errors that no command of the conversation failed with: the user pasted them, or the agent read
//! them in a log. No run can show that they ended, so the cure is the work that answered them.

use std::rc::Rc;

use eddy_shell::{CommandLine, Job, StepOutcome};
use trajectory_format::{Body, Kind, Step};

use super::episodes::{Episode, Sightings};
use super::events::{Event, Events};
use crate::Summary;
use crate::error::Result;
use crate::work::request::says_still_broken;
use crate::work::transcript::{Transcript, users_prompt};

/// How many turns are followed, as the agent may first ask, plan or guess wrong.
const MAX_TURNS: usize = 3;

/// How many edits after a report are loaded to see whether they were kept.
const CHECKED_EDITS: usize = 4;

/// How many steps of one turn are followed.
pub(super) const TURN_STEPS: u32 = 200;

/// An error that some output merely held is taken up within this many steps, or not at all.
const REACTION_STEPS: u32 = 15;

/// How a step that did not fail came to show an error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// A program or a tool printed it, and may only have quoted it.
    Output,
    /// It is in the user's prompt, or in the log of CI or of a container.
    Report,
}

impl Source {
    /// `None` for the text of a file, and for the agent's own troubles.
    pub fn of(step: &Step) -> Option<Self> {
        match &step.body {
            Body::Prompt { .. } if users_prompt(step).is_some() => Some(Self::Report),
            Body::Prompt { .. } | Body::Tool(_) => Some(Self::Output),
            Body::Command(run) => {
                let line = CommandLine::parse(&run.command);
                let is_remote_log = |job: &Job| {
                    job.tool == "ssh"
                        && [" logs", "journalctl"].iter().any(|it| run.command.contains(it))
                };
                if line.jobs(str::to_owned).iter().any(|job| job.reads_log() || is_remote_log(job))
                {
                    return Some(Self::Report);
                }
                (!line.only_reads_files()).then_some(Self::Output)
            }
            _ => None,
        }
    }
}

/// All reports of one conversation as one episode. `None` if nothing was done or said about them.
pub(super) fn episode(
    events: &mut Events<'_>,
    summary: &Rc<Summary>,
    sightings: &Sightings,
) -> Result<Option<(Source, Episode)>> {
    let source = sightings.values().filter_map(|(_, step)| Source::of(step)).max();
    let Some(source) = source else { return Ok(None) };
    let mut work = events.of(summary)?.to_vec();
    let event = |number: u32, step: &Step| {
        let listed = work.iter().find(|event| event.step == number).cloned();
        listed.unwrap_or_else(|| Rc::new(Event::other(summary, number, step)))
    };
    let reports = sightings.iter().filter(|(_, (_, step))| Source::of(step) == Some(source));
    let reports: Vec<_> =
        reports.map(|(&number, (line, step))| (event(number, step), line)).collect();
    let mut episode = Episode::new(reports[0].0.clone(), reports[0].1, Vec::new());
    episode.times = reports.len();
    // A log can be read again after the cure, but who pastes an error again still has it.
    let pasted = reports.iter().rfind(|(event, _)| event.kind == Kind::Prompt);
    episode.last = pasted.unwrap_or(&reports[0]).0.clone();

    work.extend(events.delegated(summary)?);
    work.retain(|it| {
        it.kind == Kind::Edit && !it.subject.ends_with(".md") && episode.last.precedes(it)
    });
    // The first few are enough to tell a turn that changed something from one that was refused.
    let mut refused = Vec::new();
    for edit in work.iter().take(CHECKED_EDITS) {
        if !StepOutcome::of(&events.step(edit)?).took_effect() {
            refused.push(edit.clone());
        }
    }
    work.retain(|edit| !refused.iter().any(|it| Rc::ptr_eq(it, edit)));
    let is_edited = |after: &Event, before: Option<&Event>| {
        work.iter().any(|edit| after.precedes(edit) && before.is_none_or(|end| edit.precedes(end)))
    };
    let mut transcript = Transcript::new(events.archive, summary);
    if source == Source::Output {
        let soon = transcript.end_of_turn(episode.last.step, REACTION_STEPS)?;
        if !is_edited(&episode.last, event_at(&mut transcript, summary, soon)?.as_deref()) {
            return Ok(None);
        }
    }
    let mut start = episode.last.step;
    let mut first_end = None;
    for turn in 1..=MAX_TURNS {
        start = transcript.end_of_turn(start, TURN_STEPS)?;
        episode.end = event_at(&mut transcript, summary, start)?;
        first_end.get_or_insert_with(|| episode.end.clone());
        let (Some(end), Some(next)) = (&episode.end, transcript.step(start)?) else { break };
        if turn < MAX_TURNS && users_prompt(&next).is_some_and(says_still_broken) {
            (episode.last, first_end) = (end.clone(), None);
        } else if is_edited(&episode.last, Some(end)) {
            break;
        }
    }
    if !is_edited(&episode.last, episode.end.as_deref()) {
        episode.end = first_end.flatten();
    }
    let end = episode.end.as_ref().map_or(summary.steps, |end| end.step);
    Ok((end > episode.first.step + 1).then_some((source, episode)))
}

/// `None` past the end of the conversation.
pub(super) fn event_at(
    transcript: &mut Transcript<'_>,
    summary: &Rc<Summary>,
    number: u32,
) -> Result<Option<Rc<Event>>> {
    Ok(transcript.step(number)?.map(|step| Rc::new(Event::other(summary, number, &step))))
}
