//! What people and agents write: sentences, what their wording signals, and what they are about.

mod lexicon;
mod pasted;
mod prose;
mod script;
mod sentence;
mod terms;

use eddy_quote::one_line;

pub(crate) use self::lexicon::{Cue, Cues, Language};
pub(crate) use self::prose::{MAX_SENTENCE, sentences, sentences_around};
pub(crate) use self::sentence::{Clause, Sentence};
pub(crate) use self::terms::Terms;

/// [`one_line`], in at most `bytes` bytes. An ellipsis marks a cut.
pub(crate) fn clip(text: &str, bytes: usize) -> String {
    let mut line = one_line(text);
    if line.len() > bytes {
        line.truncate(line.floor_char_boundary(bytes.saturating_sub('…'.len_utf8())));
        line.push('…');
    }
    line
}

/// The line that best says why a program that eddy started failed. It is redacted before it is cut.
pub(crate) fn complaint(said: &str) -> String {
    let redactor = eddy_redact::Redactor::new();
    clip(&eddy_shell::error_line(&redactor.redact(&eddy_quote::plain(said))), 200)
}
