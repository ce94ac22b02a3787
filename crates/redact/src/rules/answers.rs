//! A value that stands alone, as the answer to a command or a prompt that asked for a secret.

use bstr::ByteSlice;

use super::asking::{asked_by_command, asked_by_prompt, command_in};
use super::scan::Scan;
use super::values::Value;
use crate::judge::{Class, Place};
use crate::text::{Text, is_mixed_case};

/// A longer output is more than an answer.
pub(super) const LONGEST: usize = 8 << 10;
const MOST_LINES: usize = 4;

/// The whole `output` of `command`.
pub(super) fn output(scan: &mut Scan<'_>, command: &[u8]) {
    let text = scan.text;
    let lines = || text.line_spans(0).filter(|line| !line.is_empty());
    if lines().nth(MOST_LINES).is_some() {
        return;
    }
    let values: Vec<_> = lines().filter_map(|line| lone_value(scan, line.start)).collect();
    if !values.is_empty()
        && let Some(class) = asked_by_command(command)
    {
        for value in values {
            offer_answer(scan, command, class, &value);
        }
    }
}

/// The line below the one at `at`, if that one is a command or a prompt.
pub(super) fn below(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    if at < scan.read_to.prompt {
        return;
    }
    let end = at + text.line_after(at).len();
    scan.read_to.prompt = end;
    if text.at(end) != b'\n' {
        return;
    }
    let line = text[at - text.line_before(at).len()..end].trim_ascii_end();
    // These end a line of code, and seldom a command or a prompt.
    if matches!(line, [.., b';' | b',' | b'{' | b'|' | b'(']) {
        return;
    }
    let Some(value) = value_below(scan, at) else { return };
    if let Some(command) = command_in(line) {
        if let Some(class) = asked_by_command(command) {
            offer_answer(scan, command, class, &value);
        }
    } else if let Some(class) = asked_by_prompt(line) {
        scan.offer_value(class, Place::Stray, &value);
    }
}

/// The value that is alone on the first line below `at`, blank lines and a code fence aside.
pub(super) fn value_below(scan: &Scan<'_>, at: usize) -> Option<Value> {
    let text = scan.text;
    let mut below = at + text.line_after(at).len() + 1;
    for _ in 0..3 {
        let start = text.skip_blanks(below + text.shared_prefix(at, below));
        let rest = text.line_after(start);
        if !rest.starts_with(b"```") && !rest.trim_ascii().is_empty() {
            return lone_value(scan, start);
        }
        below = start + rest.len() + 1;
    }
    None
}

/// The value that fills the line from `at` on.
fn lone_value(scan: &Scan<'_>, at: usize) -> Option<Value> {
    let text = scan.text;
    let start = text.skip_blanks(at);
    let sign = ["> ", "=> ", "? "].into_iter().find(|sign| text.has(start, sign));
    let start = start + sign.map_or(0, str::len);
    // Only groups of four or more characters go on after a space.
    if text.ahead(start, 4).contains(&b' ') {
        return None;
    }
    let mut value = scan.value(start)?;
    let is_assignment = text[value.span.clone()].trim_end_with(|c| c == '=').contains(&b'=');
    // zsh marks output that has no line break with `%`.
    if !value.is_quoted && text.before(value.span.end) == b'%' && value.span.len() > 1 {
        value.span.end -= 1;
    }
    let end = if value.is_quoted { value.after() } else { scan.long_value_end(&value) };
    let rest = text.line_after(end).trim_ascii();
    let rest = &rest[rest.run(0, 1, |byte| b"%;,".contains(&byte))..];
    let is_alone = matches!(rest, [] | [b'"' | 0x80.., ..]);
    (is_alone && !is_assignment).then_some(value)
}

fn offer_answer(scan: &mut Scan<'_>, command: &[u8], class: Class, value: &Value) {
    // A plain word may be a status, unless all that the command does is to print a password.
    let only_prints = || {
        ["echo $", "echo \"$", "printenv ", "cat ", "$env:"].iter().any(|sign| command.has(0, sign))
            && command.find_byteset(";|&>").is_none()
    };
    // `pod/api-7d9c5b6f4-x2k8p` is a resource, and `1204|388` a row.
    let word = &scan.text[value.span.clone()];
    if word.find_byteset("/|").is_some() && !is_mixed_case(word) {
        return;
    }
    if !scan.offer_value(class, Place::Told, value) && only_prints() {
        // People choose some tokens too, as they do passwords.
        let place = if class == Class::Password { Place::Line } else { Place::Told };
        scan.offer_value(Class::Password, place, value);
    }
}
