//! Decides whether a value is a secret, from its name, its place and its looks.

mod chosen;
mod inert;
mod names;
mod random;

use bstr::ByteSlice;

use chosen::{
    is_chosen, is_jumbled_password, is_label, is_lone_word, is_slug, is_variable, is_words,
};
pub(crate) use inert::{is_masked, is_stand_in};
pub(crate) use names::{Class, Name};
use random::is_unpronounceable;
pub(crate) use random::{is_random, is_wordy};

use crate::text::{Text, count, is_alnum, is_mixed_case, is_name, words};

/// How sure the syntax makes it that the value is the named thing itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// Nothing else goes here: the password of a URL, or of a known command.
    Certain,
    /// An environment variable, a flag or a field of a query.
    Setting,
    /// A quoted string that is assigned to the name.
    Literal,
    /// Unquoted to the end of the line: YAML, an INI file, or code.
    Line,
    /// Unquoted before a comma, a semicolon or a bracket: mostly code.
    Operand,
    /// Merely near the name, as in a sentence or a list.
    Near,
}

/// Whether `value`, named as a `class` and standing at `place`, is a secret.
pub(crate) fn is_secret(class: Class, place: Place, value: &[u8]) -> bool {
    let value = value.ahead(0, 512);
    let fits = match (place, class) {
        (Place::Certain, _) => return !value.is_empty() && !is_stand_in(value),
        _ if value.len() < 4 => false,
        (_, Class::Key) => is_long_key(value),
        (_, Class::Cookie) => is_long_key(value) && !inert::is_uuid(value),
        (Place::Near, Class::Token | Class::Authorization) => is_generated(value, 16),
        (Place::Operand, Class::Token | Class::Authorization) => is_generated(value, 16),
        (_, Class::Token | Class::Authorization) => {
            let is_short = value.len() >= 8 && count(value, u8::is_ascii_digit) >= 2;
            let is_made_up = || is_chosen(value) && !is_slug(value);
            (is_generated(value, 12) || (is_short && is_made_up()))
                && value.find_byteset("[]{}\\").is_none()
        }
        (Place::Near, _) => is_generated(value, 16) || (is_chosen(value) && !is_slug(value)),
        (Place::Operand, _) => is_generated(value, 16) || (is_chosen(value) && !is_variable(value)),
        (_, Class::Secret) => is_plain_secret(place, value),
        (_, Class::Password | Class::Phrase) => is_password(class, place, value),
    };
    let is_quoted = place == Place::Literal;
    // A generated password can look like a call, a path or a reference by chance.
    if value.len() >= 12 && fits && is_jumbled_password(value) && !inert::is_formal(value) {
        return true;
    }
    fits && (is_quoted || !inert::is_code(value))
        && !inert::is_location(value)
        && !inert::is_quantity(value)
        && !inert::is_pattern(value)
        && !is_stand_in(value)
}

fn is_generated(value: &[u8], least: usize) -> bool {
    let is_number = value.len() < 20 && !value.iter().any(u8::is_ascii_alphabetic);
    let mut runs = value.split(|&byte| !is_alnum(byte));
    let is_short_constant = value.len() < 32 && value.has(0, "0x");
    value.len() >= least
        && (value.iter().all(u8::is_ascii_graphic) || is_salt(value))
        && !is_number
        && !is_short_constant
        && (is_random(value)
            || is_jumbled(value)
            || runs.clone().any(|run| run.len() >= 20 && is_random(run)))
        && (runs.any(|run| run.len() >= 8) || is_mixed_case(value))
        && (value.len() >= 20
            || value.iter().any(u8::is_ascii_digit)
            || !is_identifier(value)
            || is_unpronounceable(value))
}

/// Now and then chance spells something close to words, but with digits strewn between them.
fn is_jumbled(value: &[u8]) -> bool {
    let numbers = value.split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty());
    value.iter().all(|&byte| is_alnum(byte)) && numbers.count() >= 2 && !is_wordy(value)
}

/// WordPress draws its salts from all of ASCII, the space included.
fn is_salt(value: &[u8]) -> bool {
    let is_dense = value.len() >= 48 && count(value, |&byte| byte == b' ') <= 4;
    is_dense
        && count(value, u8::is_ascii_punctuation) >= 4
        && is_mixed_case(value)
        && is_random(value)
}

/// Short names in code are often abbreviations, which pair letters as oddly as chance does.
fn is_identifier(value: &[u8]) -> bool {
    value.iter().all(|&byte| is_name(byte)) && words(value).count() * 3 <= value.len()
}

fn is_long_key(value: &[u8]) -> bool {
    let head = &value[..value.run(0, 20, |byte| byte.is_ascii_alphabetic())];
    let is_labelled = head.len() >= 4
        && b"-/:._".contains(&value.at(head.len()))
        && (head[1..].iter().all(u8::is_ascii_lowercase) || (head.len() >= 7 && !is_random(head)));
    is_generated(value, 20) && is_random(value) && !is_labelled && !inert::is_public(value)
}

fn is_plain_secret(place: Place, value: &[u8]) -> bool {
    let is_set = match place {
        Place::Setting => value.len() >= 8 && (!is_label(value) || !value.contains(&b'_')),
        Place::Literal => {
            value.len() >= 8
                && !is_label(value)
                && value.find_byteset("-_.:/").is_none()
                && value.iter().any(u8::is_ascii_lowercase)
        }
        _ => false,
    };
    is_generated(value, 12) || (is_chosen(value) && !is_slug(value)) || (is_set && is_words(value))
}

fn is_password(class: Class, place: Place, value: &[u8]) -> bool {
    if is_chosen(value) || is_generated(value, 12) {
        return place != Place::Line || !is_label(value) || is_random(value);
    }
    if value.iter().all(u8::is_ascii_digit) {
        return value.len() >= 6 || place != Place::Line;
    }
    let is_phrase = class == Class::Phrase && count(value, |&byte| byte == b' ') >= 2;
    match place {
        Place::Setting => (!is_label(value) || !value.contains(&b'_')) && is_words(value),
        Place::Literal => !is_label(value) && is_words(value),
        _ if is_phrase => !is_label(value) && is_words(value),
        _ => is_lone_word(value),
    }
}
