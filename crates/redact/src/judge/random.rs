//! Tells generated strings from words, by how many neighbouring characters no word would pair.

use crate::text::{Text, count, words};

/// For each letter from `a` to `z`, the letters that commonly follow it in English and in code.
const FOLLOWERS: &str = "bcdfgiklmnprstuvwxy aeijlorsuy acehiklorstu abdeilorsu \
    acdefglmnpqrstvwxy aefilortu aehilnorsu aeiortu abcdefglmnoprstvxz aesou eis adefilostuy \
    abeimopsuy acdefgiklnopstuvy abcdfgiklmnoprstuvw aehiloprstuy u acdegiklmnorstuvy \
    acehiklopstuwy acdehiloprstuy abcdefgilmnprst aeio aehior ceipt pst e";

/// A pair that is counted, and one that is counted and odd.
const USUAL: u16 = 1;
const ODD: u16 = 1 << 8 | USUAL;

/// Small letters are 0 to 25, capitals 32 to 57, digits 62, and everything else is 63.
static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([63; 256], 0);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' => byte - b'a',
            b'A'..=b'Z' => byte - b'A' + 32,
            b'0'..=b'9' => 62,
            _ => 63,
        };
        byte += 1;
    }
    classes
};

/// How each pair of classes counts.
static PAIRS: [[u16; 64]; 64] = {
    let (mut common, mut letter, mut at) = ([0u32; 32], 0, 0);
    while at < FOLLOWERS.len() {
        match FOLLOWERS.as_bytes()[at] {
            b' ' => letter += 1,
            follower => common[letter] |= 1 << (follower - b'a'),
        }
        at += 1;
    }
    let (mut pairs, mut cell) = ([[0; 64]; 64], 0);
    while cell < 64 * 64 {
        let (first, second) = (cell / 64, cell % 64);
        pairs[first][second] = match (first, second) {
            (63, _) | (_, 63) | (62, 62) => 0,
            (62, _) | (_, 62) | (0..32, 32..) => ODD,
            _ if common[first % 32] & 1 << (second % 32) == 0 => ODD,
            _ => USUAL,
        };
        cell += 1;
    }
    pairs
};

/// The percentage of odd pairs: under 20 in identifiers, about 70 in generated strings.
pub(super) fn oddness(text: &[u8]) -> usize {
    let text = text.ahead(0, 128);
    let (mut counts, mut previous, mut recent) = (0, 63, 0u8);
    for &byte in text {
        let class = CLASSES[usize::from(byte)] & 63;
        counts += PAIRS[usize::from(previous)][usize::from(class)];
        // The capital that starts a word in `camelCase` is not counted after all.
        recent = recent << 2 | u8::from(class < 26) | u8::from((32..58).contains(&class)) << 1;
        counts -= ODD * u16::from(recent == 0b01_10_01_01);
        previous = class;
    }
    let [all, odd] = counts.to_le_bytes().map(usize::from);
    (odd * 100).checked_div(all).unwrap_or(100)
}

/// Whether `text` looks generated.
pub(crate) fn is_random(text: &[u8]) -> bool {
    is_hex(text) || oddness(text) >= if text.len() < 20 { 40 } else { 34 }
}

/// Whether `text`, however short and whatever its punctuation, is too jumbled to be code.
pub(super) fn is_scrambled(text: &[u8]) -> bool {
    let is_word = |word: &&[u8]| word.len() >= 3 && oddness(word) <= 25;
    let in_words = || words(text).filter(is_word).map(<[u8]>::len).sum::<usize>();
    text.len() >= 8
        && text.iter().all(u8::is_ascii_graphic)
        && count(text, u8::is_ascii_uppercase) >= 2
        && count(text, u8::is_ascii_lowercase) >= 1
        && in_words() * 2 < count(text, u8::is_ascii_alphanumeric)
        && is_random(text)
}

/// Whether `text` is letters that no language would string together.
pub(super) fn is_unpronounceable(text: &[u8]) -> bool {
    text.len() >= 16 && text.iter().all(u8::is_ascii_alphabetic) && oddness(text) >= 40
}

/// Whether `text` is plainly made of words.
pub(crate) fn is_wordy(text: &[u8]) -> bool {
    let in_words = || words(text).filter(|word| word.len() >= 3).map(<[u8]>::len).sum::<usize>();
    match oddness(text) {
        _ if is_hex(text) => false,
        0..20 => true,
        20..34 => {
            in_words() * 10 >= count(text, u8::is_ascii_alphanumeric) * 8 && words(text).count() > 2
        }
        _ => false,
    }
}

/// The letters of hex pair up as well as those of any word.
fn is_hex(text: &[u8]) -> bool {
    text.len() >= 8 && text.iter().all(u8::is_ascii_hexdigit) && text.iter().any(u8::is_ascii_digit)
}
