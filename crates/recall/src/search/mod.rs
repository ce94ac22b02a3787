//! Answers a query with conversations, best first.

mod dates;
mod fuse;
mod matches;
mod parse;
mod query;
mod rank;
mod results;
mod score;
mod segment;
mod snippet;
mod spelling;
pub(crate) mod stop_words;
mod terms;

use std::collections::{BTreeSet, HashSet};

use eddy_archive::{Scope, Summary};
use trajectory_format::Form;

use self::fuse::Nearness;
pub use self::query::Query;
pub use self::results::{Correction, Hit, Match, Results};
use self::score::Ranked;
pub use self::snippet::Highlighter;
use self::terms::Role;
use crate::error::{Error, Result};
use crate::index::{Index, searchable};
use crate::memory::Memory;
use crate::vectors::passages::is_embedded;

/// A search has found little if no hit holds this much of the query in one place.
const GOOD_COVERAGE: f32 = 0.5;

impl Memory {
    /// Searches what the last catch-up indexed. An index that turns out damaged is rebuilt first,
    /// unless the memory was opened [as it is](Self::open_as_is). With a [model](Self::use_model),
    /// the vectors that are made by now count too.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read, or the index can be neither read nor rebuilt.
    pub fn search(&mut self, query: &Query) -> Result<Results> {
        self.with_index(|memory, index| memory.answer(index, query))
    }

    fn answer(&self, index: &Index, query: &Query) -> Result<Results> {
        // The index may hold text that a pattern of the user's has come to match since.
        let mut text = query.text.clone();
        self.archive.settings().redactor.apply_patterns(&mut text);
        let parsed = parse::parse(&text);
        let has_meaning = query.by_meaning
            && !parsed.is_literal()
            && (query.kinds.is_empty() || query.kinds.iter().copied().any(is_embedded));
        let is_real_word = |word: &str| {
            has_meaning && matches!(self.model(), Ok(Some(model)) if model.has_word(word))
        };
        let query_terms = terms::gather(index, &parsed, query.fallback, &is_real_word)?;
        let _snapshot = self.archive.snapshot()?;
        let mut scope = self.archive.scope(&query.filter);
        let divided: HashSet<_> = scope.divided()?.into_iter().collect();
        let mut steps_in_scope = |key| -> Result<_> {
            let summary = if divided.contains(&key) { scope.summary(key)? } else { None };
            Ok(summary.map(|summary| scope.steps(&summary)).transpose()?)
        };
        let mut ranking =
            rank::rank(index, &query_terms, &query.kinds, parsed.period, &mut steps_in_scope)?;

        let mut results = Results::default();
        if has_meaning {
            match Nearness::of(&text, self, &query.kinds, &mut steps_in_scope) {
                Ok(Some(nearness)) => {
                    results.unembedded = nearness.unembedded();
                    let best = first_in_scope(&ranking, &mut scope)?;
                    let has_phrase = query_terms.found.iter().any(|it| it.role == Role::Required);
                    nearness.fuse(&mut ranking, best, !has_phrase);
                }
                Ok(None) => {}
                // The words still give their answer.
                Err(error) => results.model_problem = Some(with_cause(&error)),
            }
        }

        let mut highlighter = Highlighter::of_terms(&query_terms.found);
        let mut seen = HashSet::new();
        for ranked in ranking {
            let Some(found_in) = scope.summary(ranked.key)? else { continue };
            // A sub-agent's hit leads to the conversation that started it.
            let mut top = found_in.clone();
            while let Some(parent) = top.parent.as_ref().filter(|_| top.form == Form::Dialogue)
                && let Some(parent) = scope.summary(parent.key)?
            {
                top = parent;
            }
            if !seen.insert(top.key) || seen.len() <= query.offset {
                continue;
            }
            if seen.len() > query.offset.saturating_add(query.limit) {
                results.more = true;
                break;
            }
            results.hits.push(self.hit(
                &top,
                &found_in,
                &ranked,
                query.matches,
                &mut highlighter,
            )?);
        }
        // With no hit in sight, a near spelling could come from a project that the filter hides.
        if !results.hits.is_empty() {
            results.loosened = query_terms.loosened;
            let seen = query_terms.corrections.iter().filter_map(|(typed, term)| {
                Some(Correction {
                    typed: typed.clone(),
                    used: highlighter.spelling(term)?.to_owned(),
                })
            });
            results.corrections = seen.collect();
        }
        results.lacks_model = self.model.is_none()
            && query.offset == 0
            && (has_meaning || results.hits.is_empty())
            && results.hits.iter().all(|hit| hit.coverage < GOOD_COVERAGE);
        Ok(results)
    }

    fn hit(
        &self,
        top: &Summary,
        summary: &Summary,
        ranked: &Ranked,
        most: usize,
        highlighter: &mut Highlighter,
    ) -> Result<Hit> {
        let best = Vec::from_iter(ranked.steps.iter().flatten().take(most));
        let numbers = best.iter().filter(|found| found.kind.is_some()).map(|found| found.step);
        // In order, steps that share a page unpack it once.
        let numbers = BTreeSet::from_iter(numbers);
        let steps = self.archive.steps(summary, numbers)?;
        let matches = best.iter().filter_map(|found| {
            let (text, kind, abandoned) = match found.kind {
                None => (summary.title.as_str().into(), None, false),
                Some(_) => {
                    let (_, step) = steps.iter().find(|(number, _)| *number == found.step)?;
                    (searchable(step), Some(step.kind()), !step.stands())
                }
            };
            let (snippet, highlights) = highlighter.snippet(&text);
            let by_meaning = ranked.by_meaning == Some(found.place()) && highlights.is_empty();
            Some(Match { step: found.step, kind, snippet, highlights, abandoned, by_meaning })
        });
        let matches = matches.collect();
        Ok(Hit {
            summary: top.clone(),
            sub_agent: (top.key != summary.key).then(|| summary.clone()),
            score: ranked.score,
            coverage: ranked.coverage,
            evidence: ranked.evidence,
            matches,
        })
    }
}

fn first_in_scope(ranking: &[Ranked], scope: &mut Scope<'_>) -> Result<Option<usize>> {
    for (place, ranked) in ranking.iter().enumerate() {
        if scope.summary(ranked.key)?.is_some() {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

fn with_cause(error: &Error) -> String {
    let cause = std::error::Error::source(error);
    cause.map_or(error.to_string(), |cause| format!("{error}: {cause}"))
}
