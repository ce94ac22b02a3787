//! Where an error came up before, and what ended it.

mod answer;
mod atoms;
mod episodes;
mod signature;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use eddy_archive::Scope;
use trajectory_format::{Body, Kind, Step};

pub use self::answer::{Case, CaseStep, Detail, Fixes, Mention};
use self::episodes::{Episode, Tracer, may_have_failed};
use self::signature::Signature;
use super::Question;
use crate::error::Result;
use crate::index::{Facts, Index, searchable};
use crate::{Memory, Summary};

/// How many mentions, and how many similar errors, are given.
const MAX_MENTIONS: usize = 3;

/// How many steps are read in search of similar errors.
const MAX_SIMILAR_STEPS: usize = 12;

impl Memory {
    /// Finds the error in the question, which may be one line or a program's whole output.
    pub fn fix(&mut self, question: &Question) -> Result<Fixes> {
        // The archive holds the error without its secrets.
        let signature = Signature::of(&self.archive.settings().redactor.redact(&question.text));
        let terms = signature.terms();
        let candidates = self.with_index(|_, index| candidates(index, &terms))?;
        let _snapshot = self.archive.snapshot()?;
        let mut scope = self.archive.scope(&question.filter);
        let mut by_conversation = BTreeMap::new();
        for (_, facts) in candidates.iter().take_while(|(held, _)| *held == terms.len()) {
            if let Some(summary) = scope.summary(facts.conversation)?
                && scope.has_step(facts.conversation, facts.step)?
            {
                let newest_first = Reverse((summary.updated, summary.key));
                by_conversation
                    .entry(newest_first)
                    .or_insert((summary, Vec::new()))
                    .1
                    .push(facts.step);
            }
        }

        let mut tracer = Tracer::new(self, &signature)?;
        let mut fixes = Fixes { error: signature.line.clone(), ..Fixes::default() };
        let mut episodes = Vec::new();
        for (summary, mut steps) in by_conversation.into_values() {
            steps.sort_unstable();
            let failures = self.failures(&summary, steps, &signature, &mut fixes.mentions)?;
            episodes.extend(tracer.episodes(&summary, &failures)?.into_iter().rev());
            let cured = episodes.iter().filter(|episode| episode.passed_in_place());
            if cured.count() > question.offset.saturating_add(question.limit) {
                break;
            }
        }
        if episodes.is_empty() {
            fixes.similar = self.similar(&candidates, &signature, &mut scope)?;
            return Ok(fixes);
        }
        let (episodes, more) = question.window(ranked(episodes));
        let cases =
            episodes.into_iter().map(|episode| tracer.case(episode)).collect::<Result<_>>()?;
        Ok(Fixes { cases, more, mentions: Vec::new(), ..fixes })
    }

    /// The commands among `steps` that failed with the error, each after the line that shows it.
    fn failures(
        &self,
        summary: &Summary,
        steps: Vec<u32>,
        signature: &Signature,
        mentions: &mut Vec<Mention>,
    ) -> Result<BTreeMap<u32, (String, Step)>> {
        let mut failures = BTreeMap::new();
        for (number, step) in self.archive().steps(summary, steps)? {
            let line = match &step.body {
                Body::Command(run) => signature.find(&run.output),
                _ => signature.find(&searchable(&step)),
            };
            let Some(line) = line else { continue };
            if may_have_failed(&step) {
                failures.insert(number, (line, step));
            } else if mentions.len() < MAX_MENTIONS {
                mentions.push(Mention {
                    summary: summary.clone(),
                    step: number,
                    kind: step.kind(),
                    line,
                });
            }
        }
        Ok(failures)
    }

    fn similar(
        &self,
        candidates: &[(usize, Facts)],
        signature: &Signature,
        scope: &mut Scope<'_>,
    ) -> Result<Vec<Mention>> {
        let mut similar: Vec<Mention> = Vec::new();
        let mut read = 0;
        for (_, facts) in candidates.iter().filter(|(_, facts)| facts.kind == Some(Kind::Command)) {
            let Some(summary) = scope.summary(facts.conversation)? else { continue };
            if scope.has_step(facts.conversation, facts.step)?
                && let Some((number, step)) = self.archive().steps(&summary, [facts.step])?.pop()
                && let Body::Command(run) = &step.body
                && may_have_failed(&step)
                && let Some(line) = signature.find_similar(&run.output)
                && similar.iter().all(|known| known.line != line)
            {
                let summary = Rc::unwrap_or_clone(summary);
                similar.push(Mention { summary, step: number, kind: Kind::Command, line });
            }
            read += 1;
            if similar.len() == MAX_MENTIONS || read == MAX_SIMILAR_STEPS {
                break;
            }
        }
        Ok(similar)
    }
}

/// The steps that can show an error and hold at least half of the terms. Each comes after the
/// number of terms that it holds, and those with most come first.
fn candidates(index: &Index, terms: &[String]) -> Result<Vec<(usize, Facts)>> {
    let mut held = Vec::new();
    for term in terms {
        for posting in index.postings(&[vec![term.clone()]])? {
            let document = posting.document as usize;
            held.resize(held.len().max(document + 1), 0_u8);
            held[document] += 1;
        }
    }
    let documents = (0..).zip(held.into_iter().map(usize::from));
    let mut found: Vec<_> = documents
        .filter(|&(_, held)| 2 * held >= terms.len())
        .map(|(document, held)| (held, index.facts(document)))
        .filter(|(_, facts)| {
            matches!(facts.kind, Some(Kind::Command | Kind::Prompt | Kind::Error | Kind::Tool))
        })
        .collect();
    found.sort_by_key(|(held, facts)| Reverse((*held, facts.conversation, facts.step)));
    Ok(found)
}

/// Puts first the episodes that passed in their own conversation, then those that passed in a
/// later one. Episodes that the same run ended are merged into the newest of them.
fn ranked(episodes: Vec<Episode>) -> Vec<Episode> {
    let mut distinct: Vec<Episode> = Vec::new();
    let mut by_pass = HashMap::new();
    for episode in episodes {
        let place = episode.pass_id().map(|pass| *by_pass.entry(pass).or_insert(distinct.len()));
        match place.and_then(|place| distinct.get_mut(place)) {
            Some(known) => known.times += episode.times,
            None => distinct.push(episode),
        }
    }
    distinct.sort_by_key(|episode| (!episode.passed_in_place(), episode.pass_id().is_none()));
    distinct
}
