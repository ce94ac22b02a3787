//! Reads the name around a keyword, and tries each syntax that could give it a value.

use std::ops::Range;

use bstr::ByteSlice;

use super::{Scan, assignments, columns, documents, logins, prose};
use crate::judge::{Class, Name, Place, is_random};
use crate::text::{Text, is_alnum, is_name, is_quote};

/// Reads the name around the keyword at `at`, and what follows it.
pub(super) fn name(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let start = text.run_back(at, 100, is_name);
    scan.resume = text.run(at, usize::MAX, is_name);
    let end = text.run_back(scan.resume, 3, |byte| byte == b'.');
    let span = start..end;
    // In `API key` or `Next token`, the word before belongs to the name.
    let qualifier = text.word_before(start);
    let is_lone =
        end - start <= 7 && text.before(start) == b' ' && is_alnum(text.before(qualifier.end));
    let spaced = is_lone
        && (["key", "token", "phrase"].iter().any(|word| text.has(start, word))
            || &text[span.clone()] == b"pass");
    // Base64 spells a keyword now and then.
    if (span.len() >= 20 && is_random(&text[span.clone()])) || logins::call(scan, span.clone()) {
        return;
    }
    let Some(mut name) = Name::read(&text[if spaced { qualifier.start } else { start }..end])
    else {
        return;
    };
    if spaced && name.class == Class::Key {
        name.is_plain_key = true;
    }
    let is_done = assignments::assigned(scan, name, span.clone())
        || documents::paired(scan, name, span.clone())
        || (!is_verb(text, span.clone())
            && (spaced_value(scan, name, span.clone()) || prose::told(scan, name, span.clone())));
    if !is_done {
        columns::headed(scan, span.clone());
        prose::nearby(scan, name, span.end);
        // A token is never chosen, unless `auth` is the verb of a command.
        let may_be_chosen = matches!(name.class, Class::Password | Class::Phrase | Class::Secret)
            || text.has(span.start, "auth ");
        if may_be_chosen && !is_verb(text, span.clone()) {
            prose::strong_nearby(scan, span.end);
        }
    }
}

/// In a sentence `pass` is seldom a password, unless a user was just named.
fn is_verb(text: &[u8], name: Range<usize>) -> bool {
    let is_pass = matches!(
        &text[name.clone()],
        b"pass" | b"Pass" | b"PASS" | [b'a'..=b'z', .., b'-', b'p', b'a', b's', b's']
    );
    is_pass && !text.behind(name.start, 40).contains_str("user")
}

/// `--password value`, `ENV DB_PASSWORD value` and `PASSWORD 'value'`.
fn spaced_value(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    let text = scan.text;
    let end = span.end + usize::from(is_quote(text.at(span.end)));
    let start = text.skip_blanks(end);
    if start == end || matches!(text.ahead(start, 3), [b'-', b'-', b'a'..=b'z']) {
        return false;
    }
    let Some(value) = scan.value(start) else { return false };
    let is_flag = text[span.start] == b'-'
        && text.before(span.start) == b' '
        && !text.has(span.start, "--no-");
    let is_last = b"\n\r-\"&|".contains(&text.at(text.skip_blanks(value.after())));
    let is_statement = name.is_capitals
        || text.at(value.after()) == b';'
        || &text[text.word_before(span.start)] == b"with";
    let place = match () {
        _ if is_flag && value.is_quoted => Place::Literal,
        _ if value.is_quoted && is_statement && name.class == Class::Password => Place::Literal,
        _ if &text[span.clone()] == b"AUTH" => {
            return scan.offer_value(Class::Password, Place::Near, &value);
        }
        // Help texts put a description or the argument's name after a flag.
        _ if is_flag && is_last && start == span.end + 1 && text.at(start) != b'-' => Place::Line,
        _ if value.is_quoted && name.class == Class::Password && text.at(start) != b'`' => {
            return scan.offer_named(name, &value, Place::Near)
                || scan.offer_named(name, &value, Place::Line);
        }
        _ if !is_flag && documents::is_netrc(text, span) => Place::Line,
        // A sentence gives a session's id, and a cookie jar its secret after a tab.
        _ if name.class == Class::Cookie && !is_flag && text.at(end) == b' ' => return false,
        _ if name.class == Class::Key && !is_flag && !name.is_capitals => return false,
        _ => Place::Near,
    };
    scan.offer_named(name, &value, place)
}
