//! Failures that were met in more than one conversation, with what helped.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use eddy_shell::{Check, CommandLine};

use crate::checkpoint::{Remedy, Workaround};
use crate::fact::{Fact, FactKind, Source};
use crate::text::Terms;

/// A failure that has not come up for this many conversations is taken to be gone.
const MAX_RANK: usize = 40;

/// Two explanations with this many telling terms in common name the same cause.
const MIN_SHARED_CAUSE: usize = 4;

const MAX_PITFALLS: usize = 6;

/// The workarounds of one failure, each with its rank, newest first.
type Group<'a> = Vec<(usize, &'a Workaround)>;

pub(super) fn standing(sources: &[&Source]) -> Vec<Fact> {
    let mut groups: Vec<(String, Group<'_>)> = Vec::new();
    for (rank, source) in sources.iter().enumerate() {
        for found in source.checkpoint.workarounds.iter().rev() {
            let signature = signature(&found.line);
            let is_same = |(known, group): &&mut (String, Group<'_>)| {
                *known == signature || has_same_cause(group[0].1, found)
            };
            match groups.iter_mut().find(is_same) {
                Some((_, group)) => group.push((rank, found)),
                None => groups.push((signature, vec![(rank, found)])),
            }
        }
    }
    let mut groups: Vec<_> = groups.into_iter().map(|(_, group)| group).collect();
    groups.retain(|group| conversations(group) > 1 && group[0].0 < MAX_RANK);
    // That a linter's own fixer mends its complaints needs no telling.
    groups.retain(|group| !is_auto_fix(group[0].1));
    groups.sort_by_key(|group| Reverse(conversations(group)));
    // One line for each command is enough, however many ways it has of failing.
    let mut commands = BTreeSet::new();
    groups.retain(|group| commands.insert(&group[0].1.command));
    groups.iter().filter_map(|group| fact(group, sources)).take(MAX_PITFALLS).collect()
}

/// A linter names another file each time, and a hook another test. The cure is then what recurs.
fn has_same_cause(a: &Workaround, b: &Workaround) -> bool {
    let cause =
        |one: &Workaround| Terms::of(one.explanation.as_deref().unwrap_or_default()).telling();
    a.command == b.command
        && ((a.remedy == b.remedy && a.remedy != Remedy::Retry)
            || cause(a).shared(&cause(b)) >= MIN_SHARED_CAUSE)
}

fn is_auto_fix(found: &Workaround) -> bool {
    let is_lint = |line: &str| {
        let jobs = CommandLine::parse(line).jobs(str::to_owned);
        jobs.iter().any(|job| job.check() == Some(Check::Lint))
    };
    let formats = |line: &str| is_lint(line) || line.contains("fmt") || line.contains("format");
    is_lint(&found.command) && matches!(&found.remedy, Remedy::First(cure) if formats(cure))
}

fn conversations(group: &[(usize, &Workaround)]) -> usize {
    group.iter().map(|(rank, _)| rank).collect::<BTreeSet<_>>().len()
}

/// An error line without what differs from run to run: numbers, paths and quoted arguments.
fn signature(line: &str) -> String {
    let is_fixed = |word: &&str| {
        !word.contains(|c: char| c.is_ascii_digit() || matches!(c, '/' | '\\' | '\'' | '"'))
    };
    line.split(' ').filter(is_fixed).collect::<Vec<_>>().join(" ").to_lowercase()
}

fn fact(group: &Group<'_>, sources: &[&Source]) -> Option<Fact> {
    let (rank, found, cure) = best_cure(group)?;
    // A command that has since passed as it is needs no other in its place.
    let (last_rank, last) = group[0];
    let works_now = sources[..=last_rank].iter().enumerate().any(|(rank, source)| {
        let mut later = source
            .checkpoint
            .successes
            .iter()
            .filter(|one| rank < last_rank || one.step > last.step);
        later.any(|one| one.text == found.command || one.text == last.command)
    });
    if works_now && matches!(found.remedy, Remedy::Instead(_)) {
        return None;
    }
    let (command, line, count) = (&found.command, &found.line, conversations(group));
    let is_typical =
        group.iter().filter(|(_, one)| signature(&one.line) == signature(line)).count() * 2
            > group.len();
    let how = if is_typical { format!(" with “{line}”") } else { String::new() };
    let text = format!("Pitfall, met in {count} conversations: `{command}` failed{how}. {cure}");
    let subject = if is_typical { signature(line) } else { format!("failures of {command}") };
    Some(sources[rank].fact(FactKind::Pitfall, text, &subject, found.step))
}

/// A cure has to be borne out as well: most runs took it, or two conversations did.
fn best_cure<'a>(group: &Group<'a>) -> Option<(usize, &'a Workaround, String)> {
    let mut changed: Vec<_> = group
        .iter()
        .filter_map(|&(rank, found)| match &found.remedy {
            Remedy::Instead(command) => Some((rank, found, command)),
            _ => None,
        })
        .collect();
    if changed.len() * 2 > group.len() {
        let times = |command: &String| {
            group.iter().filter(|(_, one)| one.remedy == Remedy::Instead(command.clone())).count()
        };
        changed.sort_by_key(|(_, found, command)| {
            (Reverse(times(command)), found.command.len() + command.len())
        });
        let (rank, found, command) = changed[0];
        return Some((rank, found, format!("`{command}` worked.")));
    }
    for &(rank, found) in group {
        let agreeing: Group<'_> =
            group.iter().copied().filter(|(_, one)| one.remedy == found.remedy).collect();
        if let (Remedy::First(command), 2..) = (&found.remedy, conversations(&agreeing)) {
            return Some((rank, found, format!("It worked after `{command}`.")));
        }
    }
    // The explanation that has the most in common with the others names the cause.
    let explained: Vec<_> = group
        .iter()
        .filter_map(|&(rank, found)| {
            let said = found.explanation.as_ref()?;
            Some((rank, found, said, Terms::of(said).telling()))
        })
        .collect();
    let agreement = |rank: usize, terms: &Terms| -> usize {
        explained.iter().filter(|other| other.0 != rank).map(|other| terms.shared(&other.3)).sum()
    };
    let (rank, found, said, terms) =
        explained.iter().rev().max_by_key(|one| agreement(one.0, &one.3))?;
    (agreement(*rank, terms) > 0)
        .then(|| (*rank, *found, format!("It worked on a second try, after: “{said}”")))
}
