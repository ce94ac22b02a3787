//! What people and agents write: sentences, their words, and paths.

mod pasted;
pub(crate) mod path;
mod prose;
mod words;

pub(crate) use self::prose::{MAX_SENTENCE, Sentence, sentences};
pub(crate) use self::words::{Topics, Words};
pub(crate) use eddy_recall::quote::one_line;
pub(crate) use eddy_recall::work::shell::is_one_of;

/// [`one_line`], in at most `bytes` bytes. An ellipsis marks a cut.
pub(crate) fn clip(text: &str, bytes: usize) -> String {
    let mut line = one_line(text);
    if line.len() > bytes {
        line.truncate(line.floor_char_boundary(bytes.saturating_sub('…'.len_utf8())));
        line.push('…');
    }
    line
}
