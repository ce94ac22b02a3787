//! What the checkout says now about the facts of a digest. This runs git, so the answer is kept.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::stamp;
use serde::{Deserialize, Serialize};

use crate::checkpoint::Commit;
use crate::digest::Digest;
use crate::fact::{Fact, FactKind};
use crate::git;
use crate::text::{Cue, Sentence, Terms};

/// The files that agents read by themselves, so that the brief need not repeat them.
const INSTRUCTION_FILES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"];

/// The names of the main branch, the likeliest first.
const MAIN_BRANCHES: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// How many commits of a branch are searched.
const LOG_DEPTH: &str = "--max-count=1000";

/// A commit that follows a conversation within this many seconds is taken to be of its work.
const COMMIT_DELAY: i64 = 600;

/// The most uncommitted files that are kept.
const MAX_UNCOMMITTED: usize = 200;

/// Where a commit is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CommitState {
    Reverted,
    /// No remote has it.
    Unpushed,
    /// The main branch has it, or a commit with its subject.
    Merged,
    /// Its own branch has it, and the main branch does not.
    Unmerged,
    /// The checked-out branch has it, and nothing more is known.
    Present,
}

/// What a checkout says of the commits, pull requests, names and rules in a [`Digest`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkout {
    /// Whether git answered, and nothing has changed since.
    pub(crate) is_current: bool,
    pub(crate) main_branch: Option<String>,
    /// By [`key`].
    commits: BTreeMap<String, CommitState>,
    pub(crate) merged_pull_requests: BTreeSet<u64>,
    /// Files that differ from the last commit, without those that no conversation made or removed.
    pub(crate) uncommitted: Vec<String>,
    /// How many commits were written after the last conversation, which may have overtaken it.
    #[serde(default)]
    pub(crate) newer_commits: usize,
    /// The subjects of the facts that the code has overtaken, or that an instruction file states.
    ended: BTreeSet<String>,
}

impl Checkout {
    /// Asks git and reads the instruction files in `top`. Without git, only those say anything.
    pub fn ask(top: &Utf8Path, digest: &Digest) -> Self {
        let mut checkout = Self { ended: documented(top, &digest.facts), ..Self::default() };
        if top.join(".git").exists() {
            checkout.is_current = checkout.ask_git(top, digest).is_some();
        }
        checkout
    }

    /// Changes with every commit, checkout, fetch and push, and with the instruction files.
    pub fn stamp(top: &Utf8Path, branch: Option<&str>) -> i64 {
        let follow = |file: Utf8PathBuf, prefix: &str| {
            let target = fs::read_to_string(&file).ok()?;
            Some(file.parent()?.join(target.strip_prefix(prefix)?.trim()))
        };
        // A worktree has a file for `.git`, and shares its branches with the main checkout.
        let own = follow(top.join(".git"), "gitdir:").unwrap_or_else(|| top.join(".git"));
        let shared = follow(own.join("commondir"), "").unwrap_or_else(|| own.clone());
        let tracking = format!("refs/remotes/origin/{}", branch.unwrap_or("HEAD"));
        let files =
            (["HEAD", "index", "logs/HEAD", "FETCH_HEAD"].map(|name| own.join(name)).into_iter())
                .chain(
                    ["packed-refs", "refs/heads", "refs/remotes/origin", &tracking]
                        .map(|name| shared.join(name)),
                )
                .chain(INSTRUCTION_FILES.map(|name| top.join(name)));
        files.fold(0, |all, file| {
            stamp::of_numbers([all, file.metadata().map_or(0, |found| stamp::of_file(&found))])
        })
    }

    /// What still holds of an answer from before the checkout changed.
    #[must_use]
    pub fn outdated(mut self) -> Self {
        self.commits
            .retain(|_, state| matches!(state, CommitState::Merged | CommitState::Reverted));
        Self { is_current: false, uncommitted: Vec::new(), newer_commits: 0, ..self }
    }

    pub(crate) fn state_of(&self, commit: &Commit) -> Option<CommitState> {
        self.commits.get(key(commit)).copied()
    }

