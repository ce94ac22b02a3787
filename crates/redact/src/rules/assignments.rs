//! A secret's name, and the value that a config file or a program gives it.

use std::ops::Range;

use bstr::ByteSlice;

use super::values::Value;
use super::{Scan, commands, documents, headers, prose};
use crate::judge::{Class, Name, Place};
use crate::text::{
    Text, WordSet, is_alnum, is_blank, is_line_end, is_mixed_case, is_name, is_quote, is_word,
};

/// Calls whose argument names a secret, or asks for one.
static LOOKUPS: WordSet = WordSet::new(
    "get getenv env environ var fetch read load lookup find require input prompt getpass compile \
     config property t gettext translate select query selector column field header param open",
);

/// Reads the name around the keyword at `at`, and what follows it.
pub(super) fn name(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let start = text.run_back(at, 100, is_name);
    scan.resume = text.run(at, usize::MAX, is_name);
    let end = text.run_back(scan.resume, 3, |byte| byte == b'.');
    let span = start..end;
    // In `API key` or `Next token`, the word before belongs to the name.
    let qualifier = text.word_before(start);
    let is_lone =
        end - start <= 7 && text.before(start) == b' ' && is_alnum(text.before(qualifier.end));
    let spaced = is_lone && ["key", "token", "phrase"].iter().any(|word| text.has(start, word));
    let Some(mut name) = Name::read(&text[if spaced { qualifier.start } else { start }..end])
    else {
        return;
    };
    if spaced && name.class == Class::Key {
        name.is_plain_key = true;
    }
    let _ = assigned(scan, name, span.clone())
        || documents::paired(scan, name, span.clone())
        || commands::user_and_password(scan, span.clone())
        || spaced_value(scan, name, span.clone())
        || prose::told(scan, name, span);
}

/// Offers `value` as what `name` holds.
pub(super) fn offer(scan: &mut Scan<'_>, name: Name, value: &Value, place: Place) -> bool {
    let bytes = &scan.text[value.span.clone()];
    // Maps are keyed by hashes and ids, so a plain `key` needs more than that.
    if name.is_plain_key && place != Place::Setting && !(bytes.len() >= 32 && is_mixed_case(bytes))
    {
        return false;
    }
    scan.offer_value(name.class, place, value)
}

/// `name = value` in its many spellings.
fn assigned(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    let text = scan.text;
    let closed = text.run(span.end, 4, |byte| is_quote(byte) || b"[]*?".contains(&byte));
    let at = text.skip_blanks(closed);
    let is_name_quoted = is_quote(text.at(span.end));
    let (size, is_direct) = match text.ahead(at, 3) {
        [b':', b':', ..] | [b':', b'/', b'/'] => return false,
        [b'=' | b'!', b'=', b'='] | [b'|', b'|', b'='] => (3, false),
        [b'=' | b'!', b'=', ..] | [b'|', b'|', ..] | [b'?', b'?', ..] => (2, false),
        [b':', b'-' | b'=', ..] if text.before(span.start) == b'{' => (2, true),
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] | [b'<', b'-', ..] => (2, true),
        [b'=' | b':', ..] => (1, true),
        [0xef, 0xbc, 0x9a] => (3, true),
        [b',', ..] if is_name_quoted => (1, false),
        [b'(', ..] if at == span.end => (1, false),
        [b')', ..] if is_name_quoted => return fallback(scan, name, at + 1),
        [b'>', ..] => return element(scan, name, span, at + 1),
        [b'|', ..] => return near(scan, name, text.skip_blanks(at + 1)),
        _ => return typed(scan, name, at),
    };
    let bold = if text.has(at + size, "** ") { 2 } else { 0 };
    let start = text.skip_blanks(at + size + bold);
    if headers::header(scan, name.class, start + usize::from(is_quote(text.at(start)))) {
        return true;
    }
    if !is_direct {
        let is_setter = text[at] != b'(' || !LOOKUPS.occurs_in(&text[span]);
        return is_setter && quoted_near(scan, name, start);
    }
    // In `"password=" + value`, the quote closes the string that holds the name.
    if is_quote(text.at(start)) && !is_name_quoted && closes_string(text, span.start, start) {
        return false;
    }
    let is_tight = start == closed + size;
    let Some(value) = scan.value(start).filter(|value| !is_block_sign(&text[value.span.clone()]))
    else {
        return next_line(scan, name, start) || listed(scan, name, start);
    };
    let place = place(text, name, &span, is_tight && text[at + size - 1] != b':', &value);
    let value = if place == Place::Line && name.class == Class::Phrase {
        whole_line(text, start)
    } else {
        value
    };
    offer(scan, name, &value, place)
        || (!value.is_quoted
            && (wrapped(scan, name, start)
                || listed(scan, name, start)
                || (text[at] == b':' && typed(scan, name, start))))
}

