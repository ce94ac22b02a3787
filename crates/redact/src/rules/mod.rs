//! The built-in rules. One pass finds provider tokens; another runs a rule where its keyword is.

mod answers;
mod asking;
mod assignments;
mod blocks;
mod calls;
mod catalog;
mod columns;
mod documents;
mod flags;
mod foreign;
mod forms;
mod headers;
mod key_lines;
mod keywords;
mod matcher;
mod mentions;
mod operands;
mod private_keys;
mod prose;
mod providers;
mod runs;
mod scan;
mod shape;
mod shell;
mod stores;
mod unnamed;
mod urls;
mod values;

pub(crate) use documents::is_private_member;
pub(crate) use forms::{FIELD_KEYS, REFERENCE_KEYS, TYPED_KEYS};
use scan::Scan;

use crate::finding::Finding;
use crate::judge::{Name, Place};
use crate::view::View;

/// What a search has found, by places in the text as written.
pub(crate) struct Found {
    /// In no order.
    pub secrets: Vec<Finding>,
    /// The start of a table or a block of data that runs to the end of the text.
    pub open_block: Option<usize>,
}

pub(crate) fn find(view: &View<'_>) -> Found {
    let mut scan = Scan::new(view);
    providers::scan(&mut scan);
    keywords::scan(&mut scan);
    unnamed::scan(&mut scan);
    let is_open = scan.read_to.data > 0 && scan.read_to.data + 4 >= scan.text.len();
    let open_block = is_open.then(|| view.origin(scan.data_start).start);
    Found { secrets: view.to_raw(scan.found), open_block }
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
    if output.len() > answers::LONGEST {
        return Vec::new();
    }
    let view = View::new(output);
    let mut scan = Scan::new(&view);
    answers::output(&mut scan, command.as_bytes());
    view.to_raw(scan.found)
}
