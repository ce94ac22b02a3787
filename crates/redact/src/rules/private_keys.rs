//! Private keys: between their armour lines, cut at either end, or with no armour at all.
//!
//! Lines may carry any prefix, so a key is followed from one run of base64 to the next.

use std::ops::Range;

use bstr::ByteSlice;

use super::scan::Scan;
use crate::judge::is_random;
use crate::text::{Text, count, is_base64, is_blank, is_mixed_case, is_quote};

pub(super) const KIND: &str = "private-key";
/// A run of base64 this long is a line of a key, and not a word in a line's prefix.
pub(super) const FULL_LINE: usize = 40;
/// The most bytes between two lines of a key: a log prefix, or quotes and indentation.
pub(super) const GAP: usize = 160;
/// The most bytes of headers, such as `DEK-Info`, before the first line.
const HEADERS: usize = 500;

/// The words `PRIVATE KEY` at `at..end`.
pub(super) fn armour(scan: &mut Scan<'_>, at: usize, end: usize) {
    let text = scan.text;
    let label = &text[text
        .run_back(at, 30, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ')
        ..at];
    let dashes = text.run(end, 7, |byte| byte.is_ascii_uppercase() || byte == b' ');
    if at < scan.read_to.private_key || text.at(dashes) != b'-' {
        return;
    }
    if label.contains_str("BEGIN ") {
        body(scan, text.run(dashes, 5, |byte| byte == b'-'), HEADERS);
    } else if label.contains_str("END ") {
        headless(scan, at - label.len());
    }
}

/// The body of a key, which starts the same way in every key of one format.
pub(super) fn bare(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let is_private = match text.ahead(at, 12) {
        // A sequence that opens with version 0, where certificates and public keys nest another.
        [
            b'M',
            b'I',
            b'I',
            _,
            _,
            _,
            b'I' | b'A' | b'Q' | b'w' | b'g',
            b'B',
            b'A',
            b'A' | b'D',
            ..,
        ] => true,
        start => ["MHcCAQEE", "MIGHAgEAMB", "MC4CAQAw", "b3BlbnNzaC1r"]
            .iter()
            .any(|known| start.starts_with_str(known)),
    };
    if is_private && at >= scan.read_to.private_key && !text.before(at).is_ascii_alphanumeric() {
        body(scan, at, 1);
    }
}

/// PuTTY's `Private-Lines: 14`, from the number on.
pub(super) fn putty(scan: &mut Scan<'_>, at: usize) {
    if at >= scan.read_to.private_key {
        body(scan, at, GAP);
    }
}

/// OpenVPN's static key, whose lines are hex, from the middle of its `BEGIN` line on.
pub(super) fn static_key(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let digits = |line: Range<usize>| {
        let start = text.run_back(line.end, 64, |byte| byte.is_ascii_hexdigit());
        (line.end - start >= 32).then_some(start..line.end)
    };
    let below = at + text.line_after(at).len() + 1;
    if text.at(below - 1) == b'\n'
        && let Some(key) =
            text.line_spans(below).map_while(digits).reduce(|key, line| key.start..line.end)
    {
        scan.report(key, KIND);
    }
}

/// Reports the key whose first line starts within `reach` of `at`.
pub(super) fn body(scan: &mut Scan<'_>, at: usize, reach: usize) {
    let text = scan.text;
    let Some(first) = next_line(text, at, reach).or_else(|| stump(text, at)) else { return };
    let mut end = first.end;
    while let Some(line) =
        next_line(text, end, GAP).filter(|line| continues(&text[end..line.start]))
    {
        end = line.end;
    }
    // The last line is short, and PGP adds a checksum line.
    let near = text.ahead(end, 2 * GAP);
    match near.find("-----END").or_else(|| near.find("---- END")) {
        Some(armour) if count(&near[..armour], |&byte| byte == b'\n') <= 6 => {
            let line = near[..armour].rfind_byte(b'\n').unwrap_or(armour);
            let last = near[..line].iter().rposition(u8::is_ascii_alphanumeric);
            end = last.map_or(end, |last| text.run(end + last, line - last, is_base64));
        }
        _ => end = stump(text, end).map_or(end, |stump| stump.end),
    }
    scan.read_to.private_key =
        end + near.find("END").filter(|_| near.contains_str("--")).map_or(0, |at| at + 40);
    // A diff's `+` is base64 too.
    let is_marked = text[first.start] == b'+' && first.len() % 2 == 1;
    scan.report(first.start + usize::from(is_marked)..end, KIND);
}

/// The next full line of a key that starts within `reach` of `at`, with no armour before it.
pub(super) fn next_line(text: &[u8], mut at: usize, reach: usize) -> Option<Range<usize>> {
    let limit = text.len().min(at + reach);
    while at < limit && !text.has(at, "---") {
        let end = text.run(at, usize::MAX, is_base64);
        if is_key_material(&text[at..end], FULL_LINE) {
            return Some(at..end);
        }
        at = end.max(at + 1);
    }
    None
}

/// Between two lines of one key there is one line break at most, and no text after the first.
pub(super) fn continues(gap: &[u8]) -> bool {
    let trailer = gap.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let breaks = gap
        .split(|&byte| byte == b'\n')
        .skip(1)
        .filter(|line| line.iter().any(u8::is_ascii_alphabetic));
    let last = gap.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    !trailer.iter().any(u8::is_ascii_alphabetic)
        && breaks.count() <= usize::from(last.iter().any(u8::is_ascii_alphabetic))
        && count(gap, |&byte| byte == b'\n') <= 2
}

/// The piece of a line where the key was cut: on the line after `at`, or just after it.
fn stump(text: &[u8], at: usize) -> Option<Range<usize>> {
    let line = text.run(at, 8, |byte| is_blank(byte) || is_quote(byte) || b"\r,+".contains(&byte));
    let mut at = line + usize::from(text.at(line) == b'\n');
    let limit = at + if at > line { text.line_after(at).len().min(GAP) } else { 1 };
    while at < limit {
        let end = text.run(at, 200, is_base64);
        if is_key_material(text.ahead(at, end - at), 12) && !text.has(end, "...") {
            return Some(at..end);
        }
        at = end + 1;
    }
    None
}

pub(super) fn is_key_material(run: &[u8], least: usize) -> bool {
    run.len() >= least && is_mixed_case(run) && is_random(run)
}

/// The lines above an `END` line at `at` whose `BEGIN` line was cut off.
fn headless(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let (mut span, mut line_start) = (None::<Range<usize>>, at - text.line_before(at).len());
    let mut last_end = None;
    while line_start > scan.read_to.private_key {
        let line = text.line_before(line_start - 1);
        line_start -= line.len() + 1;
        let end =
            line_start + line.iter().rposition(|&byte| is_base64(byte)).map_or(0, |last| last + 1);
        let start = text.run_back(end, end - line_start, is_base64);
        let is_last = last_end.is_none();
        let last_end = *last_end.get_or_insert(end);
        if is_key_material(&text[start..end], if span.is_some() { 12 } else { FULL_LINE }) {
            span = Some(start..last_end);
        } else if !is_last {
            break;
        }
    }
    scan.read_to.private_key = at;
    if let Some(span) = span {
        scan.report(span, KIND);
    }
}
