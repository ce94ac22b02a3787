//! Splits text into the terms of the list's search. `scripts/words.js` must give the same terms.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The words of a text: runs of letters and digits, but single characters of the scripts that put
/// no spaces between words.
pub(super) fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut chars = text.chars();
        let rest = if is_unspaced(chars.next()?) {
            chars.as_str().trim_start_matches(is_combining_mark)
        } else {
            chars.as_str().trim_start_matches(|c| is_word_part(c) && !is_unspaced(c))
        };
        let word = &text[..text.len() - rest.len()];
        text = rest;
        Some(word)
    })
}

/// Puts a word into `term` in lower case and without accents.
pub(super) fn fold(word: &str, term: &mut String) {
    term.clear();
    if word.is_ascii() {
        term.push_str(word);
        term.make_ascii_lowercase();
    } else {
        let is_accent = |c| matches!(c, '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}');
        let bare: String = word.nfkd().filter(|&c| is_word_part(c) && !is_accent(c)).collect();
        term.push_str(&bare.to_lowercase());
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

/// Thai, Lao, Burmese, Khmer, Japanese, Chinese, and Korean, whose endings join their words.
fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{3040}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}')
}
