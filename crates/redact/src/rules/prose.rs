//! Secrets that a sentence or an SQL statement tells.

use std::ops::Range;

use bstr::ByteSlice;

use super::blocks;
use super::scan::Scan;
use crate::judge::{Class, Name, Place, is_random};
use crate::text::{
    Text, WordSet, is_alnum, is_base64, is_blank, is_mixed_case, is_name, is_quote, is_symbol,
};

/// Words that the secret follows.
pub(super) static LINKS: WordSet = WordSet::new(
    "is was to be are = - -> => → › — – ist lautet es est é è je är er on là adalah это 是 为 是： は هي",
);
static ADVERBS: WordSet = WordSet::new("now still just currently actually simply always set");
/// Words that may start the way from the name to the link.
static BRIDGES: WordSet = WordSet::new(
    "for of on in at to from i we you that which has had should will must would got changed \
     updated reset set rotated used here there again generated created provided value del della di per \
     für von de du do da van voor",
);

/// Words before the name of a user, a host or a place.
static OWNERS: WordSet =
    WordSet::new("for of on in at from by user username name u host profile account database");

/// Words after which a sentence about logging in gives the password.
static OFFERS: WordSet =
    WordSet::new("typed type entered enter tried try use used using with value");

/// `the password for staging is …` and `use … as the password`.
pub(super) fn told(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    if matches!(name.class, Class::Key | Class::Cookie) && !name.is_plain_key {
        return false;
    }
    after_link(scan, name, span.end)
        || (scan.text.has(span.end, "'s ") && told_value(scan, name, span.end + 3))
        || before_name(scan, name, span.start)
        || (scan.text.has(span.start, "cred") && told_pair(scan, span.end))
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
        let is_link = is_number
            || (LINKS.has(word) && word != b"on")
            || (place > 0 && (word == b"as" || ADVERBS.has(word)));
        let is_bridge = BRIDGES.has(word) || word.starts_with(b"(");
        let has_colon = word.len() < whole.len() && (is_open || is_bridge);
        if (is_link || has_colon) && told_value(scan, name, text.skip_blanks(at)) {
            return true;
        }
        let ends_clause = matches!(word, [] | [.., b'.' | b',' | b';'] | b"and" | b"but" | b"or");
        if ends_clause || !(is_open || is_link || is_bridge) {
            break;
        }
        is_open = is_bridge || (is_open && !is_link);
    }
    false
}

fn told_value(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    if text.behind(at, 2).contains(&b':') && blocks::next_line(scan, name, at) {
        return true;
    }
    // `mnemonic to recover the account` gives a purpose.
    let is_phrase = match name.class {
        Class::Phrase => text.behind(at, 4) != b" to " && blocks::phrase(scan, at, 3),
        Class::Password => blocks::passphrase(scan, at, 4),
        _ => false,
    };
    if is_phrase {
        return true;
    }
    let Some(value) = scan.value(at) else { return false };
    let is_password = matches!(name.class, Class::Password | Class::Phrase);
    // Backticks hold code, and other quotes hold the very word.
    let is_cited = value.is_quoted && text.before(value.span.start) != b'`';
    let place = if is_password && is_cited { Place::Literal } else { Place::Told };
    scan.offer_named(name, &value, place)
}

/// `use … as the password`, `… is my API key` and `type "…" into the password field`.
fn before_name(scan: &mut Scan<'_>, name: Name, at: usize) -> bool {
    let text = scan.text;
    let mut at = text.run_back(at, 1, is_quote);
    let mut is_owned = false;
    for place in 0..4 {
        let word = text.word_before(at);
        let link = &text[word.clone()];
        let is_field = (link == b"for" && is_owned)
            || (matches!(link, b"into" | b"in")
                && (is_owned || is_quote(text.before(word.start.saturating_sub(1)))));
        let is_link = matches!(link, b"as" | b"is") && (is_owned || place == 0);
        if link.is_empty() || text.before(word.start) != b' ' {
            break;
        }
        if is_link || is_field {
            let start = text.run_back(word.start - 1, 100, |byte| byte.is_ascii_graphic());
            let place = if is_link && is_owned { Place::Near } else { Place::Stray };
            return scan.value(start).is_some_and(|value| scan.offer_named(name, &value, place));
        }
        is_owned = matches!(link, b"the" | b"my" | b"your" | b"our");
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

/// A word in the rest of the line that is made like a password, or is offered as one.
pub(super) fn rest_of_sentence(scan: &mut Scan<'_>, mut at: usize) {
    let text = scan.text;
    let limit = text.run(at, 80, |byte| byte != b'\n');
    at = at.max(scan.read_to.sentence);
    while at < limit {
        let run = text.run(at, 41, |byte| is_name(byte) || is_symbol(byte));
        let end = text.run_back(run, run - at, |byte| byte == b'.');
        let is_whole = || {
            let is_part = b"/([=".contains(&text.at(end)) && is_alnum(text.at(end + 1));
            !is_part && !b"/\\".contains(&text.before(at))
        };
        if end - at >= 8 && is_whole() {
            let lead = &text[text.word_before(text.run_back(at, 1, is_quote))];
            if OFFERS.has(lead) {
                scan.offer(Class::Password, Place::Stray, at..end);
            } else if !OWNERS.has(lead) {
                scan.offer(Class::Password, Place::Loose, at..end);
            }
        }
        at = run + 1;
    }
    scan.read_to.sentence = at;
}

/// `login with admin / password` and `credentials: admin:password`, from after the first word.
pub(super) fn told_pair(scan: &mut Scan<'_>, at: usize) -> bool {
    let text = scan.text;
    let links = [": ", " with ", " as ", " is ", " are ", " using "];
    let Some(link) = links.into_iter().find(|link| text.has(at, link)) else { return false };
    let user = text.skip_blanks(at + link.len());
    let end = text.run(user, 60, |byte| is_name(byte) || byte == b'@' || is_quote(byte));
    let joint = text.skip_blanks(end);
    let is_joined =
        text.at(joint) == b'/' || (text.at(joint) == b':' && !is_blank(text.at(joint + 1)));
    let password = (end > user && is_joined).then(|| scan.value(text.skip_blanks(joint + 1)));
    password.flatten().is_some_and(|value| scan.offer_value(Class::Password, Place::Near, &value))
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
