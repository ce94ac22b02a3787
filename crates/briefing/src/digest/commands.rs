//! The commands that really test, build and lint the project.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use eddy_shell::{Check, Job};

use crate::checkpoint::{Pass, is_inside};
use crate::fact::{Fact, FactKind, Source};

/// Over how many conversations passes are counted.
const RECENT: usize = 30;

/// A command that has not passed for this many conversations may have been given up.
const MAX_RANK: usize = 12;

/// What any agent runs untold in a project of its language.
const STOCK_TOOLS: [&str; 12] = [
    "go",
    "gofmt",
    "golangci-lint",
    "cargo",
    "pytest",
    "ruff",
    "mypy",
    "tsc",
    "jest",
    "vitest",
    "eslint",
    "shellcheck",
];

/// A longer command is made for one occasion.
const MAX_COMMAND: usize = 100;

const KINDS: [(Check, &str); 5] = [
    (Check::Mixed, "Check"),
    (Check::Tests, "Test"),
    (Check::Lint, "Lint"),
    (Check::Types, "Types"),
    (Check::Build, "Build"),
];

/// A check that passed in the conversation with this rank.
#[derive(Clone, Copy)]
struct Use<'a> {
    rank: usize,
    pass: &'a Pass,
    job: &'a Job,
}

/// For each kind of check, the usual command and one that is nearly as usual.
pub(super) fn that_work(sources: &[&Source]) -> Vec<Fact> {
    let mut by_tool: BTreeMap<(Check, &str), Vec<Use<'_>>> = BTreeMap::new();
    for (rank, source) in sources.iter().take(RECENT).enumerate() {
        for pass in source.checkpoint.passes.iter().rev().filter(|one| is_check(one)) {
            // `test -p core` is some of the tests, and was that day's choice.
            for job in pass.jobs.iter().filter(|job| !job.is_partial()) {
                if let Some(check) = job.check() {
                    by_tool.entry((check, &job.tool)).or_default().push(Use { rank, pass, job });
                }
            }
        }
    }
    // In a young project, one pass is all the evidence there can be.
    let checked = conversations(by_tool.values().flatten());
    let least = if checked > 2 { (checked / 6).max(2) } else { 1 };
    let mut facts = Vec::new();
    for (check, name) in KINDS {
        let of_kind =
            by_tool.iter().filter(|((kind, _), uses)| *kind == check && uses[0].rank < MAX_RANK);
        let mut tools: Vec<_> =
            of_kind.map(|(_, uses)| (conversations(uses), usual(uses))).collect();
        tools.sort_by_key(|(count, usual)| (Reverse(*count), usual.rank));
        let most = tools.first().map_or(0, |(count, _)| *count);
        let is_usual = |(count, _): &&(usize, Use<'_>)| *count >= least && count * 3 >= most;
        for (_, Use { rank, pass, job }) in tools.iter().filter(is_usual).take(2) {
            if check == Check::Mixed && job.tool.contains(':') {
                continue;
            }
            let text = format!("{name}: {}", spelled(&pass.command, job));
            let fact = sources[*rank].fact(FactKind::Command, text, &pass.command, pass.step);
            facts.push(Fact { is_obvious: is_obvious(&pass.command), ..fact });
        }
    }
    facts
}

/// Whether a pass is short enough to show and checked something, unlike a linter's `sync`.
pub(super) fn is_check(pass: &Pass) -> bool {
    let is_upkeep = |word: &str| matches!(word, "sync" | "init" | "install" | "version" | "clean");
    let is_located = pass.jobs.iter().all(|job| is_inside(&job.dir) && !job.dir.contains('$'));
    is_located
        && pass.command.len() <= MAX_COMMAND
        && !pass.command.split(' ').nth(1).is_some_and(is_upkeep)
}

/// A stock tool, or one of the package's scripts run in the plain way.
fn is_obvious(command: &str) -> bool {
    match command.split(' ').collect::<Vec<_>>()[..] {
        [program, ..] | ["npx", program, ..] if STOCK_TOOLS.contains(&program) => true,
        ["npm" | "pnpm" | "yarn" | "bun" | "node", "run" | "--run", _]
        | ["npm" | "pnpm" | "yarn" | "bun", _] => true,
        _ => false,
    }
}

fn conversations<'a>(uses: impl IntoIterator<Item = &'a Use<'a>>) -> usize {
    uses.into_iter().map(|one| one.rank).collect::<BTreeSet<_>>().len()
}

/// The latest run of the spelling that passed most often.
fn usual<'a>(uses: &[Use<'a>]) -> Use<'a> {
    let score = |one: &&Use<'_>| {
        let is_same = |other: &&Use<'_>| {
            other.pass.command == one.pass.command && other.job.dir == one.job.dir
        };
        (conversations(uses.iter().filter(is_same)), Reverse(one.pass.command.len()))
    };
    *uses.iter().rev().max_by_key(score).unwrap_or(&uses[0])
}

/// A command with the folder that it ran in, unless it names that itself.
pub(crate) fn spelled(command: &str, job: &Job) -> String {
    let names_it =
        command.split([' ', '=']).any(|word| word.trim_end_matches('/').ends_with(&job.dir));
    if names_it { format!("`{command}`") } else { format!("`{command}` in {}", job.dir) }
}
