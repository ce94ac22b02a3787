//! Decides whether a value is a secret, from its name, its place and its looks.

mod inert;
mod names;
mod random;

use bstr::ByteSlice;

pub(crate) use inert::{is_masked, is_stand_in};
pub(crate) use names::{Class, Name};
pub(crate) use random::{is_random, is_wordy};

use crate::text::{Text, WordSet, count, is_alnum, is_mixed_case, is_name, is_word, words};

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

/// Words that values use when they talk about a secret.
static TOPICS: WordSet = WordSet::new(
    "password passwords passwd passphrase pass pwd pw secret secrets token tokens key keys apikey \
     credential credentials creds auth passwort passe senha contrase wachtwoord mnemonic",
);
static SENTENCE_WORDS: WordSet = WordSet::new(
    "the a an is are was be been to of for in on at or and not no with from by as if must should \
     can cannot will may this that it you please least too does do new use used de la le el der",
);
/// Types, states and methods, which follow a secret's name in code and in documents.
static TERMS: WordSet = WordSet::new(
    "str int uint bool boolean bytes byte char varchar text number object any float array vec \
     unknown never self value input field data default disabled enabled missing invalid valid \
     expired correct incorrect wrong match mismatch strong weak plain plaintext cleartext hash \
     basic bearer digest oauth sha md aes rsa argon pbkdf bcrypt scrypt hmac utf base ed hs rs es \
     tls ssl pkcs ipv http scram wpa ascii latin unicode blake chacha secp ecdsa fido \
     string optional required nullable readonly standard external generate random",
);

/// Whether `value`, named as a `class` and standing at `place`, is a secret.
pub(crate) fn is_secret(class: Class, place: Place, value: &[u8]) -> bool {
    let value = value.ahead(0, 512);
    let fits = match (place, class) {
        (Place::Certain, _) => return !value.is_empty() && !is_stand_in(value),
        _ if value.len() < 4 => false,
        (_, Class::Key | Class::Cookie) => is_long_key(value),
        (Place::Near, Class::Token | Class::Authorization) => is_generated(value, 16),
        (Place::Operand, Class::Token | Class::Authorization) => is_generated(value, 16),
        (_, Class::Token | Class::Authorization) => {
            is_generated(value, 12) || (value.len() >= 8 && is_chosen(value) && !is_slug(value))
        }
        (Place::Near, _) => is_generated(value, 16) || (is_chosen(value) && !is_slug(value)),
        (Place::Operand, _) => is_generated(value, 16) || (is_chosen(value) && !is_variable(value)),
        (_, Class::Secret) => is_plain_secret(place, value),
        (_, Class::Password | Class::Phrase) => is_password(class, place, value),
    };
    let is_quoted = place == Place::Literal;
    fits && (is_quoted || !inert::is_code(value))
        && !inert::is_location(value)
        && !inert::is_quantity(value)
        && !is_stand_in(value)
}

fn is_generated(value: &[u8], least: usize) -> bool {
    let is_number = value.len() < 20 && !value.iter().any(u8::is_ascii_alphabetic);
    let mut runs = value.split(|&byte| !is_alnum(byte));
    let is_short_constant = value.len() < 32 && value.has(0, "0x");
    value.len() >= least
        && value.iter().all(u8::is_ascii_graphic)
        && !is_number
        && !is_short_constant
        && (is_random(value) || runs.clone().any(|run| run.len() >= 20 && is_random(run)))
        && (runs.any(|run| run.len() >= 8) || is_mixed_case(value))
        && (value.len() >= 20 || value.iter().any(u8::is_ascii_digit) || !is_identifier(value))
}

/// Short names in code are often abbreviations, which pair letters as oddly as chance does.
fn is_identifier(value: &[u8]) -> bool {
    value.iter().all(|&byte| is_name(byte)) && words(value).count() * 3 <= value.len()
}

fn is_long_key(value: &[u8]) -> bool {
    let head = &value[..value.run(0, 20, |byte| byte.is_ascii_alphabetic())];
    let is_labelled = head.len() >= 4 && b"-/:.".contains(&value.at(head.len())) && is_wordy(head);
    is_generated(value, 20) && is_random(value) && !is_labelled && !value.has(0, "pk_")
}

