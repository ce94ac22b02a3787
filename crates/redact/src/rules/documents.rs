//! Files whose structure says where the secret is, and not its name alone.

use std::ops::Range;

use bstr::ByteSlice;

use super::headers;
use super::scan::Scan;
use crate::judge::{Class, Name, Place};
use crate::text::{Text, WordSet, is_base64, is_name, is_quote, is_word};

static NAME_LABELS: WordSet = WordSet::new("name key parameterkey variable output header id type");

/// `name: DB_PASSWORD` with a `value:` after it, in YAML, JSON, XML, HCL or on a command line.
pub(super) fn paired(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    let text = scan.text;
    let start = text.run_back(span.start, 80, |byte| is_name(byte) || byte == b'/');
    let label_end = text.run_back(start, 6, |byte| is_quote(byte) || b" :=>".contains(&byte));
    let is_labelled = label_end < start && NAME_LABELS.has(&text[text.word_before(label_end)]);
    // Or the name heads an object that describes the secret.
    let colon = span.end + usize::from(is_quote(text.at(span.end)));
    let is_heading =
        text.at(colon) == b':' && b"{\r\n".contains(&text.at(text.skip_blanks(colon + 1)));
    if name.is_plain_key || !(is_labelled || is_heading) {
        return false;
    }
    let mut at = span.end;
    while at < span.end + 200 {
        let end = text.run(at, 40, is_word);
        let word = text.ahead(at, end - at);
        if word.eq_ignore_ascii_case(b"name") && text.before(at) != b'/' || text.at(at) == b'}' {
            break;
        }
        let is_value = matches!(
            word,
            b"value" | b"Value" | b"ParameterValue" | b"default" | b"Default" | b"string"
        );
        let sign = text.skip_blanks(end + usize::from(is_quote(text.at(end))));
        let has_sign = b":=>".contains(&text.at(sign));
        if is_value && (has_sign || text.before(at) == b'-') {
            let start = text.skip_blanks(sign + usize::from(has_sign));
            return headers::header(
                scan,
                name.class,
                start + usize::from(is_quote(text.at(start))),
            ) || scan.value(start).is_some_and(|value| {
                let place = match (is_labelled, value.is_quoted) {
                    (false, _) => Place::Near,
                    (true, true) => Place::Literal,
                    (true, false) => Place::Setting,
                };
                scan.offer_named(name, &value, place)
            });
        }
        at = end + usize::from(word.is_empty());
    }
    false
}

/// Whether the word at `span` is the `password` of a `.netrc` entry.
pub(super) fn is_netrc(text: &[u8], span: Range<usize>) -> bool {
    let before = text.behind(span.start, 200);
    &text[span] == b"password" && before.contains_str("machine ") && before.contains_str("login ")
}

/// Every value under the `data:` or `stringData:` of a Kubernetes secret.
pub(super) fn kubernetes_data(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let start = text.run_back(at, 7, is_word);
    if at < scan.read_to.data || !matches!(&text[start..at + 4], b"data" | b"stringData") {
        return;
    }
    let block = text.run(at + 4, 5, |byte| b"\": \r".contains(&byte));
    // Logs have `"data": {` on every line.
    if text.at(block) == b'{'
        && !text.behind(at, 2000).contains_str("Secret")
        && !text.behind(at, 60).contains_str("v1")
    {
        return;
    }
    let entries = match text.at(block) {
        b'{' => json_entries(scan, block + 1),
        b'\n' => yaml_entries(scan, start, block + 1),
        _ => return,
    };
    let Some(end) = entries.last().map(|last| last.end) else { return };
    (scan.data_start, scan.read_to.data) = (start, end);
    if is_in_secret(text, start..end) {
        for entry in entries {
            scan.offer(Class::Secret, Place::Certain, entry);
        }
    }
}

