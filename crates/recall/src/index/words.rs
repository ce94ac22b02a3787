//! Splits text into words, and words into the terms that the index holds.

use std::borrow::Cow;
use std::ops::Range;

use frostem::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};
use wide::u8x16;

use super::irregular::base_form;

/// A longer run of letters is data, not a word.
const MAX_WORD_BYTES: usize = 200;

/// Persian writes it between the parts of a word, where others leave a space or nothing.
const NON_JOINER: char = '\u{200c}';

/// What follows the letter in names such as `C++` and `F#`.
const SIGNS: [&str; 2] = ["++", "#"];

/// Where each word of `text` lies. A word is a run of letters, digits and underscores, one
/// character of a script that is written without spaces, or one letter with its sign.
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
                    if start + 1 == at {
                        at += sign_length(&bytes[start..]);
                    }
                    break;
                }
                at += 1;
                start = at;
                continue;
            }
            let other = text[at..].chars().next()?;
            if stands_alone(other) && start == at {
                at += other.len_utf8();
                at = text.len() - text[at..].trim_start_matches(completes_syllable).len();
                break;
            }
            let continues = start < at && is_inside_word(other);
            if !stands_alone(other) && (other.is_alphanumeric() || continues) {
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

/// Visits what [`words`] yields, several times as fast. Plain ASCII is split 64 bytes at a time.
#[inline]
pub(crate) fn each_word(text: &str, mut visit: impl FnMut(Range<usize>)) {
    let mut at = 0;
    while at < text.len() {
        let (in_word, is_plain) = classify(&text.as_bytes()[at..]);
        // A word after the last gap may go on in the next block, or with another script or a sign.
        let Some(last_gap) = (!in_word & is_plain).checked_ilog2() else {
            let Some(word) = words(&text[at..]).next() else { return };
            visit(at + word.start..at + word.end);
            at += word.end;
            continue;
        };
        let in_word = in_word & !(u64::MAX << last_gap);
        let (mut starts, mut ends) = (in_word & !(in_word << 1), !in_word & in_word << 1);
        while starts != 0 {
            visit(at + starts.trailing_zeros() as usize..at + ends.trailing_zeros() as usize);
            starts &= starts - 1;
            ends &= ends - 1;
        }
        at += last_gap as usize + 1;
    }
}

/// For the first 64 bytes, a bit for each that is part of an ASCII word, and a bit for each that
/// comes before any other script and any sign after a word.
#[inline]
fn classify(text: &[u8]) -> (u64, u64) {
    let block = text.first_chunk::<64>().copied().unwrap_or_else(|| {
        let mut padded = [b' '; 64];
        padded[..text.len()].copy_from_slice(text);
        padded
    });
    let (mut in_word, mut signs, mut others) = (0, 0, 0);
    for (shift, bytes) in (0..).step_by(16).zip(block.as_chunks::<16>().0) {
        let (bytes, all) = (u8x16::from_array(*bytes), u8x16::splat);
        let bits = |found: u8x16| u64::from(found.to_bitmask()) << shift;
        let letters = ((bytes | all(0x20)) - all(b'a')).simd_le(all(25));
        let digits = (bytes - all(b'0')).simd_le(all(9));
        in_word |= bits(letters | digits | bytes.simd_eq(all(b'_')));
        signs |= bits(bytes.simd_eq(all(b'+')) | bytes.simd_eq(all(b'#')));
        others |= bits(bytes.simd_gt(all(0x7f)));
    }
    let special = others | signs & in_word << 1;
    (in_word, !special & special.wrapping_sub(1))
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
        | '\u{1100}'..='\u{115f}' | '\u{3005}'..='\u{3007}'
        | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{323af}')
}

/// Voicing marks of kana, and the vowels and finals of Hangul, when they are written apart. macOS
/// does that in the names of files.
fn completes_syllable(c: char) -> bool {
    matches!(c, '\u{3099}' | '\u{309a}' | '\u{ff9e}' | '\u{ff9f}' | '\u{1160}'..='\u{11ff}')
}

fn is_inside_word(c: char) -> bool {
    is_combining_mark(c) || is_decoration(c) || c == NON_JOINER
}

/// The soft hyphen, Arabic's tatweel, the joiner and variation selectors change only a word's look.
fn is_decoration(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{640}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}')
}

/// The length of the sign after the first byte, if that is a letter and no name goes on, as in
/// the link `a#top`.
fn sign_length(bytes: &[u8]) -> usize {
    let fits = |sign: &&str| {
        bytes[0].is_ascii_alphabetic()
            && bytes[1..].starts_with(sign.as_bytes())
            && !bytes.get(1 + sign.len()).is_some_and(u8::is_ascii_alphabetic)
    };
    SIGNS.into_iter().find(fits).map_or(0, str::len)
}

/// The terms of one word: first the word as a whole, then its parts if it has several.
///
/// `getUserName` and `get_user_name` both give `getusernam`, `get`, `user` and `name`.
pub(crate) fn terms(word: &str) -> Vec<String> {
    let mut terms = Vec::new();
    each_form(word, |form| terms.push(form.term().into_owned()));
    terms
}

