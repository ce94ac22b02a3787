//! Commands that failed through no fault of the code.

use std::slice;

use eddy_shell::{Check, Job, Role, SimpleCommand, Verdict, adds_bypass, error_line};

use super::items::{MAX_LINE, Quote, Remedy, Workaround, push_bounded};
use super::record::Checkpoint;
use super::turn::{Event, Execution, Turn};
use crate::text::{Cue, Sentence, clip, sentences};

/// How many commands after a failure are searched for the one that worked.
const LOOKAHEAD: usize = 8;

/// The longest command or explanation that is kept, in bytes.
const MAX_COMMAND: usize = 90;
const MAX_EXPLANATION: usize = 320;

/// A longer path is cut to its last name.
const MAX_PATH: usize = 40;

pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    for (index, event) in turn.events.iter().enumerate() {
        let Some(shell) = &event.shell else { continue };
        if shell.run.verdict == Verdict::Passed {
            for part in shell.line.commands().iter().filter(|part| job_of(part).is_some()) {
                let command = abbreviated(part);
                checkpoint.successes.retain(|earlier| earlier.text != command);
                push_bounded(&mut checkpoint.successes, Quote::new(&command, event.number));
            }
        } else if shell.run.verdict == Verdict::Failed
            && let Some(found) = workaround(event.number, shell, &turn.events[index + 1..])
        {
            checkpoint.workarounds.retain(|earlier| earlier.line != found.line);
            push_bounded(&mut checkpoint.workarounds, found);
        }
    }
}

fn workaround(step: usize, shell: &Execution<'_>, later: &[Event<'_>]) -> Option<Workaround> {
    let line = error_line(&shell.command.output);
    let failed = culprit(shell, &line).filter(|_| !line.is_empty())?;
    let miscalled = shell.run.failed.iter().any(|job| job.miscalled);
    let mut job = job_of(failed)?;
    job.miscalled = miscalled;
    let (command, mut remedy, mut explanation) = (abbreviated(failed), Remedy::Retry, None);
    let shown = clip(&without_long_paths(&line), MAX_LINE);
    let mut tried = 0;
    for next in later.iter().take_while(|next| !next.is_kept_edit()) {
        if let (Some(reply), None) = (next.reply(), &explanation) {
            explanation = explanation_in(reply);
        }
        let Some(retry) = &next.shell else { continue };
        tried += 1;
        if tried > LOOKAHEAD {
            break;
        }
        // A program that was at last found and started has worked, whatever it then reported.
        let has_started = miscalled
            && retry.run.verdict == Verdict::Failed
            && !retry.run.failed.iter().any(|job| job.miscalled);
        let is_gone =
            (retry.went_through() || has_started) && !retry.command.output.contains(&line);
        if retry.run.verdict != Verdict::Passed && !is_gone {
            continue;
        }
        let parts = retry.line.commands();
        let second_try = parts.iter().position(|part| is_second_try(part, failed, &job));
        let before = &parts[..second_try.unwrap_or(parts.len())];
        if let Some(change) = before.iter().rfind(|part| may_be_remedy(part)) {
            remedy = Remedy::First(abbreviated(change));
        }
        let Some(part) = second_try.map(|index| &parts[index]) else { continue };
        if adds_bypass(slice::from_ref(failed), slice::from_ref(part)) {
            return None;
        } else if abbreviated(part) != command {
            remedy = Remedy::Instead(abbreviated(part));
        } else if part.dir != failed.dir || retry.command.cwd != shell.command.cwd {
            // The shell was in another folder, which the next conversation's is not.
            return None;
        }
        return Some(Workaround { command, step, line: shown, remedy, explanation });
    }
    let blames_other = |said: &Sentence| said.has(Cue::Environment) || said.has(Cue::Excuse);
    let explanation = explanation.filter(|text| sentences(text).iter().any(blames_other))?;
    let (remedy, explanation) = (Remedy::Unknown, Some(explanation));
    Some(Workaround { command, step, line: shown, remedy, explanation })
}

