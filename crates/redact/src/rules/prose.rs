//! Secrets that a sentence tells, in English, in SQL and in a few other languages.

use std::ops::Range;

use bstr::ByteSlice;

use super::{Scan, blocks, logins};
use crate::judge::{Class, Name, Place, is_random};
use crate::text::{
    Text, WordSet, is_alnum, is_base64, is_blank, is_mixed_case, is_name, is_quote, is_url_safe,
};

/// Words that the secret follows.
static LINKS: WordSet = WordSet::new("is was to be are = - -> => → ist lautet es est é");
static ADVERBS: WordSet = WordSet::new("now still just currently actually simply always set");
/// Words that may start the way from the name to the link.
static BRIDGES: WordSet = WordSet::new(
    "for of on in at to from i we you that which has had should will must would got changed \
     updated reset set rotated used here there again generated created provided",
);

/// Words before the name of a user, a host or a place.
static OWNERS: WordSet =
    WordSet::new("for of on in at from by user username name u host profile account database");

/// `the password for staging is …` and `use … as the password`.
pub(super) fn told(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    if matches!(name.class, Class::Key | Class::Cookie) && !name.is_plain_key {
        return false;
    }
    after_link(scan, name, span.end)
        || (scan.text.has(span.end, "'s ") && told_value(scan, name, span.end + 3))
        || before_name(scan, name, span.start)
        || (scan.text.has(span.start, "cred") && logins::told_pair(scan, span.end))
}

fn after_link(scan: &mut Scan<'_>, name: Name, mut at: usize) -> bool {
    let text = scan.text;
    // Only after a word such as `for` may any words come before the link.
    let mut is_open = false;
    for place in 0..9 {
        if !is_blank(text.at(at)) {
            break;
        }
        let start = text.skip_blanks(at);
        at = text.run(start, 60, |byte| byte > b' ');
        let whole = text.ahead(start, at - start);
        let word = whole.strip_suffix(b":").unwrap_or(whole);
        // Numbered keys, and the `secret 0` of a router's configuration.
        let is_number = place == 0 && matches!(word, [b'0'..=b'9']);
        let is_link =
            is_number || LINKS.has(word) || (place > 0 && (word == b"as" || ADVERBS.has(word)));
        let is_bridge = BRIDGES.has(word) || word.starts_with(b"(");
        let has_colon = word.len() < whole.len() && (is_open || is_bridge);
        if (is_link || has_colon) && told_value(scan, name, text.skip_blanks(at)) {
            return true;
        }
        let ends_clause = matches!(word, [] | [.., b'.' | b',' | b';'] | b"and" | b"but" | b"or");
        if ends_clause || !(is_open || is_link || is_bridge) {
            break;
        }
        is_open = !is_link && (is_open || is_bridge);
    }
    false
}

fn told_value(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    if text.behind(at, 2).contains(&b':') && blocks::next_line(scan, name, at) {
        return true;
    }
    if name.class == Class::Phrase && blocks::phrase(scan, at, 3) {
        return true;
    }
    let bold = text.has(at, "**");
    let Some(mut value) = scan.value(at + if bold { 2 } else { 0 }) else { return false };
    if bold {
        value.span.end =
            text.run_back(value.span.end, value.span.len().min(2), |byte| byte == b'*');
    }
    let bytes = &text[value.span.clone()];
    let is_password = matches!(name.class, Class::Password | Class::Phrase);
    let is_number = bytes.len() >= 6 && bytes.iter().all(u8::is_ascii_digit);
    // Backticks hold code, and other quotes hold the very word.
    let is_cited = value.is_quoted && text.before(value.span.start) != b'`';
    let place = if is_password && (is_number || is_cited) { Place::Literal } else { Place::Near };
    scan.offer_named(name, &value, place)
}

/// `use … as the password` and `… is my API key`.
fn before_name(scan: &mut Scan<'_>, name: Name, mut at: usize) -> bool {
    let text = scan.text;
    let mut is_owned = false;
    for _ in 0..4 {
        let word = text.word_before(at);
        match &text[word.clone()] {
            [] => break,
            b"the" | b"my" | b"your" | b"our" => is_owned = true,
            b"as" | b"is" if is_owned && text.before(word.start) == b' ' => {
                let start = text.run_back(word.start - 1, 100, |byte| byte.is_ascii_graphic());
                return scan
                    .value(start)
                    .is_some_and(|value| scan.offer_named(name, &value, Place::Near));
            }
            _ => is_owned = false,
        }
        at = word.start;
    }
    false
}

