//! Values that are more than the next word: a phrase, a list, or a line of their own.

use bstr::ByteSlice;

use super::answers;
use super::scan::Scan;
use crate::judge::{Class, Name, Place, has_jargon};
use crate::text::{Text, count, is_alnum, is_blank, is_mixed_case, is_name};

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

/// At least `least` plain words to the end of the clause, where a remark could stand as well.
pub(super) fn passphrase(scan: &mut Scan<'_>, start: usize, least: usize) -> bool {
    let text = scan.text;
    let end = text.run(start, 200, |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b' '));
    let span = start..text.run_back(end, end - start, is_blank);
    !is_name(text.at(end + usize::from(text.at(end) == b'.')))
        && count(&text[span.clone()], |&byte| byte == b' ') + 1 >= least
        && scan.offer(Class::Phrase, Place::Told, span)
}

/// `--passphrase three plain words --out`, where the next flag ends the value.
pub(super) fn words_before_flag(scan: &mut Scan<'_>, start: usize) -> bool {
    let text = scan.text;
    let end = text.run(start, 200, |byte| is_alnum(byte) || byte == b' ');
    let words = text[start..end].split_str(" ");
    text.before(end) == b' '
        && text.at(end) == b'-'
        && words.count() > 3
        && scan.offer(Class::Phrase, Place::Line, start..end - 1)
}

/// `Blue Heron 2024` to the end of the line: a capital first and a number last, unlike a command.
pub(super) fn titled(scan: &mut Scan<'_>, start: usize) -> bool {
    let text = scan.text;
    let end = text.run(start, 60, |byte| is_alnum(byte) || byte == b' ' || byte == b'!');
    let value = text[start..end].trim_ascii_end();
    let last = value.rsplit_str(" ").next().unwrap_or_default();
    (!text.at(end).is_ascii_graphic() || text.at(end) == b'"')
        && value.contains(&b' ')
        && value[0].is_ascii_uppercase()
        && value.split_str(" ").count() <= 4
        && !has_jargon(value)
        && is_mixed_case(value)
        && last.at(0).is_ascii_digit()
        && scan.offer(Class::Password, Place::Literal, start..start + value.len())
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
    scan.text.line_after(at).trim_ascii().len() <= 2
        && answers::value_below(scan, at)
            .is_some_and(|value| scan.offer_named(name, &value, Place::Near))
}
