//! A secret's name, and the value that a config file or a program gives it.

use std::ops::Range;

use bstr::ByteSlice;

use super::blocks::{field, listed, next_line, passphrase, phrase, titled};
use super::headers;
use super::scan::Scan;
use super::values::{Value, is_near_user};
use crate::judge::{Class, Name, Place};
use crate::text::{
    Text, WordSet, is_line_end, is_mixed_case, is_name, is_quote, is_url_safe, is_word, words,
};

/// Calls whose argument names a secret, or asks for one.
static LOOKUPS: WordSet = WordSet::new(
    "get getenv env environ var fetch read load lookup find require input prompt getpass compile \
     config property t gettext translate select query selector column header param open",
);

static SETTERS: WordSet =
    WordSet::new("set with use api access auth bearer client secret private send");

/// `name = value` in its many spellings.
pub(super) fn assigned(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    let text = scan.text;
    let closed = text.run(span.end, 4, |byte| is_quote(byte) || b"[]*?".contains(&byte));
    let at = text.skip_blanks(closed);
    let is_name_quoted = is_quote(text.at(span.end));
    // A comparison, a fallback or a second argument only hints at the value.
    let (size, is_direct) = match text.ahead(at, 3) {
        [b':', b':', ..] | [b':', b'/', b'/'] => return false,
        // A quoted path, such as `"AWS::AppSync::ApiKey"`, names a type.
        _ if is_name_quoted && text.behind(span.start, 2) == b"::" => return false,
        // `grep` puts a line's number after a file's name.
        [b':', b'0'..=b'9', ..] if is_line_number(text, at + 1) => return false,
        // A test runner's verdict.
        [b':', ..] if &text[span.clone()] == b"PASS" && !is_near_user(text, at) => return false,
        [b':', ..] if is_in_arn(text, span.start) => return false,
        [b'=' | b'!', b'=', b'='] | [b'|', b'|', b'='] => (3, false),
        [b'=' | b'!', b'=', ..] | [b'|', b'|', ..] | [b'?', b'?', ..] => (2, false),
        [b':', b'-' | b'=', ..] if text.before(span.start) == b'{' => (2, true),
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] | [b'<', b'-', ..] => (2, true),
        [b'=' | b':', ..] => (1, true),
        sign if sign == "：".as_bytes() => (3, true),
        [b',', ..] if is_name_quoted => (1, false),
        [b'(', ..] if at == span.end && is_setter(&text[span.clone()]) => (1, false),
        [b')', ..] if is_name_quoted => return fallback(scan, name, at + 1),
        [b'>', ..] => return element(scan, name, span, at + 1),
        [b'{', ..] if text.has(at, "{ get; set; } = ") => return quoted_near(scan, name, at + 16),
        [b'/', ..] if at == span.end => return segment(scan, name, at + 1),
        [b'|', b' ', ..] if at > closed => return near(scan, name, text.skip_blanks(at + 1)),
        _ => return typed(scan, name, at),
    };
    let bold = if text.has(at + size, "** ") { 2 } else { 0 };
    let start = text.skip_blanks(at + size + bold);
    if headers::header(scan, name.class, start + usize::from(is_quote(text.at(start)))) {
        return true;
    }
    if !is_direct {
        return quoted_near(scan, name, start);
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
    if text[at] == b':' && !value.is_quoted && text.has(value.after(), " = ") {
        return typed(scan, name, start);
    }
    let place = place(text, name, &span, is_tight && text[at + size - 1] != b':', &value);
    let is_spaced = match name.class {
        _ if name.is_ambiguous => false,
        Class::Phrase => phrase(scan, start, 3),
        Class::Password if is_tight && text.before(span.start) == b';' => field(scan, start),
        Class::Password if text[at] == b'=' && !is_tight => phrase(scan, start, 3),
        // A command or a description may follow here, so it takes more to make a phrase.
        Class::Password => {
            (is_word_list(text, start) && phrase(scan, start, 4))
                || passphrase(scan, start, if is_tight { 3 } else { 4 })
        }
        _ => false,
    };
    if is_spaced || (name.class == Class::Password && !name.is_ambiguous && titled(scan, start)) {
        return true;
    }
    scan.offer_named(name, &value, place)
        || (!value.is_quoted
            && (wrapped(scan, name, start)
                || listed(scan, name, start)
                || (text[at] == b':' && typed(scan, name, start))))
}