fn place(text: &[u8], name: Name, span: &Range<usize>, is_tight: bool, value: &Value) -> Place {
    let lead = text.before(span.start);
    let next = text.skip_blanks(value.after());
    let is_code = matches!(text.at(next), b',' | b')' | b'}' | b']' | b';');
    let ends_line =
        is_line_end(text.at(next)) || matches!(text.at(next), b'#' | b'"' | b'\'' | b'`' | 0x80..);
    let is_field = matches!(lead, b'?' | b'&' | b';')
        || text[span.start] == b'-' && text.at(span.start + 1) == b'-';
    match () {
        _ if value.is_quoted => Place::Literal,
        _ if is_tight
            && (is_field || (name.is_capitals && !matches!(text.at(next), b',' | b')'))) =>
        {
            Place::Setting
        }
        _ if is_code && !(is_tight && text[next] == b';') => Place::Operand,
        _ if ends_line || is_tight || name.class == Class::Phrase => Place::Line,
        _ => Place::Near,
    }
}

fn closes_string(text: &[u8], name: usize, quote: usize) -> bool {
    let after = text.skip_blanks(quote + 1);
    let is_joined = matches!(
        text.at(after),
        b'+' | b'.' | b',' | b')' | b';' | b'%' | b'&' | b'|' | b']' | b'}'
    );
    let opened =
        text.line_before(name).iter().filter(|&&byte| byte == text[quote]).count() % 2 == 1;
    after > quote + 1 || (is_joined && opened)
}

fn is_block_sign(value: &[u8]) -> bool {
    matches!(value, [b'|' | b'>' | b'(' | b'['] | [b'|' | b'>', b'-' | b'+'])
}

fn whole_line(text: &[u8], start: usize) -> Value {
    let end = text.run(start, 400, |byte| is_alnum(byte) || byte == b' ' || byte == b'-');
    let is_whole = !text.at(end).is_ascii_graphic() || is_quote(text.at(end));
    let end = if is_whole {
        text.run_back(end, end - start, is_blank)
    } else {
        text.run(start, 400, |byte| byte.is_ascii_graphic())
    };
    Value { span: start..end, is_quoted: false }
}

fn near(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    scan.value(at).is_some_and(|value| offer(scan, name, &value, Place::Near))
}

fn quoted_near(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    scan.value(at).is_some_and(|value| value.is_quoted && offer(scan, name, &value, Place::Near))
}

/// `getenv("PASSWORD") or "value"`.
fn fallback(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let at = scan.text.skip_blanks(at);
    let sign =
        ["or ", "||", "??", "?:", ".unwrap_or("].into_iter().find(|sign| scan.text.has(at, sign));
    sign.is_some_and(|sign| quoted_near(scan, name, scan.text.skip_blanks(at + sign.len())))
}

/// `<password>value</password>` and `<entry key="password">value</entry>`.
fn element(scan: &mut Scan<'_>, name: Name, span: Range<usize>, at: usize) -> bool {
    let text = scan.text;
    let start = if text.has(at, "<![CDATA[") { at + 9 } else { at };
    let rest = text.line_after(start);
    let is_opening = text.before(span.start) != b'/';
    let Some(size) = rest.find(if start > at { "]]>" } else { "</" }).filter(|_| is_opening) else {
        return false;
    };
    offer(scan, name, &Value { span: start..start + size, is_quoted: true }, Place::Literal)
}

