//! Passwords with no name near them: those that follow a user, and those made to a policy.

use std::ops::Range;

use bstr::ByteSlice;

use super::scan::Scan;
use super::shell::words_before;
use crate::judge::{Class, Place, is_sentence_word, is_user};
use crate::text::{Text, is_alnum, is_blank, is_name, is_quote, is_symbol, words};

pub(super) fn scan(scan: &mut Scan<'_>) {
    let text = scan.text;
    let mut done = 0;
    for at in memchr::memchr3_iter(b'!', b'@', b'#', text) {
        if at < done || !is_alnum(text.before(at)) || text.at(at + 1) == b'(' {
            continue;
        }
        let is_part = |byte| is_name(byte) || is_symbol(byte);
        let start = text.run_back(at, 40, is_part);
        done = text.run(at, 60, is_part);
        let end = text.run_back(done, 1, |byte| byte == b'.');
        if text[at] == b'@' && is_user(&text[start..end]) {
            after_user(scan, start..end);
        } else if end - start >= 8 && stands_alone(text, start, end) {
            scan.offer(Class::Password, Place::Loose, start..end);
        }
    }
}

/// Whether the word is a whole string, or stands between spaces.
fn stands_alone(text: &[u8], start: usize, end: usize) -> bool {
    let (before, after) = (text.before(start), text.at(end));
    if matches!(before, b'"' | b'\'') {
        return after == before || text.has(end, "{enter}");
    }
    // `It works on Windows11!` is an exclamation.
    let is_exclaimed = || {
        text[start..end].iter().position(|&byte| is_symbol(byte)) == Some(end - start - 1)
            && words(text.line_before(start)).any(is_sentence_word)
    };
    before.is_ascii_whitespace()
        && (after.is_ascii_whitespace() || !after.is_ascii())
        && !is_exclaimed()
}

/// `ann / …` at the end of a line, from the slash on.
pub(super) fn after_slash(scan: &mut Scan<'_>, slash: Range<usize>) {
    let text = scan.text;
    let user = text.word_before(slash.start);
    if text.behind(user.start, 2) == b": "
        && text[user.clone()].iter().all(u8::is_ascii_lowercase)
        && let Some(value) = scan.value(slash.end)
        && !text.at(value.after()).is_ascii_graphic()
        && !text.has(value.after(), " / ")
    {
        scan.offer_value(Class::Password, Place::Stray, &value);
    }
}

/// `"ann@example.com", "…"`, `admin / …`, `root:…` and `./seed ann@example.com …`.
pub(super) fn after_user(scan: &mut Scan<'_>, user: Range<usize>) {
    let text = scan.text;
    let lead = text.before(user.start);
    let is_quoted = is_quote(lead) && text.at(user.end) == lead;
    let end = user.end + usize::from(is_quoted);
    let is_address = text[user.clone()].contains(&b'@');
    let (has_sign, next) = match text.ahead(end, 3) {
        _ if is_name(lead) || lead == b'/' => return,
        b" / " => (true, end + 3),
        [b',', ..] if is_quoted || lead == b'[' => (true, text.run(end + 1, 1, is_blank)),
        [b':', next, ..] if !is_quoted && *next > b' ' => (false, end + 1),
        _ if is_address && text.has(end, " and ") => (false, end + 5),
        // After a flag such as `-G`, `admin` names a group.
        [b' ', ..] if text.before(text.word_before(user.start).start) == b'-' && !is_address => {
            return;
        }
        [b' ', ..] => (false, end + 1),
        _ => return,
    };
    let Some(value) = scan.value(next) else { return };
    // In a table or a log, more fields follow a user.
    let is_last = || {
        let rest = text.ahead(value.after(), 8).trim_start_with(|c| c == ' ');
        matches!(rest, [] | [b'\r' | b'\n' | b'-' | b'&' | b'|' | b'"' | b'\'' | 0x80.., ..])
    };
    let is_host =
        || is_address && words_before(text, user.start).any(|word| matches!(word, b"ssh" | b"scp"));
    if (has_sign || is_last()) && !is_host() {
        scan.offer_value(Class::Password, Place::Stray, &value);
    }
}
