//! Tells which lines of a stream must wait, because later ones may reveal a secret in them.

use bstr::ByteSlice;

use crate::rules::{TYPED_KEYS, is_private_member};
use crate::text::{is_base64, is_mixed_case};
use crate::view::View;

/// The size of the first of the whole `lines`, those that no later line can show to hold a secret.
pub(crate) fn decided_size(lines: &[u8]) -> usize {
    let (mut size, mut start, mut is_closed) = (lines.len(), lines.len(), false);
    for (below, line) in lines.lines_with_terminator().rev().enumerate() {
        let is_held = start == size;
        start -= line.len();
        if line.len() > 1000 {
            break;
        }
        let view = View::of_bytes(line);
        let line = view.text().trim_ascii_end();
        is_closed |= line.contains(&b'}') || line.contains_str("-END ");
        // A key's last line is short, and a checksum may follow it.
        let is_key = !is_closed && (is_held || below <= 2) && ends_in_base64(line);
        let is_continued =
            is_held && matches!(line, [.., b' ', b'\\'] | [.., b'"' | b'\'', b' ', b'|']);
        let is_early_field = !is_closed && below < 12 && starts_early_field(line);
        if is_key || is_continued || is_early_field {
            size = start;
        } else if below >= 12 {
            break;
        }
    }
    size.min(unnamed_data(lines).unwrap_or(size))
}

fn ends_in_base64(line: &[u8]) -> bool {
    // In a program, each line is a string of its own.
    let line = line.trim_end_with(|c| c.is_ascii_whitespace() || "\"'+,".contains(c));
    let tail = &line[line.len().saturating_sub(56)..];
    tail.len() == 56 && tail.iter().all(|&byte| is_base64(byte)) && is_mixed_case(tail)
}

/// A field of JSON that a later one may reveal: a key's `"kty"`, or the name of a form's field.
fn starts_early_field(line: &[u8]) -> bool {
    let Some((lead, value)) = line.split_once_str("\": \"") else { return false };
    let key = lead.rsplit_once_str("\"").map_or(lead, |(_, key)| key);
    value.ends_with(b",") && (is_private_member(key) || TYPED_KEYS.has(key))
}

/// Where Kubernetes data starts whose `kind`, which `kubectl` prints after it, has yet to come.
fn unnamed_data(lines: &[u8]) -> Option<usize> {
    let version = memchr::memmem::find_iter(lines, "apiVersion").last()?;
    let mut following = lines[version..].lines();
    let is_core = following.next()?.contains_str("v1");
    let has_data = following.next().is_none_or(|line| line.contains_str("data"));
    let is_named =
        lines[version..].contains_str("kind: ") || lines[version..].contains_str("\"kind\"");
    (is_core && has_data && !is_named)
        .then(|| lines[..version].rfind_byte(b'\n').map_or(0, |at| at + 1))
}