/// `name: Type = "value"` and `name string = "value"`, from the type on.
fn typed(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    let end = text.run(at, 40, |byte| is_word(byte) || b" &'[]<>|?.;:".contains(&byte));
    if text.at(end) != b'='
        || text.before(end) != b' '
        || text[at..end].fields_with(|c| c == ' ').count() > 3
    {
        return false;
    }
    let start = text.skip_blanks(end + 1);
    let place = if text.behind(at, 2).contains(&b':') { Place::Literal } else { Place::Near };
    scan.value(start).is_some_and(|value| value.is_quoted && offer(scan, name, &value, place))
        || wrapped(scan, name, start)
}

/// `SecretStr("value")`, `String::from("value")` and `[]byte("value")`.
fn wrapped(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    let start = if text.has(at, "new ") { at + 4 } else { at };
    let end = text.run(start, 60, |byte| is_name(byte) || b":[]&*!(".contains(&byte));
    let Some(open) = text.ahead(start, end - start).rfind_byte(b'(') else { return false };
    !LOOKUPS.occurs_in(&text[start..start + open]) && quoted_near(scan, name, start + open + 1)
}

/// `keys = ["one", "two"]`.
fn listed(scan: &mut Scan<'_>, name: Name, mut at: usize) -> bool {
    let (text, before) = (scan.text, scan.found.len());
    let mut opener = b'[';
    while text.at(at) == opener && !name.is_plain_key {
        let start = text.run(at + 1, 80, |byte| byte.is_ascii_whitespace());
        match scan.value(start) {
            Some(value) if value.is_quoted && offer(scan, name, &value, Place::Near) => {
                at = value.after()
            }
            _ => break,
        }
        opener = b',';
    }
    scan.found.len() > before
}

/// A value alone on the line below, as in a YAML block or a wrapped assignment.
fn next_line(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    let rest = text.line_after(at);
    if rest.trim_ascii().len() > 2 {
        return false;
    }
    let below = at + rest.len() + 1;
    // Diff marks and line numbers have no letters.
    let word = text.run(below, 80, |byte| {
        !byte.is_ascii_alphabetic() && !is_quote(byte) && !is_line_end(byte)
    });
    let start =
        if is_quote(text.at(word)) { word } else { text.run_back(word, word - below, is_alnum) };
    scan.value(start).is_some_and(|value| {
        let is_alone = matches!(text.line_after(value.after()).trim_ascii(), b"" | b";" | b",");
        let is_assignment = text[value.span.clone()].trim_end_with(|c| c == '=').contains(&b'=');
        is_alone && !is_assignment && offer(scan, name, &value, Place::Near)
    })
}

/// `--password value`, `ENV DB_PASSWORD value` and `PASSWORD 'value'`.
fn spaced_value(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    let text = scan.text;
    let start = text.skip_blanks(span.end);
    if start == span.end
        || text.at(start) == b'-'
            && text.at(start + 1) == b'-'
            && text.at(start + 2).is_ascii_lowercase()
    {
        return false;
    }
    let Some(value) = scan.value(start) else { return false };
    let is_flag = text[span.start] == b'-'
        && text.before(span.start) == b' '
        && !text.has(span.start, "--no-");
    let is_last = matches!(
        text.at(text.skip_blanks(value.after())),
        b'\n' | b'\r' | b'-' | b'"' | b'&' | b'|'
    );
    let place = match () {
        _ if is_flag && value.is_quoted => Place::Literal,
        _ if value.is_quoted && name.is_capitals && name.class == Class::Password => Place::Literal,
        // Help texts put a description or the argument's name after a flag.
        _ if is_flag && is_last && start == span.end + 1 && text.at(start) != b'-' => Place::Line,
        _ if !is_flag && documents::is_netrc(text, span) => Place::Line,
        _ if name.class == Class::Key && !is_flag && !name.is_capitals => return false,
        _ => Place::Near,
    };
    offer(scan, name, &value, place)
}