    pub(crate) fn has_ended(&self, fact: &Fact) -> bool {
        self.ended.contains(&fact.subject)
    }

    fn ask_git(&mut self, top: &Utf8Path, digest: &Digest) -> Option<()> {
        self.uncommitted = uncommitted(top, digest)?;
        let refs = [
            "for-each-ref",
            "--format=%(refname:lstrip=2) %(symref:lstrip=3)",
            "refs/heads",
            "refs/remotes",
        ];
        let refs = git::run(top, &refs).ok()?;
        let refs: BTreeMap<_, _> =
            refs.lines().map(|line| line.split_once(' ').unwrap_or((line, ""))).collect();
        self.main_branch = MAIN_BRANCHES.iter().find_map(|name| {
            let target = refs.get(name)?;
            Some(
                if target.is_empty() { name.trim_start_matches("origin/") } else { target }
                    .to_owned(),
            )
        });
        let mains =
            self.main_branch.iter().flat_map(|name| [name.clone(), format!("origin/{name}")]);
        let mains: Vec<_> = mains.filter(|name| refs.contains_key(name.as_str())).collect();
        let here = Log::of(top, &["HEAD"]);
        let main = Log::of(top, &mains.iter().map(String::as_str).collect::<Vec<_>>());
        let has_remote = refs.keys().any(|name| name.starts_with("origin/"));
        let unpushed = Log::of(top, if has_remote { &["HEAD", "--not", "--remotes"] } else { &[] });

        if let Some(at) = digest.work.first().and_then(|last| last.updated) {
            let is_newer = |entry: &&LogEntry| entry.written > at.as_second() + COMMIT_DELAY;
            self.newer_commits = here.0.iter().filter(is_newer).count();
        }

        let is_reverted = |subject: &str| here.reverts(subject) || main.reverts(subject);
        for work in &digest.work {
            if let Some(commit) = &work.commit {
                let branch = work.branch.as_ref().filter(|name| refs.contains_key(name.as_str()));
                let branch = branch.map(|name| format!("refs/heads/{name}"));
                let is_on_branch = || Log::of(top, &Vec::from_iter(branch.as_deref())).has(commit);
                let states = [
                    (is_reverted(&commit.subject), CommitState::Reverted),
                    (unpushed.has(commit), CommitState::Unpushed),
                    (main.has(commit), CommitState::Merged),
                    (
                        here.has(commit) && (mains.is_empty() || !is_on_branch()),
                        CommitState::Present,
                    ),
                    (
                        !mains.is_empty() && !main.has(commit) && is_on_branch(),
                        CommitState::Unmerged,
                    ),
                ];
                if let Some((_, state)) = states.into_iter().find(|(holds, _)| *holds) {
                    self.commits.insert(key(commit).to_owned(), state);
                }
            }
            if let Some(own) = work.pull_request.as_ref().filter(|one| one.repository.is_none())
                && (here.merges(own.number) || main.merges(own.number))
            {
                self.merged_pull_requests.insert(own.number);
            }
        }
        for fact in &digest.facts {
            if fact.commit.as_deref().is_some_and(is_reverted) || are_gone(top, &fact.names) {
                self.ended.insert(fact.subject.clone());
            }
        }
        Some(())
    }
}

fn key(commit: &Commit) -> &str {
    if commit.hash.is_empty() { &commit.subject } else { &commit.hash }
}

/// The latest commits of some branches.
struct Log(Vec<LogEntry>);

struct LogEntry {
    hash: String,
    /// The author's date, in seconds, which a rebase keeps.
    written: i64,
    subject: String,
}

impl Log {
    fn of(top: &Utf8Path, revisions: &[&str]) -> Self {
        if revisions.is_empty() {
            return Self(Vec::new());
        }
        let args =
            [&["log", "--no-show-signature", "--format=%H %at %s", LOG_DEPTH], revisions, &["--"]];
        // A repository with no commit has no log.
        let log = git::run(top, &args.concat()).unwrap_or_default();
        let entry = |line: &str| {
            let (hash, rest) = line.split_once(' ')?;
            let (written, subject) = rest.split_once(' ')?;
            Some(LogEntry {
                hash: hash.into(),
                written: written.parse().ok()?,
                subject: subject.into(),
            })
        };
        Self(log.lines().filter_map(entry).collect())
    }

