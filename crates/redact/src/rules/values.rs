//! Finds where a value ends, quoted or not.

use std::ops::Range;

use bstr::ByteSlice;

use super::scan::Scan;
use crate::escapes::Spelling;
use crate::judge::{Class, Name, Place, is_grouped, is_random, is_sentence_word};
use crate::text::{
    Text, WordSet, count, is_alnum, is_blank, is_line_end, is_mixed_case, is_name, is_quote, words,
};

/// An unquoted value is judged by this many bytes, and read to its end only if it is a secret.
const SAMPLE: usize = 160;
/// The longest quoted value.
const QUOTED: usize = 16 << 10;

pub(super) struct Value {
    /// Without the quotes.
    pub span: Range<usize>,
    pub is_quoted: bool,
}

impl Value {
    /// The position after the value and its closing quote.
    pub(super) fn after(&self) -> usize {
        self.span.end + usize::from(self.is_quoted)
    }
}

impl Scan<'_> {
    /// The value that starts at `at`.
    pub(super) fn value(&self, at: usize) -> Option<Value> {
        let text = self.text;
        // A string's prefix, as in b"…", r#"…"# or @"…".
        let open = text.run(at, 3, |byte| b"bBrRuUfLNE@$#".contains(&byte));
        let value = match self.quoted(open) {
            Some(span) => Value { span, is_quoted: true },
            None => {
                // A quote that is never closed belongs to a text that was cut.
                let is_cut = is_quote(text.at(at)) && is_alnum(text.at(at + 1));
                let is_bold = text.has(at, "**") && is_alnum(text.at(at + 2));
                let start = at + usize::from(is_cut) + 2 * usize::from(is_bold);
                let mut end = self.bare_end(start, SAMPLE);
                if is_bold && let Some(size) = text[start..end].find("**") {
                    end = start + trimmed(&text[start..start + size]).len();
                }
                Value { span: start..groups_end(text, start..end), is_quoted: false }
            }
        };
        (value.is_quoted || !value.span.is_empty()).then_some(value)
    }

    /// Like [`Scan::offer`], for a value that may be longer than the part that was read.
    pub(super) fn offer_value(&mut self, class: Class, place: Place, value: &Value) -> bool {
        let Range { start, end } = value.span;
        let is_secret = self.offer(class, place, start..end);
        if is_secret && !value.is_quoted && end - start > SAMPLE - 8 && end > self.read_to.value {
            self.read_to.value = self.bare_end(start, usize::MAX);
            self.report(start..self.read_to.value, class.kind());
        }
        is_secret
    }

    /// Offers the value that starts at `at`.
    pub(super) fn offer_at(&mut self, class: Class, place: Place, at: usize) {
        if let Some(value) = self.value(at) {
            self.offer_value(class, place, &value);
        }
    }

    /// The end of the unquoted `value`, even if that is far past the part that was read.
    pub(super) fn long_value_end(&self, value: &Value) -> usize {
        let Range { start, end } = value.span;
        if end - start > SAMPLE - 8 { self.bare_end(start, QUOTED) } else { end }
    }

    /// Offers `value` as what `name` holds.
    pub(super) fn offer_named(&mut self, name: Name, value: &Value, place: Place) -> bool {
        let bytes = &self.text[value.span.clone()];
        // Maps are keyed by hashes and ids, so a plain `key` needs more than that.
        if name.is_plain_key
            && place != Place::Setting
            && !(bytes.len() >= 32 && is_mixed_case(bytes))
        {
            return false;
        }
        if name.is_ambiguous && !is_grouped(bytes) && !is_near_user(self.text, value.span.start) {
            return self.offer_value(Class::Secret, Place::Stray, value);
        }
        // `JWT_SECRET="my-own-secret"` is set like an environment variable, with quotes or without.
        let is_set = self.text.before(value.span.start.saturating_sub(1)) == b'='
            || bytes.iter().any(u8::is_ascii_digit);
        let is_variable = name.is_capitals
            && name.class == Class::Secret
            && place == Place::Literal
            && bytes.len() >= 12;
        self.offer_value(name.class, place, value)
            || (is_variable && is_set && self.offer_value(name.class, Place::Setting, value))
    }

    /// The inside of the string that opens at `open`.
    fn quoted(&self, open: usize) -> Option<Range<usize>> {
        let text = self.text;
        let quote = text.at(open);
        if quote == b'{' && text.before(open) == b'=' {
            // ODBC puts an awkward password in braces, where a template puts a name.
            let end = text.run(open, 100, |byte| byte != b'}' && byte > b' ');
            return (text.at(end) == b'}' && is_random(&text[open..end]) && end - open > 8)
                .then_some(open + 1..end);
        }
        if !is_quote(quote) {
            return [("“", "”"), ("‘", "’"), ("「", "」"), ("« ", " »"), ("«", "»"), ("„", "“")]
                .iter()
                .find_map(|(left, right)| {
                    let start = text.has(open, left).then_some(open + left.len())?;
                    Some(start..start + text.line_after(start).find(right)?)
                });
        }
        let is_triple = text.ahead(open, 3) == [quote; 3];
        let (start, depth) = (open + if is_triple { 3 } else { 1 }, self.view.spelling(open));
        let rest = text.ahead(start, QUOTED);
        for end in memchr::memchr2_iter(quote, b'\n', rest).map(|found| start + found) {
            let is_deeper = self.view.spelling(end) > depth;
            match text[end] {
                b'\n' if is_deeper => {}
                b'\n' => return None,
                _ if is_deeper => {}
                // SQL and YAML double a quote to escape it.
                b'\''
                    if !is_triple
                        && end > start
                        && (text.at(end + 1) == quote || text.before(end) == quote)
                        && (is_alnum(text.at(end + 1)) || is_alnum(text.at(end + 2))) => {}
                // What looked like an opening quote closed a string, and this one opens the next.
                _ if is_alnum(text.at(end + 1)) && !is_alnum(text.before(end)) => return None,
                _ => return Some(start..end),
            }
        }
        None
    }

    fn bare_end(&self, start: usize, most: usize) -> usize {
        let text = self.text;
        // After a plain separator, an encoded space or `&` is part of the value.
        let separator = text.run_back(start, 40, is_name).saturating_sub(1);
        let is_encoded = self.view.spelling(separator) == Spelling::Percent;
        let limit = start + text.ahead(start, most).len();
        let mut end = start;
        while end < limit {
            let is_data = || {
                !is_encoded
                    && !is_line_end(text[end])
                    && self.view.spelling(end) == Spelling::Percent
            };
            if !is_alnum(text[end]) && ends_value(text, start, end) && !is_data() {
                break;
            }
            end += 1;
        }
        start + trimmed(text.ahead(start, end - start)).len()
    }
}

