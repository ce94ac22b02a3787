//! Failures that were met in more than one conversation, with their cause or what helped.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use eddy_shell::{Check, CommandLine, is_boilerplate};

use crate::checkpoint::{Remedy, Workaround};
use crate::fact::{Fact, FactKind, Source};
use crate::text::{Cue, Sentence, Terms, sentences};

/// A failure that has not come up for this many conversations is taken to be gone.
const MAX_RANK: usize = 40;

/// Two explanations with this many telling terms in common name the same cause.
const MIN_SHARED_CAUSE: usize = 4;

const MAX_PITFALLS: usize = 6;

/// Over how many conversations failures are counted, and with how many of a group each is compared.
const COUNTED: usize = 80;
const COMPARED: usize = 8;

/// The longest explanation that is given beside a command that worked, in bytes.
const MAX_ASIDE: usize = 160;

/// One meeting with a failure.
struct Met<'a> {
    rank: usize,
    found: &'a Workaround,
    signature: String,
    explanation: &'a str,
    /// The telling terms of the explanation.
    cause: Terms,
    blames_environment: bool,
}

/// The meetings with one failure, newest first.
type Group<'a> = Vec<Met<'a>>;

pub(super) fn standing(sources: &[&Source]) -> Vec<Fact> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    for (rank, source) in sources.iter().enumerate().take(COUNTED) {
        for found in source.checkpoint.workarounds.iter().rev().filter(|one| !is_auto_fix(one)) {
            let found = Met::new(rank, found);
            let place = |is_alike: fn(&Met<'_>, &Met<'_>) -> bool| {
                groups
                    .iter()
                    .position(|group| group.iter().take(COMPARED).any(|one| is_alike(one, &found)))
            };
            match place(|a, b| a.has_same_cause(b)).or_else(|| place(|a, b| a.is_same(b))) {
                Some(place) => groups[place].push(found),
                None => groups.push(vec![found]),
            }
        }
    }
    groups.retain(|group| conversations(group) > 1 && group[0].rank < MAX_RANK);
    groups.sort_by_key(|group| (Reverse(conversations(group)), group[0].rank));
    // One line for each command and each cause is enough, however many ways it has of showing.
    let mut told: Vec<&Met<'_>> = Vec::new();
    let mut facts = Vec::new();
    for group in &groups {
        let Some((example, cure)) = best_cure(group) else { continue };
        let is_told = |other: &&Met<'_>| {
            other.found.command == example.found.command || other.has_same_cause(example)
        };
        if !told.iter().any(is_told) && !works_now(group, example, sources) {
            facts.push(fact(group, example, &cure, sources));
            told.push(example);
        }
    }
    facts.truncate(MAX_PITFALLS);
    facts
}

impl<'a> Met<'a> {
    fn new(rank: usize, found: &'a Workaround) -> Self {
        let explanation = found.explanation.as_deref().unwrap_or_default();
        let said = Sentence::new(explanation);
        let (cause, blames_environment) = (said.terms().telling(), said.has(Cue::Environment));
        Self {
            rank,
            found,
            signature: signature(&found.line),
            explanation,
            cause,
            blames_environment,
        }
    }

    /// A linter names another file each time, and a hook another test. The cure or the cause is
    /// then what recurs. With no cure, the same message may have any cause.
    fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (self.found, other.found);
        let are_cured = own.remedy != Remedy::Unknown && others.remedy != Remedy::Unknown;
        let is_same_command = own.command == others.command;
        if are_cured
            && self.signature == other.signature
            && own.command.split(' ').next() == others.command.split(' ').next()
        {
            true
        } else if is_cured_by_command(own) || is_cured_by_command(others) {
            is_same_command && own.remedy == others.remedy
        } else {
            are_cured && is_same_command && self.cause.shared(&other.cause) >= MIN_SHARED_CAUSE
        }
    }

    /// Whether the agent blamed the same path, or the same thing about the machine.
    fn has_same_cause(&self, other: &Self) -> bool {
        // A changed command is a better thing to tell than a cause.
        if [self, other].iter().any(|one| matches!(one.found.remedy, Remedy::Instead(_))) {
            return false;
        }
        let is_shared_path = |name: &str| {
            name.contains('/') && !name.contains(' ') && other.explanation.contains(name)
        };
        (self.blames_environment
            && other.blames_environment
            && self.cause.shared(&other.cause) >= MIN_SHARED_CAUSE)
            || self.explanation.split('`').skip(1).step_by(2).any(is_shared_path)
    }
}

fn is_cured_by_command(found: &Workaround) -> bool {
    matches!(found.remedy, Remedy::First(_) | Remedy::Instead(_))
}

/// That a linter's own fixer mends its complaints needs no telling.
fn is_auto_fix(found: &Workaround) -> bool {
    let is_lint = |line: &str| {
        let jobs = CommandLine::parse(line).jobs(str::to_owned);
        jobs.iter().any(|job| job.check() == Some(Check::Lint))
    };
    let formats = |line: &str| is_lint(line) || line.contains("fmt") || line.contains("format");
    is_lint(&found.command) && matches!(&found.remedy, Remedy::First(cure) if formats(cure))
}

fn conversations<'a>(group: impl IntoIterator<Item = &'a Met<'a>>) -> usize {
    group.into_iter().map(|one| one.rank).collect::<BTreeSet<_>>().len()
}

