//! Splits text into words, and words into the terms that the index holds.

use std::ops::Range;

use frostem::{Algorithm, Stemmer};

/// A longer run of letters is data, not a word.
const MAX_WORD_BYTES: usize = 200;

/// Where each word of `text` lies. A word is a run of letters, digits and underscores, or one
/// character of a script that is written without spaces.
pub(crate) fn words(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut start = at;
        while let Some(&byte) = bytes.get(at) {
            if IN_ASCII_WORD[usize::from(byte)] {
                at += 1;
                continue;
            }
            if byte.is_ascii() {
                if start < at {
                    break;
                }
                at += 1;
                start = at;
                continue;
            }
            let other = text[at..].chars().next()?;
            if stands_alone(other) && start == at {
                at += other.len_utf8();
                break;
            }
            if !stands_alone(other) && (other.is_alphanumeric() || is_accent(other)) {
                at += other.len_utf8();
            } else if start < at {
                break;
            } else {
                at += other.len_utf8();
                start = at;
            }
        }
        (start < at).then_some(start..at)
    })
}

static IN_ASCII_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
pub(crate) fn stands_alone(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{323af}')
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{0300}'..='\u{036f}')
}

/// The terms of one word: first the word as a whole, then its parts if it has several.
///
/// `getUserName` and `get_user_name` both give `getusernam`, `get`, `user` and `name`.
pub(crate) fn terms(word: &str) -> Vec<String> {
    if word.len() > MAX_WORD_BYTES {
        return Vec::new();
    }
    if word.starts_with(stands_alone) {
        return vec![word.to_owned()];
    }
    let ascii = without_accents(word);
    let parts: Vec<_> =
        ascii.split(|c: char| !c.is_ascii_alphanumeric()).flat_map(camel_parts).collect();
    match parts[..] {
        [] => Vec::new(),
        [only] => vec![stem(only)],
        _ => [parts.concat().as_str()].into_iter().chain(parts.iter().copied()).map(stem).collect(),
    }
}

/// Also spells other alphabets in Latin letters, in the text and in the query alike.
fn without_accents(word: &str) -> String {
    let mut ascii = String::with_capacity(word.len());
    for c in word.chars() {
        match deunicode::deunicode_char(c) {
            Some(spelling) => {
                ascii.extend(spelling.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_'))
            }
            None => ascii.extend(c.escape_unicode().filter(char::is_ascii_hexdigit)),
        }
    }
    ascii
}

/// `parseHTTPResponse` is `parse`, `HTTP` and `Response`; `URLs` is one part.
fn camel_parts(word: &str) -> impl Iterator<Item = &str> {
    let bytes = word.as_bytes();
    let opens_part = move |&at: &usize| {
        let lower_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        let plural = bytes.get(at + 1) == Some(&b's') && !lower_at(at + 2);
        at == bytes.len()
            || (bytes[at].is_ascii_uppercase()
                && (lower_at(at - 1) || (lower_at(at + 1) && !plural)))
    };
    let mut start = 0;
    (1..=bytes.len())
        .filter(opens_part)
        .map(move |end| &word[std::mem::replace(&mut start, end)..end])
}

fn stem(part: &str) -> String {
    let lower = part.to_ascii_lowercase();
    if lower.bytes().any(|byte| byte.is_ascii_digit()) {
        return lower;
    }
    Stemmer::new(Algorithm::English).stem(super::irregular::base_form(&lower)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_terms(text: &str) -> String {
        let each = words(text).map(|word| terms(&text[word]).join("+"));
        each.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn spellings_of_one_word_share_a_term() {
        for (a, b) in [
            ("Café", "cafe\u{301}"),
            ("retries", "retrying"),
            ("wrote", "writes"),
            ("Straße", "strasse"),
            ("ЖУК", "жук"),
        ] {
            assert_eq!(terms(a)[0], terms(b)[0], "{a}");
        }
        assert_eq!(terms("getUserName"), terms("GET_USER_NAME"));
    }

    #[test]
    fn names_paths_and_unspaced_scripts_are_split() {
        assert_eq!(all_terms("parseHTTPBody(URLs)"), "parsehttpbodi+pars+http+bodi url");
        assert_eq!(all_terms("src/auth_v2.rs:14 __init__"), "src authv2+auth+v2 rs 14 init");
        assert_eq!(all_terms("修复login错误 — ok"), "修 复 login 错 误 ok");
    }
}
