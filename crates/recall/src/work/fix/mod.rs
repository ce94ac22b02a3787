//! Where an error came up before, and what ended it.

mod answer;
mod atoms;
mod cases;
mod episodes;
mod events;
mod ranking;
mod reports;
mod signature;
mod wording;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use eddy_archive::Scope;
use trajectory_format::{Body, Kind};

pub use self::answer::{Case, CaseStep, Detail, Evidence, Fixes, Mention};
use self::cases::Draft;
use self::episodes::{Sightings, may_have_failed};
use self::events::Events;
use self::ranking::{Ranking, Tier};
use self::signature::Signature;
pub use self::wording::Highlight;
use super::Question;
use crate::error::Result;
use crate::index::{Facts, Index, searchable};
use crate::{Memory, Summary};

/// How many mentions, and how many similar errors, are given.
const MAX_MENTIONS: usize = 3;

/// How many steps are read in search of similar errors.
const MAX_SIMILAR_STEPS: usize = 12;

/// Older conversations are not read once this many have shown the error.
const MAX_CONVERSATIONS: usize = 50;

impl Memory {
    /// Finds the error in the question, which may be one line or a program's whole output.
    ///
    /// # Errors
    ///
    /// As [`search`](Self::search).
    pub fn fix(&mut self, question: &Question) -> Result<Fixes> {
        let (signature, candidates) = self.look_up(question)?;
        let _snapshot = self.archive.snapshot()?;
        let mut scope = self.archive.scope(&question.filter);
        let mut events = Events::new(&self.archive)?;
        let (mut ranking, mut mentions, mut read) = (Ranking::default(), Vec::new(), 0);
        let enough = question.offset.saturating_add(question.limit);
        for (summary, steps) in by_conversation(&candidates, &signature, &mut scope)? {
            let (failures, others) = self.sightings(&summary, steps, &signature)?;
            let found = episodes::in_conversation(&mut events, &signature, &summary, &failures)?;
            // A report that was reproduced and cured says nothing more than that cure.
            let cured = found.iter().filter(|it| it.pass.is_some()).map(|it| it.last.step).max();
            for mut episode in found.into_iter().rev() {
                episode.follow_further(&mut events, &signature)?;
                let draft = Draft::new(&mut events, episode)?;
                ranking.add(Tier::of(&draft, None), draft);
            }
            let mut reported = others;
            reported.retain(|step, _| Some(*step) > cured);
            if let Some((source, episode)) = reports::episode(&mut events, &summary, &reported)?
                && (failures.is_empty() || source == reports::Source::Report)
            {
                let draft = Draft::new(&mut events, episode)?;
                ranking.add(Tier::of(&draft, Some(source)), draft);
            }
            read += usize::from(!failures.is_empty() || !reported.is_empty());
            for (step, (line, shown)) in reported.into_iter().take(MAX_MENTIONS - mentions.len()) {
                let summary = Summary::clone(&summary);
                mentions.push(Mention { summary, step, kind: shown.kind(), line });
            }
            if ranking.settled() > enough || read >= MAX_CONVERSATIONS.max(enough) {
                break;
            }
        }
        let (drafts, error) = (ranking.into_drafts(), signature.line.clone());
        if drafts.is_empty() {
            let similar = self.similar(&candidates, &signature, &mut scope)?;
            return Ok(Fixes { error, mentions, similar, ..Fixes::default() });
        }
        let (drafts, more) = question.window(drafts);
        let cases = drafts.into_iter().map(|draft| draft.into_case(&events));
        Ok(Fixes { error, cases: cases.collect::<Result<_>>()?, more, ..Fixes::default() })
    }

    /// The cases of [`fix`](Self::fix) in which a command failed and then passed in the same
    /// conversation, newest first and none merged with another. It reads far less.
    ///
    /// # Errors
    ///
    /// As [`search`](Self::search).
    pub fn cures(&mut self, question: &Question) -> Result<Vec<Case>> {
        let (signature, mut candidates) = self.look_up(question)?;
        candidates.retain(|(_, facts)| facts.kind == Some(Kind::Command));
        let _snapshot = self.archive.snapshot()?;
        let mut scope = self.archive.scope(&question.filter);
        let conversations = by_conversation(&candidates, &signature, &mut scope)?;
        if conversations.is_empty() {
            return Ok(Vec::new());
        }
        let (mut events, mut cured) = (Events::new(&self.archive)?, Vec::new());
        for (summary, steps) in conversations.into_iter().take(MAX_CONVERSATIONS) {
            let (failures, _) = self.sightings(&summary, steps, &signature)?;
            let found = episodes::in_conversation(&mut events, &signature, &summary, &failures)?;
            cured.extend(found.into_iter().rev().filter(|episode| episode.pass.is_some()));
            if cured.len() >= question.offset.saturating_add(question.limit) {
                break;
            }
        }
        let (cured, _) = question.window(cured);
        cured.into_iter().map(|it| Draft::new(&mut events, it)?.into_case(&events)).collect()
    }

    fn look_up(&mut self, question: &Question) -> Result<(Signature, Vec<(usize, Facts)>)> {
        // The archive holds the error without its secrets.
        let signature = Signature::of(&self.archive.settings().redactor.redact(&question.text));
        let terms = signature.terms();
        Ok((signature, self.with_index(|_, index| candidates(index, &terms))?))
    }

    /// Those of `steps` that show the error: the commands that failed with it, and the others.
    fn sightings(
        &self,
        summary: &Summary,
        mut steps: Vec<u32>,
        signature: &Signature,
    ) -> Result<(Sightings, Sightings)> {
        steps.sort_unstable();
        let loaded = self.archive.steps(summary, steps)?.into_iter();
        let found = loaded.filter_map(|(number, step)| {
            let line = match &step.body {
                Body::Command(run) => signature.find(&run.output),
                Body::Tool(call) => signature.find(&call.output),
                _ => signature.find(&searchable(&step)),
            };
            Some((number, (line?, step)))
        });
        Ok(found.partition(|(_, (_, step))| may_have_failed(step)))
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

/// The steps in scope that hold all of the error's terms, by conversation, newest first.
fn by_conversation(
    candidates: &[(usize, Facts)],
    signature: &Signature,
    scope: &mut Scope<'_>,
) -> Result<Vec<(Rc<Summary>, Vec<u32>)>> {
    let (all, mut found) = (signature.terms().len(), BTreeMap::new());
    for (_, facts) in candidates.iter().take_while(|(held, _)| *held == all) {
        if let Some(summary) = scope.summary(facts.conversation)?
            && scope.has_step(facts.conversation, facts.step)?
        {
            let newest_first = Reverse((summary.updated, summary.key));
            found.entry(newest_first).or_insert((summary, Vec::new())).1.push(facts.step);
        }
    }
    Ok(found.into_values().collect())
}