/// Whether the document around `data` has `kind: Secret`, which `kubectl` prints after the data.
fn is_in_secret(text: &[u8], data: Range<usize>) -> bool {
    let before = text.behind(data.start, 2000);
    let after = text.ahead(data.end, 200);
    let before = &before[before.find_iter("apiVersion").last().unwrap_or(0)..];
    let kind = before
        .find_iter("kind")
        .last()
        .map(|at| &before[at..])
        .or_else(|| Some(&after[after.find("kind")?..]));
    kind.is_some_and(|kind| {
        let start = kind.run(4, 5, |byte| b"\"': ".contains(&byte));
        &kind[start..kind.run(start, 20, is_word)] == b"Secret"
    })
}

fn json_entries(scan: &Scan<'_>, mut at: usize) -> Vec<Range<usize>> {
    let text = scan.text;
    let string = |at| {
        scan.value(text.run(at, 120, |byte| !b"\"{}".contains(&byte)))
            .filter(|value| value.is_quoted)
    };
    let mut entries = Vec::new();
    while let Some(value) = string(at).and_then(|key| string(key.after())) {
        at = value.after();
        entries.push(value.span);
    }
    entries
}

/// The values of the lines that are indented further than `parent`, whatever prefix all lines have.
fn yaml_entries(scan: &Scan<'_>, parent: usize, first: usize) -> Vec<Range<usize>> {
    let text = scan.text;
    let column = text.line_before(parent).len();
    let mut entries = Vec::new();
    for line in
        text.line_spans(first).take_while(|line| text.ahead(line.start + column, 2).contains(&b' '))
    {
        let key = text.skip_blanks(line.start + column + 1);
        let colon = text.run(key, 253, is_name);
        if key >= line.end || colon == key || !text.has(colon, ": ") {
            // A line of a block: its own syntax tells its secrets, unless it is wrapped base64.
            if key + 16 < line.end && text[key..line.end].iter().all(|&byte| is_base64(byte)) {
                entries.push(key..line.end);
            }
        } else if let Some(value) = scan.value(text.skip_blanks(colon + 1)) {
            let end = if value.is_quoted {
                value.span.end
            } else {
                value.span.end.max(text.run(value.span.start, usize::MAX, is_base64))
            };
            entries.push(value.span.start..end);
        }
    }
    entries
}

/// The private members of the JSON Web Key whose `"kty"` is at `at`.
pub(super) fn web_key(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let is_inside = |byte| byte != b'{' && byte != b'}';
    if at < scan.read_to.data {
        return;
    }
    let start =
        text.run_back(at, at - scan.read_to.data.max(at.saturating_sub(8 << 10)), is_inside);
    (scan.data_start, scan.read_to.data) = (start, text.run(at, 8 << 10, is_inside));
    for colon in text[start..scan.read_to.data].find_iter("\":").map(|found| start + found) {
        let member = &text[text.run_back(colon, 3, is_word)..colon];
        if is_private_member(member)
            && let Some(value) = scan.value(text.skip_blanks(colon + 2))
        {
            scan.offer_value(Class::Key, Place::Literal, &value);
        }
    }
}

pub(crate) fn is_private_member(member: &[u8]) -> bool {
    matches!(member, b"d" | b"p" | b"q" | b"dp" | b"dq" | b"qi" | b"k")
}

/// `host:5432:database:user:password`, from the database on.
pub(super) fn pgpass(scan: &mut Scan<'_>, port: usize, at: usize) {
    let text = scan.text;
    // Resource names have wildcards too, with more fields before them.
    if text[port] == b'*' && text.before(port) == b':' {
        return;
    }
    let field = |at| {
        Some(text.run(at, 64, |byte| is_name(byte) || byte == b'*'))
            .filter(|&end| end > at && text.at(end) == b':')
    };
    if let Some(user) = field(at).and_then(|database| field(database + 1))
        && let Some(value) = scan.value(user + 1)
    {
        scan.offer_value(Class::Password, Place::Certain, &value);
    }
}