    /// A rebase or a squash gives a commit another hash, and keeps a subject of some length apart.
    fn has(&self, commit: &Commit) -> bool {
        let own = commit.subject.trim_end_matches('…');
        self.0.iter().any(|LogEntry { hash, subject, .. }| {
            (!commit.hash.is_empty() && hash.starts_with(&commit.hash))
                || (own.len() > 20 && subject.starts_with(own))
        })
    }

    fn reverts(&self, subject: &str) -> bool {
        let revert = format!("Revert \"{subject}");
        !subject.is_empty() && self.0.iter().any(|other| other.subject.starts_with(&revert))
    }

    fn merges(&self, number: u64) -> bool {
        let (squashed, merged) = (format!("(#{number})"), format!("Merge pull request #{number} "));
        self.0.iter().any(|LogEntry { subject, .. }| {
            subject.ends_with(&squashed) || subject.starts_with(&merged)
        })
    }
}

/// The files that conversations edited come first.
fn uncommitted(top: &Utf8Path, digest: &Digest) -> Option<Vec<String>> {
    // Without the first flag, git would write the index and so change the stamp.
    let args = [
        "--no-optional-locks",
        "-c",
        "core.fsmonitor=false",
        "status",
        "--porcelain",
        "--branch",
        "-z",
        "--no-renames",
        "--untracked-files=all",
    ];
    let status = git::run(top, &args).ok()?;
    let is_edited =
        |path: &str| digest.work.iter().any(|work| work.files.iter().any(|file| file.path == path));
    let entries = status.split('\0').skip(1).filter_map(|entry| entry.split_at_checked(3));
    let changed =
        entries.filter(|(state, path)| state.contains(['M', 'A', 'U']) || is_edited(path));
    let mut paths: Vec<_> = changed.map(|(_, path)| path.to_owned()).collect();
    paths.sort_by_key(|path| !is_edited(path));
    paths.truncate(MAX_UNCOMMITTED);
    Some(paths)
}

/// Whether there are names, and none is that of a file or stands in one.
fn are_gone(top: &Utf8Path, names: &[String]) -> bool {
    if names.is_empty() {
        return false;
    }
    let globs: Vec<_> = names.iter().map(|name| format!("*{name}*")).collect();
    let mut list = vec!["ls-files", "--cached", "--others", "--exclude-standard", "--"];
    list.extend(globs.iter().map(String::as_str));
    let mut search = vec!["grep", "--quiet", "--untracked", "-I", "--fixed-strings"];
    search.extend(names.iter().flat_map(|name| ["-e", name]));
    git::run(top, &list).is_ok_and(|found| found.is_empty()) && git::run(top, &search).is_err()
}

/// The subjects of the rules and commands that an instruction file already states.
fn documented(top: &Utf8Path, facts: &[Fact]) -> BTreeSet<String> {
    let rules: Vec<_> = facts
        .iter()
        .filter(|fact| matches!(fact.kind, FactKind::Rule | FactKind::Habit | FactKind::Command))
        .collect();
    if rules.is_empty() {
        return BTreeSet::new();
    }
    let files =
        INSTRUCTION_FILES.map(|name| fs::read(top.join(name)).unwrap_or_default()).join(&b'\n');
    let text = String::from_utf8_lossy(&files);
    let lines: Vec<_> = text.lines().map(|line| (line, Terms::of(line))).collect();
    let is_stated = |rule: &&Fact| {
        if rule.kind == FactKind::Command {
            return text.contains(&rule.subject);
        }
        let said = Sentence::new(&rule.subject);
        let terms = said.terms();
        // A line that has the words among many others, or says the opposite, does not state it.
        lines.iter().any(|(line, stated)| {
            terms.is_within(stated, 75)
                && stated.len() <= 3 * terms.len() + 2
                && Sentence::new(line).has(Cue::Negation) == said.has(Cue::Negation)
        })
    };
    rules.into_iter().filter(is_stated).map(|rule| rule.subject.clone()).collect()
}
