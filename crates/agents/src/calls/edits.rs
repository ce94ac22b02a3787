//! The diff of an edit, from the best record that there is of it.

use serde_json::Value;
use trajectory_format::Options;
use trajectory_format::diff::{self, Replacement};
use trajectory_format::json::{field, list};

use crate::logs::json::Json;
use crate::logs::patch;

const OLD_TEXT: &[&str] = &["oldString", "old_string", "old_str", "old_text", "search"];
const NEW_TEXT: &[&str] = &[
    "newString",
    "new_string",
    "new_str",
    "new_text",
    "replace",
    "content",
    "file_text",
    "code_edit",
];

/// What a log may record of an edit besides its call.
#[derive(Default)]
pub struct EditRecord<'a> {
    /// The whole file before it.
    pub before: Json<'a>,
    /// The whole file after it.
    pub after: Json<'a>,
    /// A unified diff.
    pub diff: Json<'a>,
    pub is_new_file: bool,
}

pub fn diff(path: &str, arguments: &Value, record: &EditRecord, options: &Options) -> String {
    if record.after.is_text() {
        return diff::unified(path, &record.before.text(), &record.after.text(), options);
    }
    let recorded = record.diff.text();
    let hunks = diff::hunks(&recorded);
    if hunks.starts_with("@@") {
        return patch::unified(path, hunks, options);
    }
    let blocks = search_and_replace_blocks(field(arguments, &["diff"]));
    let mut pieces: Vec<_> = blocks.iter().map(|[old, new]| (&**old, &**new)).collect();
    let edits = list(&arguments["edits"]).iter().chain(list(&arguments["operations"]));
    pieces.extend(edits.chain([arguments]).map(|it| (field(it, OLD_TEXT), field(it, NEW_TEXT))));
    let pieces = pieces.into_iter().map(|(old, new)| Replacement { old, new, all: false });
    diff::replaced(path, None, &Vec::from_iter(pieces), options)
}

/// The two sides of each block that runs from `<<<<<<< SEARCH` over `=======` to
/// `>>>>>>> REPLACE`. Cline draws the outer lines with `-` and `+`.
fn search_and_replace_blocks(text: &str) -> Vec<[String; 2]> {
    let is_marker = |line: &str, signs: &[char], word: &str| {
        let rest = line.trim_start_matches(signs);
        line.len() - rest.len() >= 3 && rest.trim().trim_end_matches('>') == word
    };
    let (mut blocks, mut side) = (Vec::<[String; 2]>::new(), None);
    for line in text.split_inclusive('\n') {
        if is_marker(line, &['<', '-'], "SEARCH") {
            blocks.push(Default::default());
            side = Some(0);
        } else if side == Some(0) && is_marker(line, &['='], "") {
            side = Some(1);
        } else if is_marker(line, &['>', '+'], "REPLACE") {
            side = None;
        } else if let Some((side, block)) = side.zip(blocks.last_mut()) {
            // Roo Code opens a block with line numbers and a rule.
            let is_preamble = line.starts_with(":start_line:")
                || line.starts_with(":end_line:")
                || line.trim_end() == "-------";
            if !(is_preamble && side == 0 && block[0].is_empty()) {
                block[side].push_str(line);
            }
        }
    }
    blocks
}
