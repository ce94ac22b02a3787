//! The branch, commits and pull requests that came of a conversation.

use eddy_shell::{Job, NewCommit, SimpleCommand, Verdict, is_hash};
use trajectory_format::Body;

use super::items::{Commit, PullRequest, push_bounded};
use super::record::Checkpoint;
use super::turn::{Event, Execution, Turn, is_inside};
use crate::text::{Cue, Sentence, clip};

/// The longest subject of a commit, in bytes.
const MAX_SUBJECT: usize = 120;

pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    note_merges(checkpoint, &turn.said, turn.start(), true);
    let (mut has_pushed, mut has_delegated, mut is_elsewhere) = (false, false, false);
    for event in &turn.events {
        match (&event.shell, &event.step.body) {
            (Some(shell), _) => {
                // The commits and branches of a neighbouring repository are not this project's.
                let jobs = [&shell.run.passed, &shell.run.unknown, &shell.run.failed];
                let mut jobs =
                    jobs.into_iter().flatten().filter(|job| job.tool.starts_with("git "));
                is_elsewhere =
                    jobs.any(|job| !is_inside(&job.dir) && !job.dir.contains("worktree"));
                if is_elsewhere {
                    continue;
                }
                add_commits(checkpoint, event, shell);
                for part in shell.line.commands().iter().filter(|_| shell.went_through()) {
                    follow(checkpoint, event, shell, part);
                    has_pushed |= tool(part) == "git push";
                }
            }
            (_, Body::Tool(call)) => {
                let is_created = call.name.ends_with("create_pull_request");
                if is_created || event.step.pull_request().is_some() {
                    note_pull_request(checkpoint, &call.output, event.number);
                }
                if let Some(hash) = event.step.commit().filter(|_| !is_elsewhere) {
                    let subject = call.arguments["message"].as_str().unwrap_or_default();
                    note_commit(checkpoint, hash, subject, event.number);
                }
                // What a sub-agent or a script pushed shows only in the closing words.
                has_delegated = true;
            }
            _ => {}
        }
    }
    if let Some((step, closing)) = turn.closing() {
        let has_own = checkpoint.pull_requests.last().is_some_and(|last| last.step >= turn.start());
        let was_merged = turn.said.iter().any(|sentence| sentence.has(Cue::Merged));
        let text = turn.last_event().reply().unwrap_or_default();
        let start = &text[..text.floor_char_boundary(200)];
        // A bare number may be that of an old pull request, unless the turn pushed.
        let has_address =
            pull_request_in(start).is_some_and(|(_, repository)| repository.is_some());
        if (has_pushed || (has_delegated && has_address)) && !has_own && !was_merged {
            note_pull_request(checkpoint, start, step);
        }
        note_merges(checkpoint, closing, step, false);
    }
}

fn tool(part: &SimpleCommand) -> String {
    Job::all_of(part).pop().map(|job| job.tool).unwrap_or_default()
}

/// The message that a `git commit` was given on its command line.
pub(super) fn message(part: &SimpleCommand) -> Option<&str> {
    let is_flag = |word: &String| matches!(word.as_str(), "-m" | "-am" | "-qm" | "--message");
    let given = part.words.get(part.words.iter().position(is_flag)? + 1)?;
    // Agents pass a long message as `"$(cat <<'EOF'`, the message and `EOF)"`.
    let text = if given.starts_with("$(") { given.split_once('\n')?.1 } else { given };
    (tool(part) == "git commit").then(|| text.trim_start())
}

fn add_commits(checkpoint: &mut Checkpoint, event: &Event<'_>, shell: &Execution<'_>) {
    let is_commit = |part: &&SimpleCommand| tool(part) == "git commit";
    let Some(part) = shell.line.commands().iter().rfind(is_commit) else { return };
    let mut shown = eddy_shell::commits(&shell.command.output).peekable();
    let is_made = shown.peek().is_some() || shell.run.verdict == Verdict::Passed;
    if is_made && part.words.iter().any(|word| word == "--amend") {
        checkpoint.commits.pop();
    }
    if is_made && shown.peek().is_none() {
        note_commit(checkpoint, "", message(part).unwrap_or_default(), event.number);
    }
    for NewCommit { branch, hash, subject } in shown {
        if !branch.contains(' ') {
            checkpoint.branch = Some(branch.to_owned());
        }
        note_commit(checkpoint, hash, subject, event.number);
    }
}

