//! What a search answers.

use std::ops::Range;

use eddy_archive::Summary;
use serde::Serialize;
use trajectory_format::Kind;

/// The answer to a [`Query`](crate::Query).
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
    /// How many conversations lack vectors, so that they may be found by their words alone.
    #[serde(skip_serializing_if = "is_zero")]
    pub unembedded: usize,
    /// Why the model that is on took no part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_problem: Option<String>,
    /// Whether the words found little, and no model is on that could find more.
    #[serde(skip)]
    pub lacks_model: bool,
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
    /// Whether it has none of the query's words, and was found by its meaning.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_meaning: bool,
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

    /// What to say after its label, with a space in front; mostly nothing.
    pub fn marks(&self) -> &'static str {
        match (self.abandoned, self.by_meaning) {
            (true, _) => " (reverted)",
            (false, true) => " (by meaning)",
            (false, false) => "",
        }
    }
}

fn label(kind: Option<Kind>) -> &'static str {
    kind.map_or("title", Kind::name)
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn kind_or_title<S: serde::Serializer>(
    kind: &Option<Kind>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(label(*kind))
}
