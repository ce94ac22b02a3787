//! Lines, line endings and the byte order mark.

use std::ops::Range;

/// The byte order mark.
pub const BOM: &str = "\u{feff}";

/// The text after any byte order mark.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

/// The ending of the first line, which new lines copy.
pub fn newline(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((line, _)) if line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Adds `paragraph` after a blank line. A text without a final newline stays without one.
pub fn append_paragraph(text: &mut String, paragraph: &str) {
    let newline = newline(text);
    text.push_str(&if text.is_empty() {
        format!("{paragraph}{newline}")
    } else if text.ends_with('\n') {
        format!("{newline}{paragraph}{newline}")
    } else {
        format!("{newline}{newline}{paragraph}")
    });
}

/// The exact inverse of [`append_paragraph`], wherever the paragraph now stands.
pub fn remove_paragraph(text: &mut String, mut range: Range<usize>) {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    if after.is_empty() {
        let gap = ["\r\n\r\n", "\n\n"].into_iter().find(|gap| before.ends_with(gap));
        range.start -= gap.map_or(0, str::len);
    } else if let Some(ending) = ["\r\n", "\n"].into_iter().find(|end| after.starts_with(end)) {
        range.end += ending.len();
        if before.strip_suffix(ending).is_some_and(|rest| rest.ends_with('\n')) {
            range.start -= ending.len();
        }
    }
    text.replace_range(range, "");
}