/// Whether `value` looks like a password even with nothing else to go by: `hunter2`, `Maple!Leaf`.
fn is_chosen(value: &[u8]) -> bool {
    let digits = count(value, u8::is_ascii_digit);
    let inner = value.get(1..value.len() - 1).unwrap_or_default();
    let has_symbol = inner.iter().any(|byte| b"!@#$%^&*".contains(byte));
    let letters = count(value, |byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
    let is_term = || words(value).filter(|word| word.len() > 1).all(|word| TERMS.has(word));
    let is_ticket = || {
        matches!(value.split_once_str("-"), Some((project, number))
        if project.iter().all(u8::is_ascii_uppercase) && number.iter().all(u8::is_ascii_digit))
    };
    let is_numbered_name = || {
        digits == 1 && (TOPICS.occurs_in(value) || TERMS.occurs_in(value) || value.contains(&b'_'))
    };
    value.len() >= 6
        && letters >= 3
        && !value.iter().any(u8::is_ascii_whitespace)
        && (has_symbol
            || (digits > 0
                && !is_term()
                && !is_ticket()
                && (!is_numbered_name() || is_random(value))))
}

/// A resource's name, such as `ingress-tls-2024`, or a constant's, such as `API_KEY_V2`.
fn is_slug(value: &[u8]) -> bool {
    let joints = count(value, |byte| b"-_.:/".contains(byte));
    let is_joined = value.iter().all(|&byte| is_name(byte) || b":/".contains(&byte));
    let is_topical = || joints == 1 && TOPICS.occurs_in(value);
    is_joined && !is_mixed_case(value) && (joints >= 2 || is_topical())
}

/// An identifier, unless it ends in a number and says nothing of secrets.
fn is_variable(value: &[u8]) -> bool {
    let is_bare = value.iter().all(|&byte| is_word(byte)) && !value[0].is_ascii_digit();
    let is_topical = TOPICS.occurs_in(value) || TERMS.occurs_in(value);
    is_bare && (is_topical || !inert::ends_in_number(value))
}

/// A name for the secret, such as `DB_PASSWORD`, `newPassword` or `current-password`.
fn is_label(value: &[u8]) -> bool {
    let is_plain = value.iter().all(|&byte| is_name(byte) || b": ".contains(&byte));
    let is_constant = value.contains(&b'_') && !value.iter().any(u8::is_ascii_lowercase);
    is_plain && count(value, u8::is_ascii_digit) < 2 && (TOPICS.occurs_in(value) || is_constant)
}

fn is_plain_secret(place: Place, value: &[u8]) -> bool {
    let is_set = match place {
        Place::Setting => value.len() >= 8 && (!is_label(value) || !value.contains(&b'_')),
        Place::Literal => {
            value.len() >= 8 && !is_label(value) && !is_slug(value) && !value.contains(&b'-')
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

/// Words that somebody could have picked, and no message, label or term.
fn is_words(value: &[u8]) -> bool {
    let spaces = count(value, |&byte| byte == b' ');
    let mut parts = value.split(|&byte| byte == b' ');
    let is_message = match spaces {
        0 => words(value).all(|word| TERMS.has(word)),
        // A wallet's phrase is long enough to hold any word.
        11.. if parts
            .clone()
            .all(|part| part.len() >= 3 && part.iter().all(u8::is_ascii_lowercase)) =>
        {
            false
        }
        _ => {
            let is_titled = value[0].is_ascii_uppercase() && !value.iter().any(u8::is_ascii_digit);
            (is_titled && spaces < 3)
                || parts.any(|part| SENTENCE_WORDS.has(part) || TOPICS.has(part) || TERMS.has(part))
        }
    };
    // Other scripts are mostly translations of the word "password".
    let is_translation = !value.is_ascii() && !value.iter().any(u8::is_ascii_digit);
    let is_pattern = value.iter().any(|byte| b"\\|[(<=\n".contains(byte)) || value.ends_with(b":");
    !is_message && !is_translation && !is_pattern && !is_participle(value)
}

/// `password: sunshine`, where a variable's name or a state would look much the same.
fn is_lone_word(value: &[u8]) -> bool {
    let is_word_like = value.iter().all(|&byte| byte.is_ascii_lowercase() || byte == b'-');
    is_word_like && value.len() >= 7 && !is_label(value) && is_words(value)
}

fn is_participle(value: &[u8]) -> bool {
    let endings = ["ed", "ing", "tion", "able"];
    value.iter().all(u8::is_ascii_alphabetic)
        && value.len() < 15
        && endings.iter().any(|ending| value.ends_with_str(ending))
}