/// A long generated word soon after the name, which no other name claims: an argument or operand.
pub(super) fn nearby(scan: &mut Scan<'_>, name: Name, mut at: usize) {
    let text = scan.text;
    let limit = at + text.line_after(at).len().min(60);
    while at < limit && !matches!(name.class, Class::Key | Class::Cookie) {
        let end = text.run(at, 200, |byte| is_base64(byte) || is_name(byte));
        let word = &text[at..text.run_back(end, (end - at).min(1), |byte| byte == b'.')];
        if word.len() >= 24 && is_mixed_case(word) && is_random(word) {
            let lead = text.run_back(at, 4, |byte| is_blank(byte) || is_quote(byte));
            let is_claimed = matches!(text.before(lead), b':' | b'=')
                || Name::describes(&text[text.word_before(lead)]);
            let is_id = word
                .ahead(0, 10)
                .find_byteset("_-")
                .is_some_and(|joint| word[..joint].iter().all(u8::is_ascii_lowercase));
            if lead < at
                && !is_claimed
                && !is_id
                && let Some(value) = scan.value(at)
            {
                scan.offer_value(Class::Key, Place::Near, &value);
            }
            return;
        }
        at = end + 1;
    }
}

/// A word in the rest of the line that can hardly be anything but a password.
pub(super) fn strong_nearby(scan: &mut Scan<'_>, mut at: usize) {
    let text = scan.text;
    let limit = text.run(at, 80, |byte| byte != b'\n');
    at = at.max(scan.loose_read_to);
    while at < limit {
        let end = text.run(at, 41, |byte| is_url_safe(byte) || b"!@#$%^&*".contains(&byte));
        let is_whole = || {
            let is_part = b"./([=".contains(&text.at(end)) && is_alnum(text.at(end + 1));
            !is_part && !b"./\\".contains(&text.before(at))
        };
        let is_owner = || {
            let lead = text.run_back(at, 1, is_quote);
            OWNERS.has(&text[text.word_before(lead)]) && !is_quote(text.before(lead))
        };
        if end - at >= 8 && is_whole() && !is_owner() {
            scan.offer(Class::Password, Place::Loose, at..end);
        }
        at = end + 1;
    }
    scan.loose_read_to = at;
}

/// The word for a password or a key in a language whose sentences we do not follow.
pub(super) fn foreign(scan: &mut Scan<'_>, word: Range<usize>) {
    let text = scan.text;
    let is_token =
        ["钥", "牌", "ー", "ン"].iter().any(|last| text[word.clone()].ends_with_str(last));
    let class = if is_token { Class::Token } else { Class::Password };
    // Over a few words such as "is" or "changed to", but not into the next clause.
    let mut start = text.run(word.end, 24, |byte| !byte.is_ascii() || b" \t:=".contains(&byte));
    if text.has(start, "es ") {
        start += 3;
    }
    let between = &text[word.end..start];
    if ["，", "。", "、", "；"].iter().any(|stop| between.contains_str(stop))
        || !text.at(start).is_ascii()
    {
        return;
    }
    let start = if text.ahead(start, 2) == b"\":" { text.skip_blanks(start + 2) } else { start };
    let Some(value) = scan.value(start) else { return };
    let is_number =
        value.span.len() >= 6 && text[value.span.clone()].iter().all(u8::is_ascii_digit);
    scan.offer_value(class, if is_number { Place::Setting } else { Place::Near }, &value);
}

/// `IDENTIFIED BY 'password'` and `IDENTIFIED WITH plugin BY 'password'`, from the second word on.
pub(super) fn sql(scan: &mut Scan<'_>, mut at: usize) {
    let text = scan.text;
    let is_capitals = text.before(at - 1) == b'D';
    if text.has(at, "with ") {
        at = text.skip_blanks(text.run(at + 5, 40, |byte| is_alnum(byte) || b"_'".contains(&byte)));
    }
    if text.has(at, "by ")
        && let Some(value) = scan.value(text.skip_blanks(at + 3))
    {
        let is_statement = is_capitals || text.at(value.after()) == b';';
        let place = match (is_statement, value.is_quoted) {
            (true, true) => Place::Certain,
            (true, false) => Place::Line,
            (false, _) if text.line_before(at).contains_str("user ") && value.is_quoted => {
                Place::Near
            }
            (false, _) => return,
        };
        scan.offer_value(Class::Password, place, &value);
    }
}
