//! Edits as unified diffs.
//!
//! ```
//! use trajectory_format::{Options, diff};
//!
//! let diff = diff::unified("a.txt", "one\ntwo\n", "one\n2\n", &Options::default());
//! assert_eq!(diff, "--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
//! ```

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::Options;

/// Unchanged lines shown on each side of a change.
pub(crate) const CONTEXT: usize = 3;
/// After this long, the rest of a diff is still right but no longer small.
const DIFF_TIMEOUT: Duration = Duration::from_millis(500);
/// How many bytes replacements may search and write before they are shown on their own instead.
const MAX_REPLACEMENT_WORK: usize = 256 << 20;

/// A piece of a file and what took its place.
#[derive(Clone, Copy, Debug)]
pub struct Replacement<'a> {
    /// The text that was looked for.
    pub old: &'a str,
    /// The text that was put there.
    pub new: &'a str,
    /// Whether every occurrence was replaced, and not only the first.
    pub all: bool,
}

/// The diff of two versions of a file, each filtered whole. Empty when they are the same.
pub fn unified(path: &str, before: &str, after: &str, options: &Options) -> String {
    with_header(path, &compare(&options.apply(before), &options.apply(after), 0))
}

/// The diff of an edit that is recorded as replacements.
///
/// They are applied to `original` if it is known and they fit it. Otherwise each is diffed on
/// its own, and line numbers count from the start of the piece.
pub fn replaced(
    path: &str,
    original: Option<&str>,
    replacements: &[Replacement],
    options: &Options,
) -> String {
    if let Some(before) = original
        && let Some(after) = apply(before, replacements)
    {
        return unified(path, before, &after, options);
    }
    let pieces = replacements.iter().map(|piece| piece_hunks(piece.old, piece.new, 0, options));
    with_header(path, &pieces.collect::<String>())
}

/// A unified diff without its header, which is the lines above its first hunk.
pub fn hunks(diff: &str) -> &str {
    match diff.starts_with("@@") {
        true => diff,
        false => diff.find("\n@@").map_or(diff, |at| &diff[at + 1..]),
    }
}

/// The hunks of a part of a file that has `lines_above` lines before it.
pub(crate) fn piece_hunks(old: &str, new: &str, lines_above: usize, options: &Options) -> String {
    let [old, new] = [old, new].map(|text| {
        let mut text = options.apply(text);
        // The end of a piece is not the end of the file.
        if !text.is_empty() && !text.ends_with('\n') {
            text.to_mut().push('\n');
        }
        text
    });
    compare(&old, &new, lines_above)
}

/// A unified diff of these hunks. Empty when there are none.
pub fn with_header(path: &str, hunks: &str) -> String {
    if hunks.is_empty() {
        return String::new();
    }
    let path = path.replace(['\n', '\r'], " ");
    format!("--- {path}\n+++ {path}\n{hunks}")
}

/// `None` when a replacement does not fit.
pub(crate) fn apply(original: &str, replacements: &[Replacement]) -> Option<String> {
    let mut text = original.to_owned();
    let mut work = 0_usize;
    for piece in replacements {
        let (mut old, mut new) = (Cow::from(piece.old), Cow::from(piece.new));
        if !text.contains(piece.old) {
            // Models write LF whatever the file has.
            old = piece.old.replace('\n', "\r\n").into();
            new = piece.new.replace("\r\n", "\n").replace('\n', "\r\n").into();
        }
        let count = text.matches(&*old).take(if piece.all { usize::MAX } else { 1 }).count();
        work = work.saturating_add(text.len()).saturating_add(count.saturating_mul(new.len()));
        if count == 0 || (old.is_empty() && !text.is_empty()) || work > MAX_REPLACEMENT_WORK {
            return None;
        }
        text = text.replacen(&*old, &new, count);
    }
    Some(text)
}

fn compare(before: &str, after: &str, lines_above: usize) -> String {
    let mut out = String::new();
    if before == after {
        return out;
    }
    let (head, tail) = shared_ends(before.as_bytes(), after.as_bytes());
    let above = lines_above + memchr::memchr_iter(b'\n', &before.as_bytes()[..head]).count();
    let [old, new] = [before, after]
        .map(|text| text[head..text.len() - tail].split_inclusive('\n').collect::<Vec<_>>());
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    for group in similar::group_diff_ops(ops, CONTEXT) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
        let from = span(above, first.old_range().start..last.old_range().end);
        let to = span(above, first.new_range().start..last.new_range().end);
        out.push_str(&format!("@@ -{from} +{to} @@\n"));
        for op in &group {
            if op.tag() == DiffTag::Equal {
                push_lines(&mut out, ' ', &old[op.old_range()]);
            } else {
                push_lines(&mut out, '-', &old[op.old_range()]);
                push_lines(&mut out, '+', &new[op.new_range()]);
            }
        }
    }
    out
}

/// How many bytes at the start and at the end are whole lines, equal, and not needed as context.
fn shared_ends(a: &[u8], b: &[u8]) -> (usize, usize) {
    const BLOCK: usize = 64;
    let same = |(x, y): &(&[u8], &[u8])| x == y;
    let length = |(x, _): (&[u8], &[u8])| x.len();
    let prefix = a.chunks(BLOCK).zip(b.chunks(BLOCK)).take_while(same).map(length).sum();
    let (a_rest, b_rest) = (a[prefix..].rchunks(BLOCK), b[prefix..].rchunks(BLOCK));
    let suffix: usize = a_rest.zip(b_rest).take_while(same).map(length).sum();
    let head = memchr::memrchr_iter(b'\n', &a[..prefix]).nth(CONTEXT).map_or(0, |at| at + 1);
    let tail = memchr::memchr_iter(b'\n', &a[a.len() - suffix..]).nth(CONTEXT);
    (head, tail.map_or(0, |at| suffix - at - 1))
}

fn span(above: usize, lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", above + lines.start),
        1 => format!("{}", above + lines.start + 1),
        count => format!("{},{count}", above + lines.start + 1),
    }
}

fn push_lines(out: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        out.push(sign);
        out.push_str(line);
        if !line.ends_with('\n') {
            out.push_str("\n\\ No newline at end of file\n");
        }
    }
}
