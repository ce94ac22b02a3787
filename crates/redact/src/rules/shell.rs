//! Reads the words of a command line around a position, wherever in a text the command stands.

use super::scan::Scan;
use super::values::Value;
use crate::text::{Text, is_blank, is_line_end, is_url_safe};

/// The words of the command that leads up to `at`, the nearest first.
pub(super) fn words_before(text: &[u8], at: usize) -> impl Iterator<Item = &[u8]> {
    let near = text.behind(at, 400);
    let is_continued =
        |end: usize| matches!(near[..end].trim_ascii_end(), [.., b'\\' | b'^'] | [.., b' ', b'`']);
    let start = memchr::memrchr_iter(b'\n', near).find(|&end| !is_continued(end)).unwrap_or(0);
    let is_gap = |byte: &u8| matches!(byte, 0..=b' ' | b'`' | b'"' | b'\'' | b'(' | b'/');
    let words = near[start..].rsplit(is_gap).filter(|word| !word.is_empty());
    let words =
        words.take_while(|word| !matches!(*word, b"|" | b"&&" | b"||" | [.., b';'])).take(40);
    words.map(|word| {
        let word = word.strip_suffix(b".exe").unwrap_or(word);
        // Without a diff mark, a prompt, or text in another script.
        let start = word.run_back(word.len(), 32, is_url_safe);
        word[start..]
            .strip_prefix(b"-")
            .filter(|name| !name.starts_with(b"-"))
            .unwrap_or(&word[start..])
    })
}

/// The arguments from `at` to the end of the command, over continued lines.
pub(super) fn arguments<'s>(scan: &'s Scan<'_>, mut at: usize) -> impl Iterator<Item = Value> + 's {
    let text = scan.text;
    let next = move || {
        let mut start = text.skip_blanks(at);
        if text.at(start) == b'\\' && is_line_end(text.at(start + 1)) {
            let below = start + text.line_after(start).len() + 1;
            start = text.skip_blanks(below + text.shared_prefix(start, below));
        }
        let value = scan.value(start).filter(|_| !b"|&;<>#".contains(&text.at(start)))?;
        at = value.after();
        // In `NAME="two words"` the quoted part belongs to the argument.
        if let Some(part) =
            scan.value(at).filter(|part| part.is_quoted && !is_blank(text.at(at + 1)))
        {
            at = part.after();
        }
        Some(value)
    };
    std::iter::from_fn(next).take(16)
}

/// Whether the unquoted `argument` is a flag.
pub(super) fn is_flag(text: &[u8], argument: &Value) -> bool {
    !argument.is_quoted && text[argument.span.start] == b'-'
}
