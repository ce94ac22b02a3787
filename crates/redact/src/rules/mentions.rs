//! Reads the name around a keyword, and tries each syntax that could give it a value.

use std::ops::Range;

use bstr::ByteSlice;

use super::calls::{self, Takes};
use super::scan::Scan;
use super::{answers, assignments, blocks, columns, documents, foreign, forms, operands, prose};
use crate::judge::{Class, Name, Place, is_random};
use crate::text::{Text, WordSet, is_alnum, is_name, is_quote, is_word};

/// Verbs in the name of a command that takes a password.
static CHANGES: WordSet = WordSet::new("set reset change update hash rotate");

/// Reads the name around the keyword at `at`, and what follows it.
pub(super) fn name(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    if at < scan.read_to.names {
        return;
    }
    let start = text.run_back(at, 100, is_name);
    // These two keywords hold a space.
    let is_code = text.has(at, "recovery code") || text.has(at, "backup code");
    let from = if is_code { text.run(at, 8, is_alnum) + 1 } else { at };
    scan.read_to.names = text.run(from, usize::MAX, is_name);
    let end = text.run_back(scan.read_to.names, 3, |byte| byte == b'.');
    let span = start..end;
    // Logs count tokens on every line, and base64 spells a keyword now and then.
    let is_count = text.has(at, "tokens\":") && text.at(text.skip_blanks(end + 2)).is_ascii_digit();
    if is_count || (span.len() >= 20 && is_random(&text[span.clone()])) {
        return;
    }
    calls::named(scan, span.clone());
    let mut field = None;
    if text.has(at, "passw") || text.has(at, "pw") {
        field = Name::of_field(&text[span.clone()]);
        password_word(scan, at, span.clone());
    }
    match read(text, span.clone()) {
        Some(name) if is_given(scan, name, span.clone()) => return,
        Some(name) => field = field.or(surroundings(scan, name, span.clone())),
        None => {}
    }
    if let Some(field) = field {
        forms::filled(scan, field, span);
    }
}

/// The word `password` at `at`, as a part of a command's name or in a sentence of another language.
fn password_word(scan: &mut Scan<'_>, at: usize, span: Range<usize>) {
    let text = scan.text;
    let word = &text[span.clone()];
    if CHANGES.occurs_in(word) || word.ends_with(b"passwd") || word.ends_with(b"setpassword") {
        operands::last(scan, span.end, 1);
    }
    let is_alone = !is_word(text.before(at)) && !matches!(text.behind(at, 2), [b' ' | b'-', b'-']);
    if is_alone && text.has(at, "password") && foreign::follows(text, at + 8..span.end) {
        foreign::told(scan, Class::Password, at..at + 8);
    }
}

