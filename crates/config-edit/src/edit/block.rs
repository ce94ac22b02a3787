//! A tool's text between two markers, in a file that is the user's.

use std::ops::Range;

use super::piece::{Claim, Content};
use crate::error::Error;
use crate::text::{append_paragraph, newline, remove_paragraph};

/// How alike a line must be to one of the tool's to count as a reworded copy of it.
const REWORDED: f32 = 0.7;

pub fn put(text: &mut String, body: &str, claim: &Claim) -> Result<bool, Error> {
    let [start, end] = markers(claim.owner);
    let lines: Vec<_> = [start.as_str()].into_iter().chain(body.lines()).chain([&*end]).collect();
    let blocks = find(text, claim.owner)?;
    for copy in blocks.iter().skip(1).rev() {
        remove(text, copy.clone(), body, claim);
    }
    match blocks.first().cloned() {
        None => append_paragraph(text, &lines.join(newline(text))),
        Some(block) if text[block.clone()].lines().eq(lines.iter().copied()) => {}
        Some(block) => {
            let added = added_lines(&text[block.clone()], body, claim);
            let replacement = [lines, added].concat().join(newline(text));
            text.replace_range(block, &replacement);
        }
    }
    // A body that holds a marker would break the file.
    find(text, claim.owner)?;
    Ok(!blocks.is_empty())
}

pub fn take(text: &mut String, body: &str, claim: &Claim) -> Result<(), Error> {
    for block in find(text, claim.owner)?.into_iter().rev() {
        remove(text, block, body, claim);
    }
    Ok(())
}

fn remove(text: &mut String, block: Range<usize>, body: &str, claim: &Claim) {
    let added = added_lines(&text[block.clone()], body, claim).join(newline(text));
    if added.is_empty() {
        remove_paragraph(text, block);
    } else {
        text.replace_range(block, &added);
    }
}

/// The lines that the user wrote among the tool's. A block with no line that the tool knows is
/// taken for another version of the tool's text.
fn added_lines<'a>(block: &'a str, body: &str, claim: &Claim) -> Vec<&'a str> {
    let recorded = claim.recorded.iter().filter_map(|content| match content {
        Content::Block { body, .. } => Some(body.as_str()),
        _ => None,
    });
    let known: Vec<_> = recorded.chain([body]).flat_map(str::lines).collect();
    let mut inside: Vec<_> = block.lines().skip(1).collect();
    inside.pop();
    let (ours, added): (Vec<_>, Vec<_>) = inside
        .into_iter()
        .filter(|line| !line.trim().is_empty())
        .partition(|line| !similar::get_close_matches(*line, &known, 1, REWORDED).is_empty());
    if ours.is_empty() { Vec::new() } else { added }
}

fn markers(owner: &str) -> [String; 2] {
    ["start", "end"].map(|edge| format!("<!-- {owner}:{edge} -->"))
}

/// Each block, from its start marker to its end marker. Markers must pair up.
fn find(text: &str, owner: &str) -> Result<Vec<Range<usize>>, Error> {
    let [start, end] = markers(owner);
    let unpaired = |line, marker: &str, partner: &str| Error::Malformed {
        line,
        cause: format!("`{marker}` has no `{partner}`; mend or delete the block"),
    };
    let (mut blocks, mut open, mut offset) = (Vec::new(), None, 0);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let at = offset + line.len() - line.trim_start().len();
        offset += line.len();
        if line.trim() == start {
            if let Some((_, earlier)) = open.replace((at, number)) {
                return Err(unpaired(earlier, &start, &end));
            }
        // Text appended to a file without a final newline lands on the end marker's line.
        } else if line.trim_start().starts_with(&end) {
            let (from, _) = open.take().ok_or_else(|| unpaired(number, &end, &start))?;
            blocks.push(from..at + end.len());
        }
    }
    open.map_or(Ok(blocks), |(_, number)| Err(unpaired(number, &start, &end)))
}
