//! Matches one shape of `providers.txt`, whose head explains the notation.

use std::ops::Range;

use bstr::ByteSlice;

use crate::judge::{is_masked, is_random, is_wordy};
use crate::text::{Text, is_alnum, is_url_safe};

/// A cut token of this many generated characters is still removed.
const STUMP: usize = 16;
/// How much of a token is read to judge it.
const SAMPLE: usize = 256;

/// The secret, if the text at `at` has the `shape` that starts the given line.
pub(super) fn matches(shape: &[u8], text: &[u8], at: usize) -> Option<Range<usize>> {
    let (mut rest, mut start, mut end) = (shape, at, at);
    // How many bytes were literal, and the longest generated part.
    let (mut fixed, mut body) = (0, at..at);
    let mut open_ended = None;
    loop {
        let closed_by = |close| rest.find_byte(close).map(|at| (&rest[1..at], &rest[at + 1..]));
        match *rest.first()? {
            b' ' => break,
            b'<' => (start, rest) = (end, &rest[1..]),
            b'(' => {
                let (choices, after) = closed_by(b')')?;
                let fits = |choice: &&[u8]| text[end..].starts_with(choice);
                let size = choices.split_str("|").filter(fits).map(<[u8]>::len).max()?;
                (end, fixed, rest) = (end + size, fixed + size, after);
            }
            b'{' => {
                let (part, after) = closed_by(b'}')?;
                let (accept, sizes, is_open) = part_of(part, fixed)?;
                let part = end..text.run(end, sizes.end, accept);
                if part.len() < sizes.start {
                    return None;
                }
                (end, rest, open_ended) = (part.end, after, is_open.then_some(accept));
                if part.len() > body.len() {
                    body = part;
                }
            }
            literal if text.at(end) == literal => {
                (end, fixed, rest) = (end + 1, fixed + 1, &rest[1..])
            }
            _ => return None,
        }
    }
    let body = &text[body];
    let is_distinctive = fixed >= 4 && (open_ended.is_some() || text[at].is_ascii_uppercase());
    let is_generated = match (is_distinctive, open_ended) {
        (true, None) if body.len() <= STUMP => true, // Too short to tell from words.
        (true, _) => !is_wordy(body),
        (false, _) => is_random(body),
    };
    if !is_generated || is_masked(body) || body.contains_str("EXAMPLE") {
        return None;
    }
    match open_ended {
        Some(accept) => end = text.run(end, usize::MAX, accept),
        // With so little to go by, the token must stand alone.
        None if is_alnum(text.at(end))
            || (!is_distinctive
                && matches!(text.before(at), b'-' | b'_')
                && is_alnum(text.before(at - 1))) =>
        {
            return None;
        }
        None => {}
    }
    Some(start..text.run_back(end, end - start, |byte| byte == b'.'))
}

type Accept = fn(u8) -> bool;

/// The class of a part, its least and greatest size, and whether it may go on past that.
fn part_of(part: &[u8], fixed: usize) -> Option<(Accept, Range<usize>, bool)> {
    let (class, sizes) = part.split_at(part.run(0, 8, is_alnum));
    let accept: Accept = match class {
        b"uuid" => return Some((|byte| byte.is_ascii_hexdigit() || byte == b'-', 36..36, false)),
        b"digit" => |byte| byte.is_ascii_digit(),
        b"hex" => |byte| byte.is_ascii_hexdigit(),
        b"word" => |byte| byte.is_ascii_lowercase(),
        b"lower" => |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(),
        b"upper" => |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit(),
        b"alnum" => is_alnum,
        b"url" => is_url_safe,
        b"dotted" => |byte| is_url_safe(byte) || matches!(byte, b'.' | b'~'),
        b"base64" => |byte| is_url_safe(byte) || matches!(byte, b'+' | b'/'),
        b"padded" => |byte| is_url_safe(byte) || matches!(byte, b'+' | b'/' | b'=' | b'.'),
        b"path" => |byte| is_url_safe(byte) || matches!(byte, b'.' | b'~' | b'/' | b'@'),
        _ => return None,
    };
    let number =
        |digits: &[u8]| digits.iter().fold(0, |sum, digit| sum * 10 + usize::from(digit - b'0'));
    let (sign, sizes) = sizes.split_first()?;
    Some(match sizes.iter().position(|&byte| byte == b'-') {
        Some(dash) => (accept, number(&sizes[..dash])..number(&sizes[dash + 1..]), false),
        None if *sign == b'=' => (accept, number(sizes)..number(sizes), false),
        None => {
            let issued = number(sizes);
            let least = if fixed >= 4 { issued.min(STUMP) } else { issued * 5 / 8 };
            (accept, least..SAMPLE, true)
        }
    })
}
