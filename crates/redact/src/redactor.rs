//! The redactor: runs the rules and the user's patterns, and puts their findings in order.

use std::borrow::Cow;

use crate::finding::{Finding, merged};
use crate::kinds::{self, UnknownKind};
use crate::patterns::{Error, Patterns};
use crate::view::View;
use crate::{marker, rules};

/// A marker can lay bare a secret that was glued to the one it replaces, so a text with findings
/// is searched again. Only a chain of secrets built for the purpose needs more rounds than this.
pub(crate) const ROUNDS: usize = 8;
/// How far from a marker that second search looks first.
const NEAR: usize = 256;

/// Finds and removes secrets. Without patterns it holds nothing, and costs nothing to make.
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    patterns: Patterns,
    allowed: Patterns,
    ignored: Vec<&'static str>,
}

impl Redactor {
    /// A redactor with the built-in rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// A redactor with the built-in rules and the user's regular expressions.
    ///
    /// The whole match of a pattern is removed. An empty match removes nothing, and no pattern
    /// matches inside a marker.
    ///
    /// # Errors
    ///
    /// A pattern is invalid or too large.
    pub fn with_patterns(
        patterns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        Ok(Self { patterns: Patterns::new(patterns)?, ..Self::default() })
    }

    /// Sets the allow-list: what a built-in rule finds stays if one of `patterns` matches in it.
    ///
    /// A pattern sees the value alone, so `^` and `$` anchor it to the value's ends. What the
    /// patterns of [`Redactor::with_patterns`] match is removed all the same.
    ///
    /// # Errors
    ///
    /// A pattern is invalid or too large.
    pub fn allowing(
        self,
        patterns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        Ok(Self { allowed: Patterns::new(patterns)?, ..self })
    }

    /// Turns off the built-in rules that report these [`kinds`](crate::kinds()).
    ///
    /// What a rule of another kind finds too is removed all the same: without `github-token`, the
    /// value of `GITHUB_TOKEN=…` still goes as a `token`.
    ///
    /// # Errors
    ///
    /// A name is no such kind.
    pub fn ignoring(
        self,
        kinds: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, UnknownKind> {
        let ignored = kinds.into_iter().map(|name| kinds::named(name.as_ref()));
        Ok(Self { ignored: ignored.collect::<Result<_, _>>()?, ..self })
    }

    /// The same redactor without the patterns of [`Redactor::with_patterns`].
    #[must_use]
    pub fn without_patterns(&self) -> Self {
        Self { patterns: Patterns::default(), ..self.clone() }
    }

    /// A hash of the user's patterns, in any order, or `None` if there are none.
    ///
    /// It is the same in every run and release, so it can be stored with what was redacted.
    pub fn patterns_fingerprint(&self) -> Option<u64> {
        self.patterns.fingerprint()
    }

    /// The secrets in `text`, in order and without overlaps.
    pub fn find(&self, text: &str) -> Vec<Finding> {
        self.find_with(text, Vec::new())
    }

    /// `text` with a marker in place of each secret; borrowed when there is none.
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        marker::replace(text, &self.find(text))
    }

    /// Like [`Redactor::redact`], but changes `text` and returns the number of secrets removed.
    ///
    /// ```
    /// let mut line = "mysql -phunter22 shop".to_owned();
    /// assert_eq!(eddy_redact::Redactor::new().redact_in_place(&mut line), 1);
    /// assert_eq!(line, "mysql -p[redacted:password] shop");
    /// ```
    pub fn redact_in_place(&self, text: &mut String) -> usize {
        let found = self.find(text);
        marker::replace_in(text, &found)
    }

    /// Like [`Redactor::find`], where the text's context has already shown the secrets `shown`.
    pub(crate) fn find_with(&self, text: &str, shown: Vec<Finding>) -> Vec<Finding> {
        self.find_in(text, &View::new(text), shown).0
    }

    /// The same with the `view` of `text`. Also says where a block starts that runs to its end.
    pub(crate) fn find_in(
        &self,
        text: &str,
        view: &View<'_>,
        shown: Vec<Finding>,
    ) -> (Vec<Finding>, Option<usize>) {
        let (mut found, open_block) = self.search(text, view, shown);
        for _ in 1..ROUNDS {
            if !self.lays_bare(text, &found) {
                break;
            }
            let more = self.search_again(text, &found);
            if more.is_empty() {
                break;
            }
            found.extend(moved_back(more, &found));
            found = merged(found);
        }
        (found, open_block)
    }

    /// Whether a secret shows near one of `found` once they are replaced. Only then is it worth
    /// searching all of a long text again.
    fn lays_bare(&self, text: &str, found: &[Finding]) -> bool {
        found.chunk_by(|last, next| next.span.start - last.span.end < 2 * NEAR).any(|group| {
            let start = text.floor_char_boundary(group[0].span.start.saturating_sub(NEAR));
            let end = text.ceil_char_boundary(group[group.len() - 1].span.end + NEAR);
            let moved = |Finding { span, kind }: &Finding| Finding {
                span: span.start - start..span.end - start,
                kind,
            };
            let group: Vec<_> = group.iter().map(moved).collect();
            !self.search_again(&text[start..end], &group).is_empty()
        })
    }

    fn search_again(&self, text: &str, found: &[Finding]) -> Vec<Finding> {
        let redacted = marker::replace(text, found);
        self.search(&redacted, &View::new(&redacted), Vec::new()).0
    }

    /// What the user's patterns alone find in `text`.
    pub(crate) fn find_custom(&self, text: &str) -> Vec<Finding> {
        let view = View::new(text);
        marker::apart(text, view.find_in_both(|text| self.patterns.find(text)))
    }

    fn search(
        &self,
        text: &str,
        view: &View<'_>,
        shown: Vec<Finding>,
    ) -> (Vec<Finding>, Option<usize>) {
        let rules::Found { secrets: mut found, open_block } = rules::find(view);
        found.extend(shown);
        found.retain(|finding| !self.ignored.contains(&finding.kind));
        if !self.allowed.is_empty() {
            found = merged(found);
            found.retain(|finding| !self.allows(&text.as_bytes()[finding.span.clone()]));
        }
        found.extend(view.find_in_both(|text| self.patterns.find(text)));
        (marker::apart(text, found), open_block)
    }

    fn allows(&self, value: &[u8]) -> bool {
        self.allowed.matches(value) || self.allowed.matches(View::of_bytes(value).text())
    }
}

/// Moves `later`, found after `earlier` were replaced, to their places in the original text.
fn moved_back(mut later: Vec<Finding>, earlier: &[Finding]) -> Vec<Finding> {
    let mut earlier = earlier.iter().peekable();
    let (mut removed, mut added) = (0, 0);
    for Finding { span, .. } in &mut later {
        while let Some(passed) =
            earlier.next_if(|next| next.span.start + added < span.start + removed)
        {
            removed += passed.span.len();
            added += marker::size(passed.kind);
        }
        *span = span.start + removed - added..span.end + removed - added;
    }
    later
}
