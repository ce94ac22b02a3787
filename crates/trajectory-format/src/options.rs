//! What a caller can change about reading.

use std::borrow::Cow;
use std::fmt;

/// The key that every known build of the editor seals with.
const EDITOR_KEY: [u8; 32] = *b"safeCodeiumworldKeYsecretBalloon";

type Filter<'a> = &'a (dyn Fn(&str) -> Cow<'_, str> + Sync);

/// Settings shared by all readers. The default uses the editor's key and filters nothing.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub(crate) key: [u8; 32],
    filter: Option<Filter<'a>>,
}

impl<'a> Options<'a> {
    /// Seals and unseals with this AES-256 key.
    #[must_use]
    pub fn key(self, key: [u8; 32]) -> Self {
        Self { key, ..self }
    }

    /// Rewrites text before a reader cuts, splits or diffs it.
    ///
    /// A secret that has been cut, or whose lines a diff has pulled apart, can no longer be
    /// recognised, so a redactor must see it first. Text that a reader passes on whole is *not*
    /// filtered: finish with [`Conversation::visit_texts`](crate::Conversation::visit_texts).
    #[must_use]
    pub fn filter(self, filter: &'a (dyn Fn(&str) -> Cow<'_, str> + Sync)) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// Runs the [`filter`](Self::filter), if there is one.
    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.filter {
            Some(filter) if !text.is_empty() => filter(text),
            _ => Cow::Borrowed(text),
        }
    }
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { key: EDITOR_KEY, filter: None }
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options").field("filtered", &self.filter.is_some()).finish_non_exhaustive()
    }
}
