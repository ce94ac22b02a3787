//! The built-in rules. One pass finds provider tokens; another runs a rule where its keyword is.

mod answers;
mod assignments;
mod blocks;
mod catalog;
mod columns;
mod commands;
mod documents;
mod headers;
mod key_lines;
mod keywords;
mod logins;
mod mentions;
mod private_keys;
mod prose;
mod providers;
mod shape;
mod urls;
mod values;

use std::ops::Range;

pub(crate) use documents::is_private_member;

use crate::finding::Finding;
use crate::judge::{self, Class, Name, Place};
use crate::view::View;

/// The secrets in `view`, in no order.
pub(crate) fn find(view: &View<'_>) -> Vec<Finding> {
    let mut scan = Scan::new(view);
    providers::scan(&mut scan);
    keywords::scan(&mut scan);
    scan.found
}

/// The secrets that `name` reveals in `value`, when the two come as a field of structured data.
pub(crate) fn find_in_field(name: Name, value: &str) -> Vec<Finding> {
    let view = View::new(value);
    let mut scan = Scan::new(&view);
    if !headers::header(&mut scan, name.class, 0) {
        let whole = values::Value { span: 0..scan.text.trim_ascii_end().len(), is_quoted: true };
        scan.offer_named(name, &whole, Place::Literal);
    }
    view.to_raw(scan.found)
}

/// The secrets in `output` that only its `command` reveals.
pub(crate) fn find_in_output(command: &str, output: &str) -> Vec<Finding> {
    if output.len() > 8 << 10 {
        return Vec::new();
    }
    let view = View::new(output);
    let mut scan = Scan::new(&view);
    answers::output(&mut scan, command.as_bytes());
    view.to_raw(scan.found)
}

/// One search through a text.
struct Scan<'v> {
    view: &'v View<'v>,
    text: &'v [u8],
    found: Vec<Finding>,
    /// Keywords before this position are dealt with.
    resume: usize,
    /// The same for private keys, whose many lines must not be read twice.
    key_read_to: usize,
    /// The same for lines of base64 without armour.
    lines_read_to: usize,
    /// The same for tables and blocks of data.
    data_read_to: usize,
    /// The same for long unquoted values.
    value_read_to: usize,
    /// The same for the words after a mention of logging in.
    loose_read_to: usize,
}

impl<'v> Scan<'v> {
    fn new(view: &'v View<'v>) -> Self {
        Self {
            view,
            text: view.text(),
            found: Vec::new(),
            resume: 0,
            key_read_to: 0,
            lines_read_to: 0,
            data_read_to: 0,
            value_read_to: 0,
            loose_read_to: 0,
        }
    }

    fn report(&mut self, span: Range<usize>, kind: &'static str) {
        if !span.is_empty() {
            self.found.push(Finding { span, kind });
        }
    }

    /// Reports `span` if it is a secret, and says whether it was.
    fn offer(&mut self, class: Class, place: Place, span: Range<usize>) -> bool {
        let value = self.text.get(span.clone()).unwrap_or_default();
        let is_secret = judge::is_secret(class, place, value);
        if is_secret {
            self.report(span, class.kind());
        }
        is_secret
    }
}
