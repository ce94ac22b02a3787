//! Secrets under a column's heading: in a table, a CSV file or an `INSERT` statement.

use std::ops::Range;

use bstr::ByteSlice;

use super::scan::Scan;
use super::values::Value;
use crate::judge::{Name, Place};
use crate::text::{Text, count, is_name, is_quote};

/// Reads the rows, if the name at `span` is one of several headings.
pub(super) fn headed(scan: &mut Scan<'_>, span: Range<usize>) {
    let text = scan.text;
    let is_padding = |byte| byte == b' ' || is_quote(byte);
    let left = text.before(text.run_back(span.start, 40, is_padding));
    let right = text.at(text.run(span.end, 40, is_padding));
    let Some(separator) = [right, left].into_iter().find(|byte| b"|,\t".contains(byte)) else {
        return;
    };
    if span.start < scan.read_to.data {
        return;
    }
    let close = text.run(span.end, 300, |byte| is_name(byte) || is_padding(byte) || byte == b',');
    let values = text.run(close + 1, 20, |byte| byte.is_ascii_whitespace());
    if text.at(close) == b')' && text.has(values, "values") {
        insert(scan, span.start, close, values + "values".len());
    } else {
        table(scan, span, separator);
    }
}

fn headings(line: &[u8], separator: u8) -> Vec<Option<Name>> {
    line.split(|&byte| byte == separator).map(Name::read).collect()
}

fn insert(scan: &mut Scan<'_>, name: usize, close: usize, mut at: usize) {
    let text = scan.text;
    let names = headings(&text[text.run_back(name, 300, |byte| byte != b'(')..close], b',');
    let is_between = |byte: u8| byte.is_ascii_whitespace() || byte == b',';
    while text.at(text.run(at, 20, is_between)) == b'(' {
        scan.data_start = name;
        at = text.run(at, 20, is_between);
        for name in &names {
            let start = text.run(at + 1, 20, |byte| byte.is_ascii_whitespace());
            let string = scan.value(start).filter(|value| value.is_quoted);
            if let (Some(name), Some(string)) = (name, &string) {
                scan.offer_named(*name, string, Place::Literal);
            }
            at = text.run(string.map_or(start, |string| string.after()), 80, |byte| {
                !b",;\n".contains(&byte)
            });
        }
        scan.read_to.data = at;
    }
}

fn table(scan: &mut Scan<'_>, name: Range<usize>, separator: u8) {
    let text = scan.text;
    let (before, after) = (text.line_before(name.start), text.line_after(name.end));
    let header = &text[name.start - before.len()..name.end + after.len()];
    let titles = header
        .split(|&byte| byte == separator)
        .filter(|cell| cell.iter().any(u8::is_ascii_alphabetic));
    // A list in code has a space or a line break after each comma.
    let is_code = after.find_byteset("(){};=").is_some()
        || header.contains_str(", ")
        || header.trim_ascii_end().ends_with(b",");
    if is_code || titles.count() < 2 || text.at(name.end + after.len()) != b'\n' {
        return;
    }
    // A row in the middle of a table heads nothing.
    let above = text.line_before((name.start - before.len()).saturating_sub(1));
    let cells = |line: &[u8]| count(line, |&byte| byte == separator);
    if separator == b'|' && name.start > before.len() && cells(above) == cells(header) {
        return;
    }
    let names = headings(header, separator);
    let below = name.end + after.len() + 1;
    (scan.data_start, scan.read_to.data) = (name.start, below);
    for (number, row) in text.line_spans(below).enumerate() {
        let cells = || text[row.clone()].split(|&byte| byte == separator);
        match cells().count() == names.len() {
            true => scan.read_to.data = row.end,
            false if number == 0 => continue, // A rule under the headings.
            false => break,
        }
        let mut at = row.start;
        for (cell, name) in cells().zip(&names) {
            let is_padding = |byte| byte == b' ' || is_quote(byte);
            let start = text.run(at, cell.len(), is_padding);
            let end = text.run(start, at + cell.len() - start, |byte| {
                byte.is_ascii_graphic() && !is_quote(byte)
            });
            if let Some(name) = name {
                scan.offer_named(*name, &Value { span: start..end, is_quoted: true }, Place::Near);
            }
            at += cell.len() + 1;
        }
    }
}
