//! What people and agents write: sentences, their words, and paths.

mod pasted;
pub(crate) mod path;
mod prose;
mod words;

pub(crate) use self::prose::{MAX_SENTENCE, Sentence, sentences};
pub(crate) use self::words::{Topics, Words};
pub(crate) use eddy_quote::one_line;

/// Whether `word` is in the `|`-separated `phrases`. A phrase that ends in `*` is a prefix.
pub(crate) fn is_one_of(word: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| match phrase.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word == phrase,
    })
}

/// The line of a failed program's output that best says why, in at most 200 characters.
pub(crate) fn error_line(output: &str) -> String {
    eddy_quote::line(&eddy_shell::error_line(&eddy_quote::plain(output)), 200)
}

/// The [`error_line`] of a program that eddy started. It is redacted before it is cut.
pub(crate) fn complaint(said: &str) -> String {
    error_line(&eddy_redact::Redactor::new().redact(said))
}

/// [`one_line`], in at most `bytes` bytes. An ellipsis marks a cut.
pub(crate) fn clip(text: &str, bytes: usize) -> String {
    let mut line = one_line(text);
    if line.len() > bytes {
        line.truncate(line.floor_char_boundary(bytes.saturating_sub('…'.len_utf8())));
        line.push('…');
    }
    line
}