/// `is_tight` says that the sign is `=` with no space on either side.
fn place(text: &[u8], name: Name, span: &Range<usize>, is_tight: bool, value: &Value) -> Place {
    let lead = text.before(span.start);
    let next = text.skip_blanks(value.after());
    let is_code = matches!(text.at(next), b',' | b')' | b'}' | b']' | b';');
    let ends_line =
        is_line_end(text.at(next)) || matches!(text.at(next), b'#' | b'"' | b'\'' | b'`' | 0x80..);
    let is_compose_variable = || {
        name.is_capitals
            && text.at(span.end) == b':'
            && text[value.span.clone()].iter().all(u8::is_ascii_lowercase)
    };
    let is_field = matches!(lead, b'?' | b'&' | b';')
        || text[span.start] == b'-' && text.at(span.start + 1) == b'-';
    match () {
        // Markdown cites code in backticks.
        _ if text.before(value.span.start) == b'`' && !is_code && !is_tight => Place::Told,
        _ if value.is_quoted => Place::Literal,
        _ if is_tight
            && (is_field || (name.is_capitals && !matches!(text.at(next), b',' | b')'))) =>
        {
            Place::Setting
        }
        _ if is_code && !(is_tight && text[next] == b';') => Place::Operand,
        _ if ends_line && is_compose_variable() => Place::Setting,
        _ if ends_line || is_tight => Place::Line,
        _ => Place::Near,
    }
}

fn closes_string(text: &[u8], name: usize, quote: usize) -> bool {
    let after = text.skip_blanks(quote + 1);
    let is_joined = b"+.,);%&|]}".contains(&text.at(after));
    let opened =
        text.line_before(name).iter().filter(|&&byte| byte == text[quote]).count() % 2 == 1;
    after > quote + 1 || (is_joined && opened)
}

/// `setPassword`, `with_token` or a builder's `.password`, and no other function of a secret.
fn is_setter(name: &[u8]) -> bool {
    let mut parts = words(name.rsplit_str(".").next().unwrap_or(name));
    let first = parts.next().unwrap_or_default();
    SETTERS.has(first)
        || (parts.next().is_none() && Name::read(first).is_some() && first.len() <= 10)
}

/// `arn:aws:secretsmanager:…:secret:name` names a secret.
fn is_in_arn(text: &[u8], name: usize) -> bool {
    text.before(name) == b':' && text.behind(name, 80).contains_str("arn:")
}

fn is_line_number(text: &[u8], at: usize) -> bool {
    text.at(text.run(at, 6, |byte| byte.is_ascii_digit())) == b':'
}

/// Whether the words at `at` are all in lower case, and none is as short as a sentence's are.
fn is_word_list(text: &[u8], at: usize) -> bool {
    let end = text.run(at, 200, |byte| byte.is_ascii_lowercase() || byte == b' ');
    !is_word(text.at(end)) && words(&text[at..end]).all(|word| word.len() >= 4)
}

fn is_block_sign(value: &[u8]) -> bool {
    matches!(value, [b'|' | b'>' | b'(' | b'['] | [b'|' | b'>', b'-' | b'+'])
}

fn near(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    scan.value(at).is_some_and(|value| scan.offer_named(name, &value, Place::Near))
}

/// `/reset-password/value` in a URL.
fn segment(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    let end = text.run(at, 200, is_url_safe);
    matches!(name.class, Class::Password | Class::Token)
        && end - at >= 30
        && is_mixed_case(&text[at..end])
        && text.line_before(at).contains_str("://")
        && scan.offer(Class::Key, Place::Near, at..end)
}

fn quoted_near(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let at = if scan.text.has(at, "default=") { at + "default=".len() } else { at };
    scan.value(at)
        .is_some_and(|value| value.is_quoted && scan.offer_named(name, &value, Place::Near))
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
    scan.offer_named(name, &Value { span: start..start + size, is_quoted: true }, Place::Literal)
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
    scan.value(start).is_some_and(|value| value.is_quoted && scan.offer_named(name, &value, place))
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