fn note_commit(checkpoint: &mut Checkpoint, hash: &str, message: &str, step: usize) {
    let subject = clip(message.lines().next().unwrap_or_default(), MAX_SUBJECT);
    let hash = if is_hash(hash) { &hash[..7] } else { "" };
    // A log may record a commit both in the output and as a step right after it.
    let is_same =
        |last: &&mut Commit| last.step + 1 == step && (last.hash.is_empty() || last.hash == hash);
    if let Some(last) = checkpoint.commits.last_mut().filter(is_same) {
        last.hash = hash.to_owned();
        return;
    }
    checkpoint.commits.retain(|earlier| subject.is_empty() || earlier.subject != subject);
    push_bounded(&mut checkpoint.commits, Commit { hash: hash.to_owned(), subject, step });
}

/// Takes in a command that changes the branch or a pull request.
fn follow(
    checkpoint: &mut Checkpoint,
    event: &Event<'_>,
    shell: &Execution<'_>,
    part: &SimpleCommand,
) {
    let tool = tool(part);
    match tool.as_str() {
        "git checkout" | "git switch" if event.step.depth == 0 => {
            let switched =
                shell.command.output.lines().rfind(|line| line.starts_with("Switched to"));
            if let Some(branch) = switched.and_then(|line| line.split('\'').nth(1)) {
                checkpoint.branch = Some(branch.to_owned());
            }
            if part.words.iter().any(|word| matches!(word.as_str(), "-b" | "-c" | "--create")) {
                checkpoint.branched = Some(event.number);
            }
        }
        "git worktree" if part.words.iter().any(|word| word == "-b") => {
            checkpoint.branched = Some(event.number);
        }
        // A rebase gives the commits new hashes, and folds those that were made for it into others.
        "git rebase" => {
            checkpoint.commits.retain(|one| !one.subject.starts_with("fixup! "));
            checkpoint.commits.iter_mut().for_each(|commit| commit.hash.clear());
            checkpoint.commits.retain(|commit| !commit.subject.is_empty());
        }
        "gh pr create" | "glab mr" => {
            let address = shell.command.output.lines().rfind(|line| line.starts_with("http"));
            note_pull_request(checkpoint, address.unwrap_or_default(), event.number);
        }
        "gh pr merge" | "gh pr close" if shell.run.verdict == Verdict::Passed => {
            if part.words.iter().any(|word| word == "--auto") {
                return;
            }
            let named = part.words.iter().find_map(|word| word.rsplit('/').next()?.parse().ok());
            if let Some(found) = entry(checkpoint, named, event.number) {
                (found.merged, found.closed) = (tool == "gh pr merge", tool == "gh pr close");
            }
        }
        _ => {}
    }
}

/// The pull request with this number, moved to the end of the list; else the latest one.
fn entry(
    checkpoint: &mut Checkpoint,
    number: Option<u64>,
    step: usize,
) -> Option<&mut PullRequest> {
    let list = &mut checkpoint.pull_requests;
    if let Some(number) = number {
        let known = list.extract_if(.., |one| one.number == number).last();
        let new = PullRequest { number, repository: None, step, merged: false, closed: false };
        push_bounded(list, PullRequest { step, ..known.unwrap_or(new) });
    }
    list.last_mut()
}

fn note_pull_request(checkpoint: &mut Checkpoint, text: &str, step: usize) {
    if let Some((number, repository)) = pull_request_in(text)
        && let Some(found) = entry(checkpoint, Some(number), step)
    {
        found.repository = repository.or(found.repository.take());
    }
}

/// The number and repository of the first address of a pull request, or else of a `PR #12`.
fn pull_request_in(text: &str) -> Option<(u64, Option<String>)> {
    let number = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let by_address =
        ["/pull/", "/-/merge_requests/", "/pull-requests/"].iter().find_map(|marker| {
            let (before, after) = text.split_once(marker)?;
            let mut names = before.rsplit('/');
            let (name, owner) = (names.next()?, names.next()?);
            Some((number(after)?, Some(clip(&format!("{owner}/{name}"), MAX_SUBJECT))))
        });
    by_address.or_else(|| {
        let mut mentions = text.match_indices("PR").map(|(at, _)| &text[at + "PR".len()..]);
        mentions
            .find_map(|rest| Some((number(rest.trim_start_matches([' ', '#', '*', '[']))?, None)))
    })
}

/// The user's bare "merged" means the latest pull request. The agent has to name it.
fn note_merges(checkpoint: &mut Checkpoint, sentences: &[Sentence], step: usize, is_user: bool) {
    for sentence in sentences.iter().filter(|one| one.has(Cue::Merged) && !one.is_question()) {
        let named = pull_request_in(&sentence.text).map(|(number, _)| number);
        let is_firm = ![Cue::Hedge, Cue::Negation].iter().any(|&cue| sentence.has(cue));
        let is_known = checkpoint.pull_requests.iter().any(|one| Some(one.number) == named);
        if is_firm
            && (is_user || is_known)
            && let Some(found) = entry(checkpoint, named, step)
        {
            (found.merged, found.step) = (true, step);
        }
    }
}
