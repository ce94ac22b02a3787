//! Decides whether a value is a secret, from its name, its place and its looks.

mod chosen;
mod code;
mod common;
mod generated;
mod inert;
mod lexicon;
mod likely;
mod names;
mod phrases;
mod random;

use bstr::ByteSlice;

use chosen::{
    is_chosen, is_jumbled_password, is_label, is_lone_word, is_slug, is_term, is_variable, is_words,
};
pub(crate) use common::is_distinctive;
use generated::{is_generated, is_long_key, is_salt};
pub(crate) use inert::{is_masked, is_stand_in, is_uuid};
pub(crate) use lexicon::{has_jargon, is_english, is_sentence_word, is_user};
use likely::{is_likely, is_strong};
pub(crate) use names::{Class, Name, classes};
pub(crate) use phrases::is_grouped;
use phrases::is_passphrase;
pub(crate) use random::{is_random, is_wordy};

use crate::text::{Text, count, is_mixed_case, is_name};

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
    /// Given by a sentence, a form or an answer as what the name asks for.
    Told,
    /// Merely near the name, as in a sentence or a list.
    Near,
    /// Not named at all, in a place where passwords are often passed.
    Stray,
    /// Anywhere at all.
    Loose,
}

/// Whether `value`, named as a `class` and standing at `place`, is a secret.
pub(crate) fn is_secret(class: Class, place: Place, value: &[u8]) -> bool {
    let value = without_emphasis(value).ahead(0, 512);
    let is_number = || value.iter().all(|byte| !byte.is_ascii_alphabetic());
    let has_brackets = || value.find_byteset("[]{}\\").is_some();
    let fits = match (place, class) {
        (Place::Certain, _) => return !value.is_empty() && !is_stand_in(value),
        _ if value.len() < 4 => false,
        (Place::Told | Place::Near | Place::Stray, _) if code::is_attribute(value) => false,
        (Place::Loose, _) => is_strong(value),
        (_, Class::Key) => is_long_key(value),
        // `sb-…-auth-token` is a cookie's name.
        (_, Class::Cookie) => is_long_key(value) && !is_uuid(value) && !value.ends_with(b"-token"),
        _ if is_grouped(value)
            && (class == Class::Password || !is_number() || value.contains(&b'-')) =>
        {
            return !is_masked(value);
        }
        (
            Place::Told | Place::Near | Place::Operand | Place::Stray,
            Class::Token | Class::Authorization,
        ) => is_generated(value, 16) && !has_brackets(),
        (_, Class::Token | Class::Authorization) => {
            let is_short =
                value.len() >= 8 && !value.has(0, "0x") && count(value, u8::is_ascii_digit) >= 2;
            let is_name = || place == Place::Line && is_variable(value) && !is_random(value);
            let is_made_up = || is_chosen(value) && !is_slug(value) && !is_name();
            (is_generated(value, 12) || (is_short && is_made_up())) && !has_brackets()
        }
        (Place::Stray, Class::Secret) => is_likely(value) || is_long_key(value),
        (Place::Stray, _) => is_likely(value),
        (Place::Told, Class::Password | Class::Phrase) if is_passphrase(value) => true,
        (Place::Told, Class::Password) if value.iter().all(u8::is_ascii_digit) => value.len() >= 6,
        (Place::Told | Place::Near, _) => {
            is_generated(value, 16) || (is_chosen(value) && !is_slug(value))
        }
        (Place::Operand, _) => is_generated(value, 16) || (is_chosen(value) && !is_variable(value)),
        (_, Class::Secret) => is_plain_secret(place, value),
        (_, Class::Password | Class::Phrase) => is_password(class, place, value),
    };
    let is_quoted = place == Place::Literal;
    // A generated password can look like a call, a path or a reference by chance.
    if value.len() >= 12
        && fits
        && (is_jumbled_password(value) || is_salt(value))
        && !inert::is_formal(value)
    {
        return true;
    }
    fits && (is_quoted || !code::is_code(value))
        && !inert::is_location(value)
        && !inert::is_quantity(value)
        && !code::is_pattern(value)
        && !is_stand_in(value)
}

/// The stars of Markdown around plain words, as in `must**` and `*never*`, are no symbols.
fn without_emphasis(value: &[u8]) -> &[u8] {
    let word = value.trim_with(|c| matches!(c, '*' | '.' | ':' | ',' | '!' | '?'));
    let is_emphasised = value.starts_with(b"**")
        || value.ends_with(b"**")
        || (value.starts_with(b"*") && value.ends_with(b"*"));
    let is_plain =
        || word.iter().all(|&byte| is_name(byte) || b"()'/".contains(&byte)) && !is_random(word);
    if is_emphasised && !word.is_empty() && is_plain() { word } else { value }
}

fn is_plain_secret(place: Place, value: &[u8]) -> bool {
    let is_set = match place {
        Place::Setting => value.len() >= 8 && (!is_label(value) || !value.contains(&b'_')),
        Place::Literal => {
            value.len() >= 8
                && !is_label(value)
                && value.find_byteset("-_.:/").is_none()
                && value.is_ascii()
                && value.iter().any(u8::is_ascii_lowercase)
        }
        Place::Line => value.len() >= 16 && !value.contains(&b'-') && is_lone_word(value),
        _ => false,
    };
    // Kubernetes and the clouds give their secrets names such as `tls-cert01`.
    let is_resource =
        is_slug(value) || (place == Place::Line && value.contains(&b'-') && !is_mixed_case(value));
    is_generated(value, 12) || (is_chosen(value) && !is_resource) || (is_set && is_words(value))
}

fn is_password(class: Class, place: Place, value: &[u8]) -> bool {
    if is_chosen(value) || is_generated(value, 12) {
        // Unquoted, it may be a type or a variable: `PBKDF2Params`, `new_password_2`.
        let is_name = || is_term(value) || (is_label(value) && !is_random(value));
        return !(place == Place::Line && value.len() < 24 && is_name());
    }
    if value.iter().all(u8::is_ascii_digit) {
        return value.len() >= 6 || place != Place::Line;
    }
    let is_phrase = class == Class::Phrase && count(value, |&byte| byte == b' ') >= 2;
    match place {
        Place::Setting => (!is_label(value) || !value.contains(&b'_')) && is_words(value),
        // In another script it is mostly the word "password", translated.
        Place::Literal => value.is_ascii() && !is_label(value) && is_words(value),
        _ if is_phrase => !is_label(value) && is_words(value),
        _ => is_lone_word(value),
    }
}
