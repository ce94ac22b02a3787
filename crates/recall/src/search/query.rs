//! What to look for.

use eddy_archive::Filter;
use trajectory_format::Kind;

use super::terms::Fallback;

/// What to look for.
#[derive(Clone, Debug)]
pub struct Query {
    pub(super) text: String,
    pub(super) filter: Filter,
    pub(super) kinds: Vec<Kind>,
    pub(super) offset: usize,
    pub(super) limit: usize,
    pub(super) matches: usize,
    pub(super) fallback: Fallback,
    pub(super) by_meaning: bool,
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
            fallback: Fallback::NearSpelling,
            by_meaning: true,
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
        Self { fallback: Fallback::None, ..self }
    }

    /// For a search at each key: a last word that occurs nowhere, and has no space after it,
    /// stands for its commonest completion. The model takes no part.
    #[must_use]
    pub fn being_typed(self) -> Self {
        let is_unfinished = self.text.ends_with(char::is_alphanumeric);
        let fallback = if is_unfinished { Fallback::Completion } else { self.fallback };
        Self { fallback, by_meaning: false, ..self }
    }

    /// Lets the model take part again after [`being_typed`](Self::being_typed), for when the user
    /// has paused.
    #[must_use]
    pub fn by_meaning(self) -> Self {
        Self { by_meaning: true, ..self }
    }
}
