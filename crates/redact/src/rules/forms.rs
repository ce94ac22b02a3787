//! What a test, a script or a browser tool types into a field that asks for a secret.

use std::ops::Range;

use bstr::ByteSlice;

use super::scan::Scan;
use super::values::Value;
use crate::judge::{Class, Name, Place};
use crate::text::{Text, WordSet, count, is_alnum, is_blank, is_quote, is_word, words};

/// Keys of a tool's arguments that say which field it fills.
pub(crate) static FIELD_KEYS: WordSet =
    WordSet::new("element selector locator target placeholder label field name id xpath css type");
/// Keys that say what it types there.
pub(crate) static TYPED_KEYS: WordSet = WordSet::new("text value input inputtext keys with");

/// Keys that point at a field by a number that a page's snapshot gave it.
pub(crate) static REFERENCE_KEYS: WordSet = WordSet::new("uid ref index coordinate");

/// Verbs that type, alone or as the first word of a method such as `sendKeys`.
static TYPING: WordSet = WordSet::new(
    "fill fills filled type types typed typing send sendline enter enters entered input paste write \
     change",
);
/// The last word of other such methods, as in `setValue` and `pressSequentially`.
static TYPED: WordSet = WordSet::new("set val value text input keys sequentially");
/// The first word of methods that find or check something.
static SELECTING: WordSet = WordSet::new("get find locator query selector tap by has wait");
const REACH: usize = 200;

/// The text that is typed into the field that `name`, at `span`, helps to select.
pub(super) fn filled(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    let text = scan.text;
    let near = text.ahead(span.end, REACH);
    for quote in (span.end..span.end + near.len()).filter(|&at| is_quote(text[at])) {
        let passed = &text[span.end..quote];
        if is_alnum(text.before(quote)) {
            continue;
        }
        if let Some(place) = typed_at(text, span.start, passed, quote)
            && let Some(value) = scan.value(quote).filter(|value| value.is_quoted)
            && text.at(value.after()) != b':'
        {
            let span = value.span.start..before_key_press(text, value.span);
            let place = if text[quote] == b'`' { Place::Told } else { place };
            let value = Value { span, is_quoted: true };
            return !leaves_field(passed)
                && (scan.offer_named(name, &value, place)
                    || (text[quote] != b'`' && scan.offer_named(name, &value, Place::Line)));
        }
    }
    shown(scan, name, span.end) || typed_earlier(scan, name, span.start)
}

/// How sure it is that the string at `quote` is typed. `passed` lies between the name and it.
fn typed_at(text: &[u8], name: usize, passed: &[u8], quote: usize) -> Option<Place> {
    let sign_end = text.run_back(quote, 20, is_blank);
    let sign = text.before(sign_end);
    let word_end = text.run_back(sign_end, 3, |byte| b"(:=".contains(&byte) || is_quote(byte));
    let word = &text[text.word_before(word_end)];
    let (first, last) =
        (words(word).next().unwrap_or_default(), words(word).last().unwrap_or_default());
    // `TypeError` is a class, and `.TypeAsync` a method.
    let is_class =
        word.at(0).is_ascii_uppercase() && text.before(word_end.saturating_sub(word.len())) != b'.';
    let is_method = !is_class && (TYPING.has(first) || (TYPED.has(last) && !SELECTING.has(first)));
    // In `fill("#password", "…")` the verb comes first, and the text is a later argument.
    let follows_verb = || {
        let is_same_call = !passed.contains(&b'\n') || passed.ahead(0, 6).contains(&b',');
        is_same_call
            && text.line_before(name).split_inclusive(|&byte| !is_word(byte)).any(is_typing_verb)
    };
    match sign {
        b'(' if is_method => Some(Place::Literal),
        b':' | b'=' if TYPED_KEYS.has(word) && !passed.contains(&b'}') => Some(Place::Told),
        _ if is_method && text.before(word_end - word.len()) == b'.' && is_alnum(sign) => {
            Some(Place::Literal)
        }
        _ if (matches!(word, b"send" | b"fill") && sign != b':')
            || (word == b"with" && follows_verb()) =>
        {
            Some(Place::Literal)
        }
        b'(' if word == b"secret" && follows_verb() => Some(Place::Told),
        b',' if follows_verb() => Some(Place::Told),
        _ if is_quote(sign) && sign_end < quote && follows_verb() => Some(Place::Told),
        _ => None,
    }
}

