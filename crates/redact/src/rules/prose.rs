//! Secrets that a sentence tells, in English, in SQL and in a few other languages.

use std::ops::Range;

use bstr::ByteSlice;

use super::values::Value;
use super::{Scan, assignments};
use crate::judge::{Class, Name, Place};
use crate::text::{Text, WordSet, is_alnum, is_blank, is_name, is_quote};

/// Words that the secret follows.
static LINKS: WordSet = WordSet::new("is was to be as are = - -> => ist lautet es est é");
static ADVERBS: WordSet = WordSet::new("now still just currently actually simply always set");
/// Words that may start the way from the name to the link.
static BRIDGES: WordSet = WordSet::new(
    "for of on in at to from i we you that which has had should will must would got changed \
     updated reset set rotated used here there again",
);

/// `the password for staging is …` and `use … as the password`.
pub(super) fn told(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    if matches!(name.class, Class::Key | Class::Cookie) && !name.is_plain_key {
        return false;
    }
    after_link(scan, name, span.end)
        || before_name(scan, name, span.start)
        || (scan.text.has(span.start, "cred") && login_pair(scan, span.end))
}

fn after_link(scan: &mut Scan<'_>, name: Name, mut at: usize) -> bool {
    let text = scan.text;
    for place in 0..9 {
        if !is_blank(text.at(at)) {
            break;
        }
        let start = text.skip_blanks(at);
        at = text.run(start, 60, |byte| byte > b' ');
        let whole = text.ahead(start, at - start);
        let word = whole.strip_suffix(b":").unwrap_or(whole);
        let is_link =
            LINKS.has(word) || (place > 0 && (word.len() < whole.len() || ADVERBS.has(word)));
        if is_link && told_value(scan, name, text.skip_blanks(at)) {
            return true;
        }
        let is_bridge = place > 0 || is_link || BRIDGES.has(word) || word.starts_with(b"(");
        if !is_bridge || matches!(word, [] | [.., b'.' | b',' | b';']) {
            break;
        }
    }
    false
}

fn told_value(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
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
    assignments::offer(scan, name, &value, place)
}

fn before_name(scan: &mut Scan<'_>, name: Name, mut at: usize) -> bool {
    let text = scan.text;
    for _ in 0..3 {
        let word = text.word_before(at);
        if word.is_empty() {
            break;
        }
        if matches!(&text[word.clone()], b"as" | b"is")
            && text.before(word.start) == b' '
            && at < scan.resume
            && matches!(
                &text[text.run(word.end, 1, is_blank)..],
                [b't', b'h', b'e', b' ', ..]
                    | [b'm', b'y', b' ', ..]
                    | [b'y', b'o', b'u', b'r', ..]
                    | [b'p', ..]
            )
        {
            let start = text.run_back(word.start - 1, 100, |byte| byte.is_ascii_graphic());
            return scan
                .value(start)
                .is_some_and(|value| assignments::offer(scan, name, &value, Place::Near));
        }
        at = word.start;
    }
    false
}

/// `login with admin / password` and `credentials: admin:password`, from after the first word.
pub(super) fn login_pair(scan: &mut Scan<'_>, at: usize) -> bool {
    let text = scan.text;
    let Some(link) =
        [": ", " with ", " as ", " is ", " are "].into_iter().find(|link| text.has(at, link))
    else {
        return false;
    };
    let user = text.skip_blanks(at + link.len());
    let joint = text
        .skip_blanks(text.run(user, 60, |byte| is_name(byte) || byte == b'@' || is_quote(byte)));
    joint > user
        && matches!(text.at(joint), b'/' | b':')
        && (text.at(joint) == b'/' || !is_blank(text.at(joint + 1)))
        && scan
            .value(text.skip_blanks(joint + 1))
            .is_some_and(|value| scan.offer_value(Class::Password, Place::Near, &value))
}

/// The word for a password or a key in a language whose sentences we do not follow.
pub(super) fn foreign(scan: &mut Scan<'_>, word: Range<usize>) {
    let text = scan.text;
    let is_token = text[word.clone()].ends_with_str("钥") || text[word.clone()].ends_with_str("牌");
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
    let Some(value @ Value { .. }) = scan.value(start) else { return };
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
