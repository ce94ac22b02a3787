//! Values that are more than the next word: a phrase, a list, or a line of their own.

use bstr::ByteSlice;

use super::Scan;
use crate::judge::{Class, Name, Place};
use crate::text::{Text, is_alnum, is_blank, is_quote};

/// At least `least` unquoted words that fill the rest of the line.
pub(super) fn phrase(scan: &mut Scan<'_>, start: usize, least: usize) -> bool {
    let text = scan.text;
    let end = text.run(start, 400, |byte| is_alnum(byte) || byte == b' ' || byte == b'-');
    let is_whole = !text.at(end).is_ascii_graphic() || text.at(end) == b'"';
    let span = start..text.run_back(end, end - start, is_blank);
    is_whole
        && text[span.clone()].split_str(" ").count() >= least
        && !text[span.clone()].contains_str(" -")
        && scan.offer(Class::Phrase, Place::Line, span)
}

/// `;Password=two words;`, where only the semicolon ends the value.
pub(super) fn field(scan: &mut Scan<'_>, start: usize) -> bool {
    let text = scan.text;
    let end = text.run(start, 60, |byte| byte >= b' ' && !b";=\"'".contains(&byte));
    text.at(end) == b';'
        && text[start..end].contains(&b' ')
        && text[start].is_ascii_alphanumeric()
        && scan.offer(Class::Password, Place::Certain, start..end)
}

/// `keys = ["one", "two"]`.
pub(super) fn listed(scan: &mut Scan<'_>, name: Name, mut at: usize) -> bool {
    let (text, before) = (scan.text, scan.found.len());
    let mut opener = b'[';
    while text.at(at) == opener && !name.is_plain_key {
        let start = text.run(at + 1, 80, |byte| byte.is_ascii_whitespace());
        match scan.value(start) {
            Some(value) if value.is_quoted && scan.offer_named(name, &value, Place::Near) => {
                at = value.after()
            }
            _ => break,
        }
        opener = b',';
    }
    scan.found.len() > before
}

/// A value alone on a line below `at`, as in a YAML block, a code fence or a wrapped assignment.
pub(super) fn next_line(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    let (above, mut below) = (text.line_before(at), at + text.line_after(at).len() + 1);
    if text.line_after(at).trim_ascii().len() > 2 {
        return false;
    }
    for _ in 0..3 {
        let line = text.line_after(below);
        let start = text.skip_blanks(below + shared_prefix(above, line));
        below += line.len() + 1;
        if text.has(start, "```") || text.line_after(start).trim_ascii().is_empty() {
            continue;
        }
        return scan.value(start).is_some_and(|value| {
            let rest = text.line_after(value.after()).trim_ascii();
            let is_alone = matches!(rest, [] | [b';' | b',' | b'"' | 0x80.., ..]);
            let is_assignment =
                text[value.span.clone()].trim_end_with(|c| c == '=').contains(&b'=');
            is_alone && !is_assignment && scan.offer_named(name, &value, Place::Near)
        });
    }
    false
}

/// The size of the diff mark, line number or log prefix that two lines share, digits aside.
fn shared_prefix(one: &[u8], other: &[u8]) -> usize {
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b' ';
    let pairs = one.iter().zip(other);
    let size = pairs.take_while(|(a, b)| a == b || (is_numeric(a) && is_numeric(b))).count();
    other.run_back(size, size, |byte| is_alnum(byte) || is_quote(byte))
}