/// Whether `word`, with the byte after it, calls a method that types or is such a verb.
fn is_typing_verb(word: &[u8]) -> bool {
    matches!(word, [.., b'(' | b' ']) && TYPING.occurs_in(word)
}

/// Whether the code that was `passed` has gone on to another field.
fn leaves_field(passed: &[u8]) -> bool {
    static FIELDS: WordSet = WordSet::new("email username user search");
    let later_lines = passed.split_once_str("\n").map_or(&[][..], |(_, rest)| rest);
    let is_next_statement = passed.contains_str(";\n") || passed.contains_str(";\r");
    (is_next_statement && !later_lines.contains_str("send"))
        || count(later_lines, |&byte| byte == b'\n') > 3
        || (passed.contains_str("click")
            && !later_lines.trim_ascii_start().starts_with(b".")
            && !later_lines.is_empty())
        || SELECTING.occurs_in(later_lines)
        || FIELDS.occurs_in(later_lines)
}

/// The end of the text in `span`, without the `{enter}` or line break that submits it.
fn before_key_press(text: &[u8], span: Range<usize>) -> usize {
    let typed = text[span.clone()].trim_ascii_end();
    span.start + typed.strip_suffix(b"{enter}").unwrap_or(typed).len()
}

/// Unquoted text: `textbox "Password" [ref=e5]: …` in a page's snapshot, `Filled #password with: …`
/// in a tool's answer, and `Input Password  id=pw  …` in a table of steps.
fn shown(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    let line = text.line_after(at).trim_ascii_end();
    let start = match line.rfind("]: ") {
        Some(sign) if text.line_before(at).contains_str("textbox ") => sign + 3,
        _ if let Some(sign) = line.find(" with: ")
            && TYPING.occurs_in(text.line_before(at)) =>
        {
            sign + 7
        }
        _ if line.starts_with(b"  ") && text.line_before(at).contains_str("Input ") => {
            line.rfind("  ").map_or(0, |gap| gap + 2)
        }
        _ => return false,
    };
    scan.value(at + start).is_some_and(|value| scan.offer_named(name, &value, Place::Told))
}

/// `{"text": "…", "element": "Password"}`, where the field is named after its text.
fn typed_earlier(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    let object = text.run_back(at, REACH, |byte| byte != b'{' && byte != b'}');
    let key = |colon: usize| &text[text.run_back(colon, 12, is_word)..colon];
    let colons = || (object..at).filter(|&colon| text.has(colon, "\":"));
    if text.before(object) != b'{'
        || !colons().next_back().is_some_and(|colon| FIELD_KEYS.has(key(colon)))
    {
        return false;
    }
    let typed = colons().find(|&colon| TYPED_KEYS.has(key(colon)));
    let value = typed.and_then(|colon| scan.value(text.skip_blanks(colon + 2)));
    value.is_some_and(|value| scan.offer_named(name, &value, Place::Told))
}

/// `fill @e3 "…"` and `{"uid": "1_4", "value": "…"}`, which do not say what the field is for.
pub(super) fn unlabelled(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let start = if text.before(at) == b'"' {
        let is_inside = |byte| byte != b'{' && byte != b'}';
        let object = text.run_back(at, REACH, is_inside)..text.run(at, REACH, is_inside);
        let key = |colon: usize| &text[text.run_back(colon, 12, is_word)..colon];
        let mut colons = object.filter(|&colon| text.has(colon, "\":"));
        if colons.clone().any(|colon| FIELD_KEYS.has(key(colon))) {
            return;
        }
        colons.find(|&colon| TYPED_KEYS.has(key(colon))).map(|colon| colon + 2)
    } else {
        Some(text.run(at, 5, |byte| byte.is_ascii_digit()))
    };
    if let Some(value) =
        start.and_then(|start| scan.value(text.skip_blanks(start))).filter(|value| value.is_quoted)
    {
        scan.offer_value(Class::Password, Place::Stray, &value);
    }
}

/// A field that is selected by its placeholder of bullets.
pub(super) fn bullets(scan: &mut Scan<'_>, span: Range<usize>) {
    if is_quote(scan.text.before(span.start)) {
        filled(scan, Name::of_class(Class::Password), span);
    }
}
