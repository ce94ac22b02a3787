//! Tells generated strings from words, by how many neighbouring characters no word would pair.

use crate::text::{Text, count, is_alnum, words};

/// For each letter from `a` to `z`, the letters that commonly follow it in English and in code.
const FOLLOWERS: &str = "bcdfgiklmnprstuvwxy aeijlorsuy acehiklorstu abdeilorsu \
    acdefglmnpqrstvwxy aefilortu aehilnorsu aeiortu abcdefglmnoprstvxz aesou eis adefilostuy \
    abeimopsuy acdefgiklnopstuvy abcdfgiklmnoprstuvw aehiloprstuy u acdegiklmnorstuvy \
    acehiklopstuwy acdehiloprstuy abcdefgilmnprst aeio aehior ceipt pst e";

const COMMON: [u32; 26] = {
    let (mut masks, mut letter, mut at) = ([0; 26], 0, 0);
    while at < FOLLOWERS.len() {
        match FOLLOWERS.as_bytes()[at] {
            b' ' => letter += 1,
            follower => masks[letter] |= 1 << (follower - b'a'),
        }
        at += 1;
    }
    masks
};

/// The percentage of odd pairs: under 20 in identifiers, about 70 in generated strings.
pub(super) fn oddness(text: &[u8]) -> usize {
    let text = text.ahead(0, 128);
    let (mut odd, mut all) = (0, 0);
    for (at, pair) in text.windows(2).enumerate() {
        let is_odd = match (pair[0], pair[1]) {
            (b'0'..=b'9', b'0'..=b'9') => continue,
            (first, second) if !is_alnum(first) || !is_alnum(second) => continue,
            (b'0'..=b'9', _) | (_, b'0'..=b'9') => true,
            (b'a'..=b'z', b'A'..=b'Z')
                if text.run(at + 2, 2, |byte| byte.is_ascii_lowercase()) == at + 4 =>
            {
                continue;
            }
            (b'a'..=b'z', b'A'..=b'Z') => true,
            (first, second) => {
                COMMON[usize::from((first | 0x20) - b'a')] & 1 << ((second | 0x20) - b'a') == 0
            }
        };
        odd += usize::from(is_odd);
        all += 1;
    }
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
