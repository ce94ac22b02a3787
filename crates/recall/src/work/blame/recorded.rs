//! The commits that conversations made, as their own records tell.

use std::rc::Rc;

use eddy_archive::{Archive, Summary};
use eddy_shell::{CommandLine, Job, Verdict};
use jiff::SignedDuration;
use trajectory_format::{Body, Command, Kind, Step, Tool};

use super::answer::Commit;
use super::file::is_in_time;
use super::git::Patch;
use crate::error::Result;
use crate::work::places::file_name;
use crate::{Action, Filter};

/// How long after its start a command can make its commit, as when hooks run the tests first.
const COMMAND_TIME: SignedDuration = SignedDuration::from_mins(30);

/// A shorter subject, such as "wip", is that of many commits.
const MIN_SUBJECT_BYTES: usize = 12;

/// How many digits of a hash git prints at least.
const SHORT_HASH: usize = 7;

/// A step that made a commit.
pub(super) struct Committer {
    pub summary: Rc<Summary>,
    pub step: u32,
    pub commit: Commit,
}

/// The step that made the commit with this hash. With the `patch`, it may also have made the commit
/// that was rebased into that one, which has the same subject and was authored at the same time.
pub(super) fn committer(
    archive: &Archive,
    filter: &Filter,
    hash: &str,
    patch: Option<&Patch>,
) -> Result<Option<Committer>> {
    let mut scope = archive.scope(filter);
    let is_near = |action: &Action| {
        let Some(patch) = patch else { return true };
        let times = [patch.authored, patch.commit.at].into_iter().flatten();
        times
            .zip([action.at; 2].into_iter().flatten())
            .any(|(a, b)| a.duration_since(b).abs() < COMMAND_TIME)
    };
    let hash = hash.to_lowercase();
    let mut rebased = None;
    for action in archive.actions_where(Kind::Command, |line| line.contains(" commit"))? {
        if !is_near(&action) || !scope.has_step(action.conversation, action.step)? {
            continue;
        }
        let Some(summary) = scope.summary(action.conversation)? else { continue };
        // With `--quiet`, or behind a filter, git's line about the commit is not on record.
        if let Some(Patch { commit, authored, .. }) = patch
            && action.verdict != Some(Verdict::Failed)
            && is_in_time(action.at, *authored)
            && commit.subject.len() >= MIN_SUBJECT_BYTES
            && action.subject.contains(&commit.subject)
        {
            rebased = Some(Committer {
                summary: summary.clone(),
                step: action.step,
                commit: commit.clone(),
            });
        }
        for (step, made) in archive.steps(&summary, [action.step])? {
            for commit in commits_of(&made) {
                let is_same = commit.hash.starts_with(&hash) || hash.starts_with(&commit.hash);
                let is_alike = patch.is_some_and(|patch| {
                    patch.commit.subject == commit.subject
                        && commit.subject.len() >= MIN_SUBJECT_BYTES
                });
                let committer = Committer { summary: summary.clone(), step, commit };
                if is_same {
                    return Ok(Some(committer));
                } else if is_alike {
                    rebased = Some(committer);
                }
            }
        }
    }
    match patch {
        Some(patch) if rebased.is_none() => delegator(archive, filter, patch),
        _ => Ok(rebased),
    }
}

/// The call of a sub-agent or a script that began before a commit was authored, and reported it.
fn delegator(archive: &Archive, filter: &Filter, patch: &Patch) -> Result<Option<Committer>> {
    let Patch { commit, authored: Some(authored), .. } = patch else { return Ok(None) };
    let since = authored.checked_sub(COMMAND_TIME).ok().max(filter.since);
    let then = Filter { since, until: Some(*authored), ..filter.clone() };
    let mut scope = archive.scope(filter);
    for summary in archive.list(&then, usize::MAX)? {
        let (mut found, steps) = (None, scope.steps(&summary)?);
        archive.each_step(summary.key, 0, |number, step| {
            let (Body::Tool(Tool { output, .. }) | Body::Command(Command { output, .. })) =
                &step.body
            else {
                return;
            };
            let is_before = step.at.is_some_and(|at| at < *authored);
            if is_before && steps.contains(number) && output.contains(&commit.hash[..SHORT_HASH]) {
                found = Some(number);
            }
        })?;
        if let Some(step) = found {
            return Ok(Some(Committer { summary: Rc::new(summary), step, commit: commit.clone() }));
        }
    }
    Ok(None)
}

/// The commands of a conversation that stage or commit files.
pub(super) struct Commits<'a> {
    archive: &'a Archive,
    summary: &'a Summary,
    commands: Vec<Action>,
}

impl<'a> Commits<'a> {
    pub fn new(archive: &'a Archive, summary: &'a Summary) -> Result<Self> {
        let mut commands = archive.actions(summary, Kind::Command)?;
        commands.retain(|it| {
            it.stands && [" commit", " add "].iter().any(|verb| it.subject.contains(verb))
        });
        Ok(Self { archive, summary, commands })
    }

    /// The step and the commit that next took in an edit's file, by its name or with all others.
    pub fn after(&self, edit: u32, path: &str) -> Result<Option<(u32, Commit)>> {
        let mut is_staged = false;
        for command in self.commands.iter().filter(|command| command.step > edit) {
            is_staged |= stages(&command.subject, path);
            if is_staged
                && let Some((step, made)) = self.archive.steps(self.summary, [command.step])?.pop()
                && let Some(commit) = commits_of(&made).into_iter().next()
            {
                return Ok(Some((step, commit)));
            }
        }
        Ok(None)
    }
}

fn commits_of(step: &Step) -> Vec<Commit> {
    let Body::Command(run) = &step.body else { return Vec::new() };
    let each = eddy_shell::commits(&run.output);
    each.map(|it| Commit { hash: it.hash.to_owned(), subject: it.subject.to_owned(), at: step.at })
        .collect()
}

fn stages(line: &str, path: &str) -> bool {
    let path = path.replace('\\', "/");
    let line = CommandLine::parse(line);
    let is_staging = |job: &Job| matches!(job.tool.as_str(), "git add" | "git commit");
    let commands =
        line.commands().iter().filter(|command| Job::all_of(command).iter().any(is_staging));
    commands.flat_map(|command| command.words.iter().skip(2)).any(|word| {
        matches!(word.as_str(), "." | "-A" | "--all" | "-u" | "-a" | "-am")
            || (file_name(word) == file_name(&path)
                && path.ends_with(word.trim_start_matches("./")))
            || path.contains(&format!("/{}/", word.trim_matches('/')))
    })
}