/// Whether a syntax or a sentence gives the name at `span` a secret value.
fn is_given(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> bool {
    let text = scan.text;
    if assignments::assigned(scan, name, span.clone())
        || documents::paired(scan, name, span.clone())
    {
        return true;
    }
    // A sentence gives a session's id, and a cookie jar its secret after a tab.
    let is_id =
        name.class == Class::Cookie && text.at(span.end) == b' ' && text[span.start] != b'-';
    !is_id
        && !is_verb(text, span.clone())
        && (spaced_value(scan, name, span.clone()) || prose::told(scan, name, span))
}

/// Looks further from the name at `span`. Returns the name if it may be that of a form's field.
fn surroundings(scan: &mut Scan<'_>, name: Name, span: Range<usize>) -> Option<Name> {
    let text = scan.text;
    columns::headed(scan, span.clone());
    if name.class == Class::Cookie || (name.is_plain_key && !is_spaced(text, &span)) {
        return None;
    }
    answers::below(scan, span.start);
    prose::nearby(scan, name, span.end);
    if &text[span.clone()] == b"AUTH" && text.before(span.start) != b'$' {
        operands::last(scan, span.end, 2);
    }
    let is_verb = is_verb(text, span.clone());
    let is_password = matches!(name.class, Class::Password | Class::Phrase) && !is_verb;
    // A token is never chosen, unless `auth` is the verb of a command.
    if is_password || name.class == Class::Secret || text.has(span.start, "auth ") {
        prose::rest_of_sentence(scan, span.end);
    }
    let is_label = (is_quote(text.at(span.end)) && text.at(span.end + 1) != b':')
        || [" field", " input", " textbox"].iter().any(|word| text.has(span.end, word));
    (is_password || is_label).then_some(name)
}

/// The word `session`, which is far too common to be read unless a value may follow it.
pub(super) fn session(scan: &mut Scan<'_>, word: Range<usize>) {
    let text = scan.text;
    let end = text.run(word.end, 12, is_name);
    let next = text.run(end, 4, |byte| is_quote(byte) || b" ]".contains(&byte));
    let has_sign = matches!(text.at(next), b':' | b'=' | b',' | b'>')
        || text.at(end) == b'\t'
        || text.before(word.start) == b'-';
    let start = text.run(next, 4, |byte| is_quote(byte) || b" :=,>".contains(&byte));
    if has_sign && text.run(start, 8, |byte| is_name(byte) || b"+/=:".contains(&byte)) == start + 8
    {
        name(scan, word.start);
    }
}

/// The word `login`, or one like it: in a function's name, in a command or in a sentence.
pub(super) fn login(scan: &mut Scan<'_>, word: Range<usize>) {
    let text = scan.text;
    calls::call(scan, Takes::Login, word.clone());
    if matches!(&text[text.word_before(word.start)], b"vault" | b"cargo" | b"wandb") {
        scan.offer_at(Class::Token, Place::Near, text.skip_blanks(word.end));
    } else if !is_word(text.at(word.end)) && !prose::told_pair(scan, word.end) {
        operands::last(scan, word.end, 2);
        prose::rest_of_sentence(scan, word.end);
    }
}

/// In `API key` or `Next token`, the word before belongs to the name at `span`.
fn is_spaced(text: &[u8], span: &Range<usize>) -> bool {
    span.len() <= 7
        && text.before(span.start) == b' '
        && is_alnum(text.before(text.word_before(span.start).end))
        && (["key", "token", "phrase"].iter().any(|word| text.has(span.start, word))
            || &text[span.clone()] == b"pass")
}

fn read(text: &[u8], span: Range<usize>) -> Option<Name> {
    if !is_spaced(text, &span) {
        return Name::read(&text[span]);
    }
    let name = Name::read(&text[text.word_before(span.start).start..span.end])?;
    let is_ambiguous = &text[span] == b"pass";
    Some(Name { is_plain_key: name.class == Class::Key, is_ambiguous, ..name })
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
    // After a variable comes the command's next argument, and in brackets a remark.
    let is_apart = text.before(span.start) == b'$' || text.at(start) == b'(';
    if start == end || is_apart || matches!(text.ahead(start, 3), [b'-', b'-', b'a'..=b'z']) {
        return false;
    }
    let Some(value) = scan.value(start) else { return false };
    let is_flag = text[span.start] == b'-'
        && text.before(span.start) == b' '
        && !text.has(span.start, "--no-");
    let is_password = matches!(name.class, Class::Password | Class::Phrase);
    if is_flag
        && is_password
        && start == end + 1
        && (blocks::words_before_flag(scan, start) || blocks::passphrase(scan, start, 4))
    {
        return true;
    }
    let is_last = b"\n\r-\"&|".contains(&text.at(text.skip_blanks(value.after())));
    let is_statement = || {
        name.is_capitals
            || text.at(value.after()) == b';'
            || &text[text.word_before(span.start)] == b"with"
    };
    let is_string = value.is_quoted && text.at(start) != b'`';
    let place = match () {
        _ if is_flag && value.is_quoted => Place::Literal,
        _ if is_string && name.class == Class::Password && is_statement() => Place::Literal,
        _ if &text[span.clone()] == b"AUTH" => {
            return scan.offer_value(Class::Password, Place::Near, &value);
        }
        // Help texts put a description or the argument's name after a flag.
        _ if is_flag && is_last && start == span.end + 1 && text.at(start) != b'-' => Place::Line,
        _ if is_string && name.class == Class::Password => {
            return scan.offer_named(name, &value, Place::Near)
                || scan.offer_named(name, &value, Place::Line);
        }
        _ if !is_flag && documents::is_netrc(text, span) => Place::Line,
        _ if name.class == Class::Key && !is_flag && !name.is_capitals => return false,
        _ => Place::Near,
    };
    scan.offer_named(name, &value, place)
}
