//! Secrets of several parts: random groups, and phrases of plain words.

use super::chosen::is_participle;
use super::lexicon::{SENTENCE_WORDS, TERMS, TOPICS, has_jargon};
use super::random::oddness;
use crate::text::{Text, WordSet, is_alnum};

/// Words that follow a variable on a command line, as in `PGPASSWORD=otter psql shop`.
static COMMANDS: WordSet =
    WordSet::new("psql make cargo yarn pnpm pytest bash sudo test start serve migrate exec");

/// Whether `value` is three or more random groups of one size, as in `qhzt wkvn bxre jdlu`.
pub(crate) fn is_grouped(value: &[u8]) -> bool {
    let size = value.run(0, 9, is_alnum);
    let (first, rest) = value.split_at(size);
    let joint = value.at(size);
    let is_group = |group: &[u8]| group.len() == size && group.iter().all(|&byte| is_alnum(byte));
    // An id such as `GHSA-2xvq-9c7m-p4hw` opens with its kind.
    let is_labelled =
        || first.iter().all(u8::is_ascii_uppercase) && !rest.iter().any(u8::is_ascii_uppercase);
    (4..=8).contains(&size)
        && matches!(joint, b' ' | b'-')
        && value.len() >= 3 * size + 2
        && value.split(|&byte| byte == joint).all(is_group)
        && !SENTENCE_WORDS.has(first)
        && !is_labelled()
        && oddness(value) >= if value.len() < 4 * size { 50 } else { 25 }
}

/// Whether `value` is plain words that make no sentence and no name, as `correct-horse-battery` is.
///
/// It takes three words, with hyphens or spaces between them. The last may be a number.
pub(super) fn is_passphrase(value: &[u8]) -> bool {
    let joint = if value.contains(&b' ') { b' ' } else { b'-' };
    let parts = || value.split(move |&byte| byte == joint);
    let is_plain = |word: &[u8]| {
        word.len() >= 4
            && word.iter().all(u8::is_ascii_alphabetic)
            && !is_participle(word)
            && !word.ends_with(b"ly")
            && ![&SENTENCE_WORDS, &TOPICS, &COMMANDS].iter().any(|set| set.has(word))
    };
    let is_last =
        |word: &[u8]| is_plain(word) || (!word.is_empty() && word.iter().all(u8::is_ascii_digit));
    parts().count() >= 3
        && parts().next_back().is_some_and(is_last)
        && parts().rev().skip(1).all(is_plain)
        && !has_jargon(value)
        && parts().skip(1).all(|word| !TERMS.has(word))
}
