//! The kinds of secret that the built-in rules name.

use std::collections::BTreeSet;

/// The kinds of the rules that go by a secret's place. All others are in the table of providers.
const BY_PLACE: [&str; 7] =
    ["aws-secret-key", "cookie", "key", "password", "private-key", "secret", "token"];

/// Every kind that a built-in rule can report, in alphabetical order. Later versions add more.
///
/// ```
/// assert!(eddy_redact::kinds().any(|kind| kind == "github-token"));
/// ```
pub fn kinds() -> impl Iterator<Item = &'static str> {
    let shapes = include_str!("rules/providers.txt").lines().filter(|line| !line.starts_with('#'));
    let by_shape = shapes.filter_map(|line| line.split_ascii_whitespace().nth(1));
    by_shape.chain(BY_PLACE).collect::<BTreeSet<_>>().into_iter()
}

/// A name is none of the [`kinds`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no kind of secret")]
pub struct UnknownKind(String);

/// The kind with this name.
pub(crate) fn named(name: &str) -> Result<&'static str, UnknownKind> {
    kinds().find(|kind| *kind == name).ok_or_else(|| UnknownKind(name.to_owned()))
}