/// An error line without what differs from run to run: numbers, paths and quoted arguments.
fn signature(line: &str) -> String {
    let is_fixed = |word: &&str| {
        !word.contains(|c: char| c.is_ascii_digit() || matches!(c, '/' | '\\' | '\'' | '"'))
    };
    line.split(' ').filter(is_fixed).collect::<Vec<_>>().join(" ").to_lowercase()
}

/// A command that has since passed as it is needs no other in its place.
fn works_now(group: &Group<'_>, example: &Met<'_>, sources: &[&Source]) -> bool {
    let last = &group[0];
    let has_passed = |(rank, source): (usize, &&Source)| {
        let successes = source.checkpoint.successes.iter();
        let mut later = successes.filter(|one| rank < last.rank || one.step > last.found.step);
        later.any(|one| one.text == example.found.command || one.text == last.found.command)
    };
    matches!(example.found.remedy, Remedy::Instead(_))
        && sources[..=last.rank].iter().enumerate().any(has_passed)
}

fn fact(group: &Group<'_>, example: &Met<'_>, cure: &str, sources: &[&Source]) -> Fact {
    let (found, count) = (example.found, conversations(group));
    let alike = conversations(group.iter().filter(|one| one.signature == example.signature));
    // A hook prints much that is beside the point, so the agent's words must bear the line out.
    let is_apt =
        is_cured_by_command(found) || Terms::of(&found.line).telling().shared(&example.cause) > 0;
    let is_typical = alike > 1 && alike * 2 >= count;
    let how = match (is_apt && !is_boilerplate(&found.line), is_typical) {
        (true, true) => format!(" with “{}”", found.line),
        (true, false) if example.blames_environment => format!(", once with “{}”", found.line),
        _ => String::new(),
    };
    let what = match found.remedy {
        Remedy::Instead(_) => format!("`{}`", found.command),
        _ => commands_in(group, example),
    };
    let text = format!("Pitfall, met in {count} conversations: {what} failed{how}. {cure}");
    let subject =
        if is_typical { example.signature.clone() } else { format!("failures of {what}") };
    sources[example.rank].fact(FactKind::Pitfall, text, &subject, found.step)
}

/// What the group's commands begin with, which leaves out the arguments of one day.
fn commands_in(group: &Group<'_>, example: &Met<'_>) -> String {
    let words: Vec<_> = example.found.command.split(' ').collect();
    let shared = |one: &Met<'_>| {
        one.found.command.split(' ').zip(&words).take_while(|(a, b)| a == *b).count()
    };
    let least = words.len().min(2);
    match group.iter().map(shared).min().unwrap_or_default() {
        count if count >= least => format!("`{}`", words[..count].join(" ")),
        _ => {
            let is_name = |word: &&&str| !word.starts_with('-') && !word.contains(['/', '.', '=']);
            let named = 1 + words[1..].iter().take_while(is_name).count();
            format!("`{}` and other commands", words[..named].join(" "))
        }
    }
}

/// A cure has to be borne out as well: most runs took it, or most conversations and at least two.
fn best_cure<'a, 'b>(group: &'b Group<'a>) -> Option<(&'b Met<'a>, String)> {
    let agreeing = |one: &Met<'_>| {
        conversations(group.iter().filter(|other| other.found.remedy == one.found.remedy))
    };
    let replaced = group.iter().filter_map(|one| match &one.found.remedy {
        Remedy::Instead(command) => Some((one, command, aside(one, command, group))),
        _ => None,
    });
    let replaced: Vec<_> = replaced.collect();
    if replaced.len() * 2 > group.len() {
        let (one, command, aside) = replaced.into_iter().min_by_key(|(one, command, aside)| {
            (Reverse(agreeing(one)), aside.is_none(), one.found.command.len() + command.len())
        })?;
        let aside = aside.map(|said| format!(" The agent found: “{said}”")).unwrap_or_default();
        return Some((one, format!("`{command}` worked.{aside}")));
    }
    for one in group {
        if let Remedy::First(command) = &one.found.remedy
            && agreeing(one) >= conversations(group).div_ceil(2).max(2)
        {
            return Some((one, format!("It worked after `{command}`.")));
        }
    }
    // The explanation that has the most in common with the others names the cause.
    let one = group.iter().rev().max_by_key(|one| agreement(&one.cause, one, group))?;
    (agreement(&one.cause, one, group) > 0)
        .then(|| (one, format!("The agent found: “{}”", one.explanation)))
}

/// How many of `terms` the explanations of other conversations than that of `one` have.
fn agreement(terms: &Terms, one: &Met<'_>, group: &Group<'_>) -> usize {
    let others = group.iter().filter(|other| other.rank != one.rank);
    others.map(|other| terms.shared(&other.cause)).sum()
}

/// What was wrong with the arguments that `command` changed, if the agent said so more than once.
/// A changed program speaks for itself.
fn aside(one: &Met<'_>, command: &str, group: &Group<'_>) -> Option<String> {
    let is_same_program = command.split(' ').next() == one.found.command.split(' ').next();
    let said = sentences(one.explanation).into_iter().next().filter(|_| is_same_program)?;
    let own = said.terms().telling().without(&Terms::of(&one.found.command));
    let tells_of_success = said.terms().contains("pass");
    (said.text.len() <= MAX_ASIDE && !tells_of_success && agreement(&own, one, group) > 0)
        .then_some(said.text)
}