/// The first two sentences of a reply to a failure, as far as they fit and say something.
fn explanation_in(reply: &str) -> Option<String> {
    let mut text = String::new();
    for said in
        sentences(reply).iter().take(2).filter(|one| !one.has(Cue::Probe) && !one.is_lead_in())
    {
        if text.len() + said.text.len() < MAX_EXPLANATION {
            text.extend([&said.text, " "]);
        }
    }
    text.pop().map(|_| text)
}

/// The job of a command, unless that only looks for something or is a script written on the spot.
fn job_of(part: &SimpleCommand) -> Option<Job> {
    let is_inline = part
        .words
        .windows(2)
        .any(|pair| matches!(pair[0].as_str(), "-c" | "-e") && pair[1].contains([';', '\n', '(']));
    // Most of git fails over the state of the moment. Hooks and remotes fail again the next time.
    let is_passing = |job: &Job| {
        job.tool
            .strip_prefix("git ")
            .is_some_and(|verb| !matches!(verb, "commit" | "push" | "pull" | "fetch"))
    };
    Job::all_of(part).pop().filter(|job| job.role != Role::Look && !is_inline && !is_passing(job))
}

/// The simple command that failed: the one whose words the error repeats, else the first suspect.
fn culprit<'a>(shell: &'a Execution<'_>, line: &str) -> Option<&'a SimpleCommand> {
    let named: Vec<_> =
        line.split_whitespace().map(|word| word.trim_matches(['\'', '`', '"', ':'])).collect();
    let is_miscalled = shell.run.failed.iter().any(|job| job.miscalled);
    let is_named = |part: &&SimpleCommand| {
        is_miscalled && part.words.iter().any(|word| named.contains(&word.as_str()))
    };
    let first_suspect = || {
        shell.part_for(
            shell.run.failed.iter().find(|job| job.is_work()).or(shell.run.failed.last())?,
        )
    };
    shell.line.commands().iter().find(is_named).or_else(first_suspect)
}

/// Whether `part` does what `failed` was meant to do.
fn is_second_try(part: &SimpleCommand, failed: &SimpleCommand, failed_job: &Job) -> bool {
    let Some(job) = job_of(part) else { return false };
    let kept = failed.words.iter().filter(|word| part.words.contains(word)).count();
    let is_similar = job.tool == failed_job.tool && kept * 2 >= failed.words.len();
    if failed_job.miscalled {
        let arguments = &failed.words[1..];
        return is_similar || (!arguments.is_empty() && part.words.ends_with(arguments));
    }
    match failed_job.check() {
        // A smaller run that passes has only avoided the failure, unless a flag was at fault.
        Some(_) => {
            is_similar
                && job.role == failed_job.role
                && (job.covers(failed_job) || names(part).eq(names(failed)))
        }
        None => is_similar,
    }
}

fn names(part: &SimpleCommand) -> impl Iterator<Item = &String> {
    part.words.iter().filter(|word| !word.starts_with('-'))
}

/// Running other tests mends nothing, and removing files is not for eddy to advise.
fn may_be_remedy(part: &SimpleCommand) -> bool {
    job_of(part).is_some_and(|job| job.check() != Some(Check::Tests)) && part.words[0] != "rm"
}

/// The command without long paths and messages.
fn abbreviated(part: &SimpleCommand) -> String {
    if part.words.starts_with(&["git".to_owned(), "-C".to_owned()])
        && let Some(job) = job_of(part)
    {
        return job.tool;
    }
    let is_prose = |word: &String| word.contains(char::is_whitespace);
    match part.words.iter().position(is_prose) {
        Some(first) if part.text.len() > MAX_COMMAND / 2 => {
            let start =
                part.words[..first].iter().rposition(|word| !word.starts_with('-')).unwrap_or(0);
            clip(&without_long_paths(&part.words[..=start].join(" ")), MAX_COMMAND)
        }
        _ => clip(&without_long_paths(&part.text), MAX_COMMAND),
    }
}

fn without_long_paths(text: &str) -> String {
    let words = text.split(' ').map(|word| {
        match word.rsplit_once('/').filter(|_| word.len() > MAX_PATH && !word.contains(['=', ':']))
        {
            Some((_, name)) => format!("…/{name}"),
            None => word.to_owned(),
        }
    });
    words.collect::<Vec<_>>().join(" ")
}
