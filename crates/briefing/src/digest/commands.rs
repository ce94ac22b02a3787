//! The commands that really test, build and lint the project.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use eddy_shell::{Check, Job};

use crate::checkpoint::{Pass, is_inside};
use crate::fact::{Fact, FactKind, Source};

/// Over how many conversations passes are counted.
const RECENT: usize = 30;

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
        for pass in
            source.checkpoint.passes.iter().rev().filter(|one| one.command.len() <= MAX_COMMAND)
        {
            for job in pass.jobs.iter().filter(|job| is_inside(&job.dir)) {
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
        let of_kind = by_tool.iter().filter(|((kind, _), _)| *kind == check);
        let mut tools: Vec<_> =
            of_kind.map(|(_, uses)| (conversations(uses), usual(uses))).collect();
        tools.sort_by_key(|(count, usual)| (Reverse(*count), usual.rank));
        let Some(&(most, first)) = tools.first().filter(|(count, _)| *count >= least) else {
            continue;
        };
        let mut text = format!("{name}: {}", spelled(&first.pass.command, first.job));
        let uses = by_tool.values().flatten();
        let times = conversations(uses.filter(|one| one.pass.command == first.pass.command));
        if times > 1 {
            text += &format!(" (passed in {times} conversations)");
        }
        if let Some((_, second)) = tools.get(1).filter(|(count, _)| *count > 1 && count * 3 >= most)
        {
            text += &format!(", also {}", spelled(&second.pass.command, second.job));
        }
        let source = sources[first.rank];
        facts.push(source.fact(FactKind::Command, text, &first.pass.command, first.pass.step));
    }
    facts
}

fn conversations<'a>(uses: impl IntoIterator<Item = &'a Use<'a>>) -> usize {
    uses.into_iter().map(|one| one.rank).collect::<BTreeSet<_>>().len()
}

/// The latest run of the spelling that passed most often. One that does all the work counts double.
fn usual<'a>(uses: &[Use<'a>]) -> Use<'a> {
    let score = |one: &&Use<'_>| {
        let is_same = |other: &&Use<'_>| {
            other.pass.command == one.pass.command && other.job.dir == one.job.dir
        };
        let weight = if one.job.is_partial() { 1 } else { 2 };
        (weight * conversations(uses.iter().filter(is_same)), Reverse(one.pass.command.len()))
    };
    *uses.iter().rev().max_by_key(score).unwrap_or(&uses[0])
}

/// A command with the folder that it ran in, unless it names that itself.
pub(crate) fn spelled(command: &str, job: &Job) -> String {
    let names_it =
        command.split([' ', '=']).any(|word| word.trim_end_matches('/').ends_with(&job.dir));
    if names_it { format!("`{command}`") } else { format!("`{command}` in {}", job.dir) }
}
