//! Values that are a piece of a program.

use bstr::ByteSlice;

use super::random::is_random;
use crate::text::{Text, count, ends_in_number, is_alnum, is_mixed_case, is_name, is_word};

/// Whether the unquoted `value` is an expression: a call, a field, an index, a path or a type.
pub(super) fn is_code(value: &[u8]) -> bool {
    let start = value.run(0, 3, |byte| b"&*!@$-+~:_".contains(&byte));
    let end = value.run(start, usize::MAX, |byte| is_word(byte) || byte == b'$');
    let (head, rest) = (&value[start..end], &value[end..]);
    if head.is_empty() {
        return matches!(value.at(start), b'(' | b'[' | b'{' | b'|' | b'<' | b'/' | b'\\' | b'.')
            && !is_noise(value);
    }
    let is_constant =
        || head.contains(&b'_') && !is_mixed_case(head) && head[0].is_ascii_uppercase();
    let continues = match rest {
        // Bundlers rename with a `$`: `_config$auth` and `utils$1`.
        [] if value[0] == b'_' && head.contains(&b'$') => true,
        [] if matches!(head, [b'a'..=b'z', .., b'$', b'0'..=b'2']) => is_mixed_case(head),
        [] => is_constant() && head.split_str("_").count() > 2,
        [b'(' | b')' | b'[' | b'<' | b'{', ..] | [b':', b':', ..] | [b'-' | b'=', b'>', ..] => true,
        [b'!', b'(' | b'[' | b'{' | b'.', ..] | [b'?', b'.', ..] | [b'?'] => true,
        [b'.', field @ ..] => {
            is_word(field.at(0)) && !ends_in_number(field.ahead(0, 2)) && !is_numbered_title(value)
        }
        _ => false,
    };
    continues && !head[0].is_ascii_digit() && !is_noise(value)
}

/// `Summer.Rain24`, which no constant looks like.
fn is_numbered_title(value: &[u8]) -> bool {
    ends_in_number(value)
        && value.split_str(".").all(|part| part.at(0).is_ascii_uppercase() && is_mixed_case(part))
}

/// Stricter than [`is_random`], for values that have the punctuation of code.
fn is_noise(value: &[u8]) -> bool {
    let has_long_run = || {
        value
            .split(|&byte| !is_alnum(byte))
            .any(|run| run.len() >= 12 && is_random(run) && !run.has(0, "0x"))
    };
    let is_rich = value.len() >= 12 && count(value, |byte| b"!#$%^@".contains(byte)) >= 1;
    is_random(value) && value.iter().any(u8::is_ascii_digit) && (is_rich || has_long_run())
}

/// Whether all of `value` is one call with plain arguments.
pub(super) fn is_call(value: &[u8]) -> bool {
    let is_plain = value.iter().all(|&byte| is_name(byte) || b"(),:&".contains(&byte));
    is_plain && value.ends_with(b")") && value.find_byte(b'(').is_some_and(|open| open > 0)
}

/// Whether `value` is a regular expression or a format string.
pub(super) fn is_pattern(value: &[u8]) -> bool {
    let is_format = value.len() < 16 && (value.starts_with(b"%s") || value.ends_with(b"%s"));
    is_format
        || ["(?:", "(?=", "[a-z", "[A-Z", "[0-9", "[^\\", "\\xe", "\\d+", "\\w+", ",min=", ",max="]
            .iter()
            .any(|sign| value.contains_str(sign))
}

/// Whether `value` is the next attribute, as `fill=#00d084` is, or a name and a line: `Init:185`.
pub(super) fn is_attribute(value: &[u8]) -> bool {
    let end = value.run(0, 30, |byte| byte.is_ascii_alphabetic() || byte == b'_');
    let (name, rest) = value.split_at(end);
    let is_shaped = match rest {
        [b'=', next, ..] => *next != b'=' && !is_mixed_case(name),
        [b':', line @ ..] => line.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    is_shaped && name.len() >= 3
}
