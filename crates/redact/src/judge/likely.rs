//! Tells a password from the name of something, where no name says that it is a password.

use bstr::ByteSlice;

use super::chosen::{is_chosen, is_jumbled_password};
use super::inert::is_uuid;
use super::lexicon::{has_jargon, is_email};
use super::random::is_scrambled;
use crate::text::{Text, count, is_mixed_case, is_name, is_symbol, words};

/// Whether `value` is more likely a password than a name, where either may stand.
///
/// It needs a number, a digit among its letters or a symbol. Programmers number their names too,
/// so it must also be free of their words, unless it has a symbol that no name has.
pub(super) fn is_likely(value: &[u8]) -> bool {
    if !(6..=64).contains(&value.len())
        || value[0] == b'-'
        || !is_chosen(value)
        || is_formatted(value)
    {
        return false;
    }
    let is_usual =
        |&byte: &u8| is_name(byte) || is_symbol(byte) || b"+?~".contains(&byte) || !byte.is_ascii();
    if !value.iter().all(is_usual) {
        return is_jumbled_password(value) && value.find_byteset("/\\|:").is_none();
    }
    let digits = count(value, u8::is_ascii_digit);
    let is_inner_digit =
        |triple: &[u8; 3]| matches!(triple, [b'A'..=b'z', b'0'..=b'9', b'a'..=b'z']);
    let has_symbol = value.iter().any(|&byte| is_symbol(byte));
    let is_varied = digits >= 2
        || (value.len() >= 8 && value.array_windows().any(is_inner_digit))
        || (has_symbol && (digits > 0 || is_mixed_case(value)));
    // Names have `@` and `#` too, though seldom between a capital and a number.
    let has_own_symbol = value.find_byteset("!$%^&*").is_some()
        || (is_mixed_case(value)
            && value.array_windows().any(|pair| matches!(pair, [b'@', b'0'..=b'9'])));
    let is_named = || has_jargon(value) && !is_scrambled(value);
    (is_varied && (has_own_symbol || !is_named()))
        || (value.len() >= 12 && is_jumbled_password(value))
}

/// An address, a hash, an error's code, a version, a format, or a number with its unit.
fn is_formatted(value: &[u8]) -> bool {
    let is_code =
        value.len() < 12 && value.iter().all(|&byte| is_name(byte) && !byte.is_ascii_lowercase());
    let is_version =
        value.array_windows().any(|triple| matches!(triple, [b'0'..=b'9', b'.', b'0'..=b'9']));
    let unit = value.run(0, 4, |byte| byte.is_ascii_digit());
    let has_unit =
        unit > 0 && value[unit..].iter().all(|byte| byte.is_ascii_lowercase() || !byte.is_ascii());
    is_code
        || count(value, |&byte| byte == b'%') >= 3
        || is_version
        || has_unit
        || is_email(value)
        || is_uuid(value)
        || value.iter().all(u8::is_ascii_hexdigit)
}

/// Made to meet a password policy, with both cases, a digit and a symbol, and unlike any name.
pub(super) fn is_strong(value: &[u8]) -> bool {
    let Some(symbol) = value.iter().position(|&byte| is_symbol(byte)) else { return false };
    (8..=40).contains(&value.len())
        && value[0].is_ascii_alphanumeric()
        && value.iter().all(|&byte| is_name(byte) || is_symbol(byte))
        && is_mixed_case(value)
        && value.iter().any(u8::is_ascii_digit)
        && is_likely(value)
        && !is_reference(value, symbol)
}

/// `Object@1b6d3586`, `Lodash@4`, `Widget#render2`, `Turn#12` and `Sheet1!B12` refer to something.
fn is_reference(value: &[u8], symbol: usize) -> bool {
    let rest = &value[symbol + 1..];
    let is_number = !rest.is_empty() && rest.iter().all(u8::is_ascii_digit);
    match value[symbol] {
        b'@' | b'#' if rest.len() >= 6 && rest.iter().all(u8::is_ascii_hexdigit) => true,
        _ if is_scrambled(value) || words(value).all(|word| word.len() < 3) => value.len() < 10,
        b'@' if is_number => !(2..=4).contains(&rest.len()) || has_jargon(value),
        b'#' if is_number => {
            rest.len() != 4 && words(value).filter(|word| word.len() > 2).count() < 2
        }
        b'@' | b'#' => rest.at(0).is_ascii_lowercase() || rest.contains(&b'.'),
        _ => value.has(0, "sheet"),
    }
}
