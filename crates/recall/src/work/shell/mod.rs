//! Reads recorded command lines and their output. Nothing here runs anything.

pub mod line;
pub mod output;
pub mod path;
pub mod program;

/// Whether `word` is one of `phrases`, which `|` parts. A phrase that ends in `*` is a prefix.
pub fn is_one_of(word: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| match phrase.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word == phrase,
    })
}
