//! Tells a key that a program generated from a number, an identifier or a public value.

use super::inert;
use super::random::{is_random, is_unpronounceable, is_wordy};
use crate::text::{Text, count, is_alnum, is_mixed_case, is_name, words};

/// Whether `value` is a generated string of at least `least` bytes.
pub(super) fn is_generated(value: &[u8], least: usize) -> bool {
    let is_number = value.len() < 20 && !value.iter().any(u8::is_ascii_alphabetic);
    let mut runs = value.split(|&byte| !is_alnum(byte));
    // A number in code, or the address of a contract.
    let is_constant = (value.len() < 32 || value.len() == 42)
        && value.has(0, "0x")
        && value.ahead(2, 4).iter().all(u8::is_ascii_hexdigit);
    value.len() >= least
        && (value.iter().all(u8::is_ascii_graphic) || is_salt(value))
        && !is_number
        && !is_constant
        && (is_random(value)
            || has_strewn_digits(value)
            || runs.clone().any(|run| run.len() >= 20 && is_random(run)))
        && (runs.any(|run| run.len() >= 8) || is_mixed_case(value))
        && (value.len() >= 20
            || value.iter().any(u8::is_ascii_digit)
            || !is_identifier(value)
            || is_unpronounceable(value))
}

/// Generated beyond doubt, and neither public nor labelled as `linux-node-…` is.
pub(super) fn is_long_key(value: &[u8]) -> bool {
    let head = &value[..value.run(0, 20, |byte| byte.is_ascii_alphabetic())];
    let is_labelled = head.len() >= 4
        && b"-/:._".contains(&value.at(head.len()))
        && (head[1..].iter().all(u8::is_ascii_lowercase) || (head.len() >= 7 && !is_random(head)));
    is_generated(value, 20) && is_random(value) && !is_labelled && !inert::is_public(value)
}

/// WordPress draws its salts from all of ASCII, the space included.
pub(super) fn is_salt(value: &[u8]) -> bool {
    let is_dense = value.len() >= 48 && count(value, |&byte| byte == b' ') <= 4;
    is_dense
        && count(value, u8::is_ascii_punctuation) >= 4
        && is_mixed_case(value)
        && is_random(value)
}

/// Now and then chance spells something close to words, but with digits strewn between them.
fn has_strewn_digits(value: &[u8]) -> bool {
    let numbers = value.split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty());
    value.iter().all(|&byte| is_alnum(byte)) && numbers.count() >= 2 && !is_wordy(value)
}

/// Short names in code are often abbreviations, which pair letters as oddly as chance does.
fn is_identifier(value: &[u8]) -> bool {
    value.iter().all(|&byte| is_name(byte)) && words(value).count() * 3 <= value.len()
}
