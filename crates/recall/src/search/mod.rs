//! Answers a query with conversations, best first.

mod dates;
mod matches;
mod parse;
mod query;
mod rank;
mod results;
mod score;
mod segment;
mod snippet;
mod spelling;
mod stop_words;
mod terms;

use std::collections::HashSet;

use eddy_archive::Summary;
use trajectory_format::Form;

pub use self::query::Query;
pub use self::results::{Correction, Hit, Match, Results};
use self::score::Ranked;
pub use self::snippet::Highlighter;
use crate::error::Result;
use crate::index::{Index, searchable};
use crate::memory::Memory;

impl Memory {
    /// Searches what the last catch-up indexed. An index that turns out damaged is rebuilt first,
    /// unless the memory was opened [as it is](Self::open_as_is).
    pub fn search(&mut self, query: &Query) -> Result<Results> {
        self.with_index(|memory, index| memory.answer(index, query))
    }

    fn answer(&self, index: &Index, query: &Query) -> Result<Results> {
        // The index may hold text that a pattern of the user's has come to match since.
        let mut text = query.text.clone();
        self.archive.settings().redactor.apply_patterns(&mut text);
        let parsed = parse::parse(&text);
        let query_terms = terms::gather(index, &parsed, query.fallback)?;
        let _snapshot = self.archive.snapshot()?;
        let mut scope = self.archive.scope(&query.filter);
        let divided: HashSet<_> = scope.divided()?.into_iter().collect();
        let mut steps_in_scope = |key| -> Result<_> {
            let summary = if divided.contains(&key) { scope.summary(key)? } else { None };
            Ok(summary.map(|summary| scope.steps(&summary)).transpose()?)
        };
        let ranking =
            rank::rank(index, &query_terms, &query.kinds, parsed.period, &mut steps_in_scope)?;

        let mut highlighter = Highlighter::of_terms(&query_terms.found);
        let mut results = Results::default();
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
        // `None` stands for the title.
        let best: Vec<_> = ranked
            .steps
            .iter()
            .flatten()
            .take(most)
            .map(|found| found.kind.map(|_| found.step))
            .collect();
        let steps = self.archive.steps(summary, best.iter().copied().flatten())?;
        let matches = best.iter().filter_map(|number| {
            let (text, kind, abandoned) = match number {
                None => (summary.title.as_str().into(), None, false),
                Some(number) => {
                    let (_, step) = steps.iter().find(|(own, _)| own == number)?;
                    (searchable(step), Some(step.kind()), !step.stands())
                }
            };
            let (snippet, highlights) = highlighter.snippet(&text);
            Some(Match { step: number.unwrap_or(0), kind, snippet, highlights, abandoned })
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
