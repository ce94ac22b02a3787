//! Reads one escape: a colour code, a backslash or percent escape, or an HTML entity.

use std::borrow::Cow;

use bstr::ByteSlice;
use memchr::memchr;

use crate::marker;
use crate::text::{Text, is_url_safe};

pub(crate) const ESC: u8 = 0x1b;

/// How a character was written, from the outermost layer of quoting to the innermost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spelling {
    Plain,
    /// Escaped this many times over.
    Escaped(u8),
    Percent,
}

pub(crate) struct Escape {
    pub start: usize,
    /// A colour code has none.
    pub meaning: Option<char>,
    pub spelling: Spelling,
}

/// Reads at a backslash, `%`, `&` or ESC. Returns where to go on, and the escape that ends there.
pub(crate) fn read(raw: &[u8], at: usize) -> (usize, Option<Escape>) {
    let found = |(end, meaning), spelling| (end, Some(Escape { start: at, meaning, spelling }));
    match raw[at] {
        b'\\' => Some(backslashes(raw, at)),
        b'%' => percent(raw, at).map(|read| found(read, Spelling::Percent)),
        b'&' => entity(raw, at).map(|read| found(read, Spelling::Escaped(1))),
        _ => terminal_code(raw, at + 1).map(|end| found((end, None), Spelling::Plain)),
    }
    .unwrap_or((at + 1, None))
}

/// Each round of escaping doubles the backslashes, and adds one more before a quote.
fn backslashes(raw: &[u8], start: usize) -> (usize, Option<Escape>) {
    let at = raw.run(start, usize::MAX, |byte| byte == b'\\');
    let run = at - start;
    let spelling = Spelling::Escaped(run.trailing_zeros() as u8 + 1);
    let start = at - (1 << run.trailing_zeros());
    let found = |end, meaning| (end, Some(Escape { start, meaning, spelling }));
    let code_after =
        |skip| terminal_code(raw, at + skip).map_or((at, None), |end| found(end, None));
    match raw.get(at) {
        Some(&quote @ (b'"' | b'\'')) if run % 2 == 1 => {
            let depth = run.trailing_ones();
            let (start, spelling) = (at + 1 - (1 << depth), Spelling::Escaped(depth as u8));
            (at + 1, Some(Escape { start, meaning: Some(quote.into()), spelling }))
        }
        Some(b'n') => found(at + 1, Some('\n')),
        Some(b'r') => found(at + 1, Some('\r')),
        Some(b't') => found(at + 1, Some('\t')),
        Some(b'/') => found(at + 1, Some('/')),
        Some(b'e') => code_after(1),
        Some(b'x' | b'0') if raw.has(at, "x1b") || raw.has(at, "033") => code_after(3),
        Some(b'u') => match hex(raw, at + 1, 4) {
            Some(0x1b) => {
                terminal_code(raw, at + 5).map_or(found(at + 5, None), |end| found(end, None))
            }
            Some(unit) => found(at + 5, Some(char::from_u32(unit).unwrap_or('\u{fffd}'))),
            None => (at, None),
        },
        _ => (at, None),
    }
}

/// The end of the colour or cursor code whose ESC stands before `at`.
fn terminal_code(raw: &[u8], at: usize) -> Option<usize> {
    let last = match raw.at(at) {
        b'[' if !raw.has(at, marker::OPENING) => {
            raw.run(at + 1, 40, |byte| (b'0'..=b'?').contains(&byte))
        }
        b'(' => at + 1,
        _ => return None,
    };
    raw.at(last).is_ascii_alphabetic().then_some(last + 1)
}

/// One character in percent escapes. Nothing encodes letters or digits, so those are no escape.
fn percent(raw: &[u8], start: usize) -> Option<(usize, Option<char>)> {
    let (mut bytes, mut end) = ([0; 4], start);
    for size in 1..=bytes.len() {
        if raw.at(end) != b'%' {
            break;
        }
        end += 1;
        while raw.has(end, "25") && hex(raw, end + 2, 2).is_some() {
            end += 2;
        }
        bytes[size - 1] = hex(raw, end, 2)? as u8;
        end += 2;
        match str::from_utf8(&bytes[..size]).ok().and_then(|text| text.chars().next()) {
            Some('\x1b') if raw.has(end, "%5b") => {
                let last =
                    raw.run(end, 40, |byte| matches!(byte, b'%' | b'B' | b'b' | b'0'..=b';'));
                return raw.at(last).is_ascii_alphabetic().then_some((last + 1, None));
            }
            Some(meaning) => {
                return (!meaning.is_ascii_alphanumeric()).then_some((end, Some(meaning)));
            }
            None => {}
        }
    }
    None
}

fn entity(raw: &[u8], at: usize) -> Option<(usize, Option<char>)> {
    let (size, meaning) = match raw[at + 1..] {
        [b'q', b'u', b'o', b't', b';', ..] => (6, '"'),
        [b'#', b'3', b'4', b';', ..] => (5, '"'),
        [b'#', b'3', b'9', b';', ..] => (5, '\''),
        [b'#', b'x', b'2', b'7', b';', ..] | [b'a', b'p', b'o', b's', b';', ..] => (6, '\''),
        [b'a', b'm', b'p', b';', ..] => (5, '&'),
        [b'l', b't', b';', ..] => (4, '<'),
        [b'g', b't', b';', ..] => (4, '>'),
        _ => return None,
    };
    Some((at + size, Some(meaning)))
}

fn hex(raw: &[u8], at: usize, digits: usize) -> Option<u32> {
    let digits = raw.get(at..at + digits)?;
    digits.iter().try_fold(0, |sum, &digit| Some(sum * 16 + char::from(digit).to_digit(16)?))
}

/// Turns `+` into a space in form-encoded text, which gives itself away by its escaped punctuation.
pub(crate) fn plus_as_space(raw: &[u8]) -> Cow<'_, [u8]> {
    let is_form = |byte| is_url_safe(byte) || b"%+.~*".contains(&byte);
    let (mut text, mut end) = (Cow::Borrowed(raw), 0);
    while let Some(found) = memchr(b'%', &raw[end..]) {
        let start = raw.run_back(end + found, found, is_form);
        end = raw.run(end + found, usize::MAX, is_form);
        let field = &raw[start..end];
        let signs = ["%0A", "%22", "%27", "%3A", "%2C", "%3D+"];
        let has_sign = || signs.iter().any(|sign| field.contains_str(sign));
        // Before `@` it is a URL's password, where `+` is itself.
        if field.contains(&b'+') && raw.at(end) != b'@' && has_sign() {
            text.to_mut()[start..end].copy_from_slice(&field.replace("+", " "));
        }
    }
    text
}
