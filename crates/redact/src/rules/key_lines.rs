//! Lines from the middle of a private key, which have only their width to give them away.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bstr::ByteSlice;

use super::private_keys::{FULL_LINE, GAP, KIND, continues, is_key_material, next_line};
use super::scan::Scan;
use crate::text::{Text, WordSet, is_base64};

/// An RSA key of 8192 bits has this many lines.
const MOST_LINES: usize = 100;
/// How a structure, an image, a document, a font and an archive open in base64.
const OPENINGS: &str = "MI MFkw MHYw iVBOR /9j/ R0lGOD UklGR JVBER d09G H4sI UEsDB /Td6WF KLUv/";

static PUBLIC_WORDS: WordSet = WordSet::new(
    "cert certs certificate crt cer csr fullchain pub public pubkey signature sig attachment \
     image png jpg pdf gz zip encoding sha digest checksum",
);
static PRIVATE_WORDS: WordSet = WordSet::new("private priv privkey secret id");

/// Two or more such lines, of which the first may end at `end`.
pub(super) fn starting(scan: &mut Scan<'_>, end: usize) {
    let text = scan.text;
    let Some(first) = line(text, end).filter(|_| end > scan.read_to.key_lines) else { return };
    let mut lines = vec![first.clone()];
    while let Some(next) = lines.last().and_then(|last| line_below(text, last)) {
        lines.push(next);
    }
    let span = first.start..lines[lines.len() - 1].end;
    scan.read_to.key_lines = span.end;
    let is_other = || {
        OPENINGS.split(' ').any(|opening| text[first.clone()].starts_with_str(opening))
            || is_armoured(text, span.clone())
            || is_called_public(text.behind(first.start, 80))
            || is_other_data(lines.iter().map(|line| &text[line.clone()]))
    };
    if (2..=MOST_LINES).contains(&lines.len()) && !is_other() {
        scan.report(span, KIND);
    }
}

/// The line that ends at `end`, if it is base64 as wide as PEM or OpenSSH writes it.
fn line(text: &[u8], end: usize) -> Option<Range<usize>> {
    let run = text.run_back(end, 72, |byte| is_base64(byte) && byte != b'=');
    let start = run + usize::from(matches!(end - run, 65 | 71) && text[run] == b'+');
    let is_labelled = text.before(run) == b'='
        || (text.before(run) == b'-' && text.before(run - 1).is_ascii_alphanumeric());
    (matches!(end - start, 64 | 70)
        && !is_labelled
        && is_key_material(&text[start..end], FULL_LINE))
    .then_some(start..end)
}

/// A log repeats its prefix on every line, where a list of hashes names another file on each.
fn line_below(text: &[u8], above: &Range<usize>) -> Option<Range<usize>> {
    let next = line(text, next_line(text, above.end, GAP)?.end)?;
    let gap = &text[above.end..next.start];
    let letters = |at| text.line_before(at).iter().rev().filter(|byte| byte.is_ascii_alphabetic());
    let is_alike = letters(next.start).zip(letters(above.start)).all(|(one, other)| one == other);
    (gap.contains(&b'\n') && continues(gap) && !gap.contains(&b'"') && is_alike).then_some(next)
}

/// Armour says itself whether its lines are private.
fn is_armoured(text: &[u8], lines: Range<usize>) -> bool {
    let (before, after) = (text.behind(lines.start, 500), text.ahead(lines.end, 2 * GAP));
    before.rfind("BEGIN ") > before.rfind("END ")
        || after.find("--END ").is_some_and(|at| !after[..at].contains_str("BEGIN "))
}

/// Whether the command or heading `above` names something public, and nothing that could be a key.
fn is_called_public(above: &[u8]) -> bool {
    let names_key = above.contains_str("key") && !above.contains_str("pub");
    PUBLIC_WORDS.occurs_in(above) && !PRIVATE_WORDS.occurs_in(above) && !names_key
}

/// A key is noise. Text and most files repeat their bytes, and a certificate has named fields.
fn is_other_data<'t>(lines: impl Iterator<Item = &'t [u8]>) -> bool {
    let (mut is_noise, mut data) = (false, Vec::new());
    for line in lines {
        // OpenSSH's width is no multiple of four, and nothing else uses it.
        let Ok(mut bytes) = STANDARD.decode(line) else { return false };
        data.extend_from_slice(&bytes);
        bytes.sort_unstable();
        bytes.dedup();
        // Of 48 random bytes, about 44 differ.
        is_noise |= bytes.len() >= 38;
    }
    !is_noise || [b"\x06\x03\x55\x04", b"\x06\x03\x55\x1d"].iter().any(|id| data.contains_str(id))
}