/// Whether a user is given just before `at`, which makes `pass` or `pwd` a password.
pub(super) fn is_near_user(text: &[u8], at: usize) -> bool {
    static USER_KEYS: WordSet = WordSet::new("user username uid login email");
    let mut keys = text.behind(at, 80).split(|byte| b":=".contains(byte));
    keys.any(|lead| words(lead).last().is_some_and(|word| USER_KEYS.has(word)))
}

/// The end of a value such as `qhzt wkvn bxre jdlu`, whose first group is `first`.
fn groups_end(text: &[u8], first: Range<usize>) -> usize {
    let mut end = first.end;
    while (4..=8).contains(&first.len()) && text.at(end) == b' ' && end - first.start < 100 {
        let next = text.run(end + 1, 9, is_alnum);
        if next - end - 1 != first.len() || is_sentence_word(&text[end + 1..next]) {
            break;
        }
        end = next;
    }
    if end > first.end && is_grouped(&text[first.start..end]) { end } else { first.end }
}

fn ends_value(text: &[u8], start: usize, at: usize) -> bool {
    let next = text.at(at + 1);
    let field_follows = || {
        let name = text.run(at + 1, 40, |byte| is_name(byte) || (byte == b' ' && text[at] == b';'));
        let has_sign =
            text.at(name) == b'=' || (text.at(name) == b':' && text.before(start) == b':');
        let is_field = name > at + 1 && has_sign && text.at(name + 1) != b'=';
        is_field
            && (name - at <= 5 || !is_mixed_case(&text[at..name]) || !is_random(&text[at..name]))
    };
    match text[at] {
        b'"' | b'`' => true,
        b'\'' => !is_alnum(next) || !is_alnum(text.before(at)),
        b'&' => (next == b'&' && is_blank(text.at(at + 2))) || field_follows(),
        b';' | b',' => {
            !next.is_ascii_graphic() || is_quote(next) || b")}\\".contains(&next) || field_follows()
        }
        b'}' => next == b')' && at - start <= 2,
        b'<' => next == b'/' || text.has(at, "<br"),
        // Chinese and Japanese put no space after a word; these bytes open their punctuation.
        0xe2 | 0xe3 | 0xee | 0xef => true,
        0xe4..=0xed => at > start && text[start].is_ascii(),
        byte => byte <= b' ',
    }
}

/// Without the punctuation of the sentence or the code around it.
fn trimmed(mut value: &[u8]) -> &[u8] {
    while let [rest @ .., last] = value {
        let unopened = |open| count(rest, |byte| *byte == open) <= count(rest, |byte| byte == last);
        let is_outer = match last {
            b'.' => !rest.ends_with(b"."),
            b',' | b';' | b':' | b'\\' => true,
            b')' => value.len() <= SAMPLE && unopened(b'('),
            b']' => value.len() <= SAMPLE && unopened(b'['),
            b'}' => value.len() <= SAMPLE && unopened(b'{'),
            _ => false,
        };
        if !is_outer {
            break;
        }
        value = rest;
    }
    value
}
