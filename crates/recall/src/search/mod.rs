//! Answers a query with conversations, best first.

mod dates;
mod parse;
mod rank;
mod snippet;
mod spelling;
mod stop_words;
mod terms;

use std::collections::HashSet;
use std::ops::Range;

use eddy_archive::{Filter, Summary};
use serde::Serialize;
use trajectory_format::{Form, Kind};

use self::rank::Ranked;
use self::snippet::Highlighter;
use crate::error::Result;
use crate::index::{Index, searchable};
use crate::memory::Memory;

/// What to look for.
#[derive(Clone, Debug)]
pub struct Query {
    text: String,
    filter: Filter,
    kinds: Vec<Kind>,
    offset: usize,
    limit: usize,
    matches: usize,
    correct_spelling: bool,
}

impl Query {
    /// Any text is a query. What stands in double quotes must occur as a phrase.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            filter: Filter::default(),
            kinds: Vec::new(),
            offset: 0,
            limit: 10,
            matches: 3,
            correct_spelling: true,
        }
    }

    /// Looks only at these conversations.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Looks only at steps of these kinds. Empty means all, and titles.
    #[must_use]
    pub fn kinds(self, kinds: impl Into<Vec<Kind>>) -> Self {
        Self { kinds: kinds.into(), ..self }
    }

    /// Passes over the best `offset` hits.
    #[must_use]
    pub fn offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// Returns at most `limit` hits; 10 unless set.
    #[must_use]
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Quotes at most `matches` steps of each hit; 3 unless set, and never more.
    #[must_use]
    pub fn matches(self, matches: usize) -> Self {
        Self { matches, ..self }
    }

    /// Does not fall back to near spellings.
    #[must_use]
    pub fn as_spelled(self) -> Self {
        Self { correct_spelling: false, ..self }
    }
}

/// The answer to a [`Query`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// One for each conversation, best first.
    pub hits: Vec<Hit>,
    /// Whether there are hits beyond the limit.
    pub more: bool,
    /// Words that occur nowhere, and the near spellings that were used instead.
    pub corrections: Vec<Correction>,
    /// Whether a quoted phrase occurs nowhere, so that its words were looked for one by one.
    pub loosened: bool,
}

/// A conversation that matches.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The conversation.
    #[serde(flatten)]
    pub summary: Summary,
    /// The sub-agent of that conversation that the matches lie in, if they do. The steps' numbers
    /// are then its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sub_agent: Option<Summary>,
    /// Comparable only within one answer.
    pub score: f32,
    /// How much of the query three neighbouring steps hold, from 0 to 1. Rare words count more.
    #[serde(skip)]
    pub coverage: f32,
    /// How telling those words are together; a word that occurs only once in the history gives 1.
    #[serde(skip)]
    pub evidence: f32,
    /// Its best steps, best first.
    pub matches: Vec<Match>,
}

/// A step, or the title, that matches.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// The step's number; 0 for the title.
    pub step: u32,
    /// The step's kind; `None`, and `"title"` in JSON, for the title.
    #[serde(serialize_with = "kind_or_title")]
    pub kind: Option<Kind>,
    /// One line of plain text.
    pub snippet: String,
    /// Where the query's words are in the snippet, in bytes.
    #[serde(skip)]
    pub highlights: Vec<Range<usize>>,
    /// Whether the step was reverted or lies on a side branch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub abandoned: bool,
}

/// A near spelling that stood in for a word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Correction {
    /// The query's word.
    pub typed: String,
    /// The history's word.
    pub used: String,
}

impl Match {
    /// The kind's name, or `title`.
    pub fn label(&self) -> &'static str {
        label(self.kind)
    }
}

fn label(kind: Option<Kind>) -> &'static str {
    kind.map_or("title", Kind::name)
}

fn kind_or_title<S: serde::Serializer>(
    kind: &Option<Kind>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(label(*kind))
}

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
        let query_terms = terms::gather(index, &parsed, query.correct_spelling)?;
        let _snapshot = self.archive.snapshot()?;
        let mut scope = self.archive.scope(&query.filter);
        let divided: HashSet<_> = scope.divided()?.into_iter().collect();
        let mut steps_in_scope = |key| -> Result<_> {
            let summary = if divided.contains(&key) { scope.summary(key)? } else { None };
            Ok(summary.map(|summary| scope.steps(&summary)).transpose()?)
        };
        let ranking =
            rank::rank(index, &query_terms, &query.kinds, parsed.period, &mut steps_in_scope)?;

        let mut highlighter = Highlighter::new(&query_terms.found);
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
        highlighter: &mut Highlighter<'_>,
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