/// A word or one of its parts, on its way to being a term.
#[derive(Clone, Copy)]
pub(super) enum WordForm<'a> {
    /// It is a term as it is.
    Term(&'a str),
    /// Lower-case ASCII letters, which are still to be stemmed.
    Letters(&'a str),
}

impl<'a> WordForm<'a> {
    fn of(lower: &'a str) -> Self {
        match lower.bytes().any(|byte| byte.is_ascii_digit()) {
            true => Self::Term(lower),
            false => Self::Letters(lower),
        }
    }

    pub fn term(self) -> Cow<'a, str> {
        match self {
            Self::Term(term) => term.into(),
            Self::Letters(word) => Stemmer::new(Algorithm::English).stem(base_form(word)),
        }
    }
}

/// Visits the form of each of a word's [`terms`], so that a caller can keep the stems that it knows.
pub(super) fn each_form(word: &str, mut visit: impl FnMut(WordForm<'_>)) {
    if word.len() > MAX_WORD_BYTES {
        return;
    }
    if word.starts_with(stands_alone) {
        return visit(WordForm::Term(&String::from_iter(word.nfkc())));
    }
    if word.get(1..).is_some_and(|rest| SIGNS.contains(&rest)) {
        return visit(WordForm::Term(&word.to_ascii_lowercase()));
    }
    let ascii = if word.is_ascii() { word } else { &in_ascii(word) };
    let (mut whole, mut seams) = (String::with_capacity(ascii.len()), Vec::new());
    for part in ascii.split(|c: char| !c.is_ascii_alphanumeric()).flat_map(camel_parts) {
        if !whole.is_empty() {
            seams.push(whole.len());
        }
        whole.push_str(part);
    }
    whole.make_ascii_lowercase();
    if !whole.is_empty() {
        visit(WordForm::of(&whole));
    }
    if !seams.is_empty() {
        let mut start = 0;
        for end in seams.into_iter().chain([whole.len()]) {
            visit(WordForm::of(&whole[start..end]));
            start = end;
        }
    }
}

/// Drops accents and vowel points, and spells other alphabets in Latin letters, in the text and in
/// the query alike. An underscore stands where a word has a seam.
fn in_ascii(word: &str) -> String {
    let mut ascii = String::with_capacity(word.len());
    let mut after_lowercase = false;
    for c in word.nfkd().filter(|&c| canonical_combining_class(c) == 0 && !is_decoration(c)) {
        if c == NON_JOINER || (after_lowercase && c.is_uppercase()) {
            ascii.push('_');
        }
        after_lowercase = c.is_lowercase();
        if c.is_ascii() {
            ascii.push(c);
            continue;
        }
        for lower in c.to_lowercase().filter(|&c| c != NON_JOINER) {
            match deunicode::deunicode_char(lower) {
                Some(spelling) => {
                    let letters = spelling.chars().filter(char::is_ascii_alphanumeric);
                    ascii.extend(letters.map(|letter| letter.to_ascii_lowercase()));
                }
                None => ascii.extend(lower.escape_unicode().filter(char::is_ascii_hexdigit)),
            }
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn all_terms(text: &str) -> String {
        let each = words(text).map(|word| terms(&text[word]).join("+"));
        each.collect::<Vec<_>>().join(" ")
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn both_ways_of_splitting_agree(
            text in "([ -~]{0,40}|[a-z_]{60,70}|[cC](#|\\+\\+?)|[é修—\u{301}\u{200c}\n]){0,12}"
        ) {
            let mut visited = Vec::new();
            each_word(&text, |word| visited.push(word));
            prop_assert_eq!(visited, Vec::from_iter(words(&text)));
        }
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
    fn marks_and_widths_are_folded_in_every_script() {
        for (a, b) in [
            ("ﾃﾞｰﾀﾍﾞｰｽ", "データベース"),
            ("テ\u{3099}ータ", "データ"),
            ("\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}", "한글"),
            ("ＲｅｔｒｙＣｏｕｎｔ２", "retry_count2"),
            ("كَتَبَ", "كتـــب"),
            ("أحمد", "احمد"),
            ("שָׁלוֹם", "שלום"),
            ("Ёлка", "елка"),
            ("ΆΛΦΑΣ", "αλφας"),
            ("ज़िन्दगी", "जिन्दगी"),
            ("Việt", "vie\u{323}\u{302}t"),
            ("data\u{ad}base", "database"),
            ("ﬁle", "file"),
            ("ИмяФайла", "имя_файла"),
        ] {
            assert_eq!(all_terms(a), all_terms(b), "{a}");
        }
        assert_ne!(all_terms("バス"), all_terms("パス"));
        let [joined, first, second] = ["میخواهم", "می", "خواهم"].map(all_terms);
        assert_eq!(all_terms("می\u{200c}خواهم"), format!("{joined}+{first}+{second}"));
    }

    #[test]
    fn one_letter_keeps_its_sign() {
        assert_eq!(all_terms("C++17, C# or C? F#"), "c++ 17 c# or c f#");
        assert_eq!(all_terms("count++ a#top 1#"), "count a top 1");
    }

    #[test]
    fn names_paths_and_unspaced_scripts_are_split() {
        assert_eq!(all_terms("parseHTTPBody(URLs)"), "parsehttpbodi+pars+http+bodi url");
        assert_eq!(all_terms("src/auth_v2.rs:14 __init__"), "src authv2+auth+v2 rs 14 init");
        assert_eq!(all_terms("修复login错误 — ok"), "修 复 login 错 误 ok");
    }
}
