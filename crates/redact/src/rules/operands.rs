//! Passwords that a command takes by position.

use super::scan::Scan;
use super::shell::{arguments, is_flag};
use super::values::Value;
use crate::judge::{Class, Place, is_sentence_word};
use crate::text::{Text, is_name};

/// A command that ends at `at`, whose password comes after `skipped` other operands.
pub(super) fn nth(scan: &mut Scan<'_>, at: usize, skipped: usize) {
    let operand = arguments(scan, at).filter(|argument| !is_flag(scan.text, argument)).nth(skipped);
    if let Some(value) = operand {
        let place = if value.is_quoted { Place::Literal } else { Place::Near };
        scan.offer_value(Class::Password, place, &value);
    }
}

/// A command about accounts, such as `create-user.sh`, whose name goes on at `at`.
///
/// Its password is the last operand that looks like one, and at least the `least`th.
pub(super) fn last(scan: &mut Scan<'_>, at: usize, least: usize) {
    let text = scan.text;
    let at = if text.before(at) == b' ' { at - 1 } else { text.run(at, 40, is_name) };
    if text.at(at) != b' ' || text.at(at + 1) == b' ' {
        return;
    }
    let (mut operands, mut is_flags_value) = (Vec::new(), false);
    for argument in arguments(scan, at) {
        if operands.len() > 5 || is_sentence_word(&text[argument.span.clone()]) {
            return;
        }
        let was_flags_value =
            std::mem::replace(&mut is_flags_value, takes_other_value(text, &argument));
        if !was_flags_value && !is_flag(text, &argument) {
            operands.push(argument);
        }
    }
    for value in operands.iter().skip(least - 1).rev() {
        if scan.offer_value(Class::Password, Place::Stray, value) {
            break;
        }
    }
}

/// Whether `argument` is a flag, such as `--role` or `-u`, that takes something but a password.
fn takes_other_value(text: &[u8], argument: &Value) -> bool {
    match &text[argument.span.clone()] {
        _ if !is_flag(text, argument) => false,
        b"--plaintext" | b"--value" => false,
        flag @ [b'-', b'-', _, ..] => !flag.contains(&b'='),
        flag => matches!(flag, b"-u" | b"-U" | b"-n" | b"-h" | b"-H" | b"-e"),
    }
}
