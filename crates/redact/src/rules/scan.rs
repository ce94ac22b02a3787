//! One search through a text: what it has found, and how far each kind of rule has read.

use std::ops::Range;

use crate::finding::Finding;
use crate::judge::{self, Class, Place};
use crate::view::View;

pub(super) struct Scan<'v> {
    pub view: &'v View<'v>,
    pub text: &'v [u8],
    pub found: Vec<Finding>,
    pub read_to: ReadTo,
    /// Where the latest table or block of data starts. It ends at `read_to.data`.
    pub data_start: usize,
}

/// The positions before which rules need not look again. They keep time linear.
#[derive(Default)]
pub(super) struct ReadTo {
    pub names: usize,
    pub private_key: usize,
    /// Lines of base64 without armour.
    pub key_lines: usize,
    /// Tables and blocks of data.
    pub data: usize,
    /// A long unquoted value.
    pub value: usize,
    /// The words after a mention of a password or of logging in.
    pub sentence: usize,
    /// Lines that may ask for the line below.
    pub prompt: usize,
    /// Clauses in other languages that held no password, and those that held no token.
    pub clause: [usize; 2],
}

impl<'v> Scan<'v> {
    pub(super) fn new(view: &'v View<'v>) -> Self {
        Self {
            view,
            text: view.text(),
            found: Vec::new(),
            read_to: ReadTo::default(),
            data_start: 0,
        }
    }

    pub(super) fn report(&mut self, span: Range<usize>, kind: &'static str) {
        if !span.is_empty() {
            self.found.push(Finding { span, kind });
        }
    }

    /// Reports `span` if it is a secret, and says whether it was.
    pub(super) fn offer(&mut self, class: Class, place: Place, span: Range<usize>) -> bool {
        let value = self.text.get(span.clone()).unwrap_or_default();
        let is_secret = judge::is_secret(class, place, value);
        if is_secret {
            self.report(span, class.kind());
        }
        is_secret
    }
}
