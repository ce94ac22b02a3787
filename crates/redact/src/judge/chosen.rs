//! Tells a password that a person chose from a variable, a label, a term or a message.

use bstr::ByteSlice;

use super::lexicon::{SENTENCE_WORDS, TERMS, TOPICS, has_jargon};
use super::random::{is_random, is_scrambled};
use crate::text::{self, Text, WordSet, count, is_mixed_case, is_name, is_symbol, is_word, words};

/// Names that go on with a number, as `argon2id` and `SHA-256` do.
static STANDARDS: WordSet = WordSet::new(
    "oauth sha md aes rsa argon pbkdf bcrypt scrypt hmac utf base ed hs rs es tls ssl pkcs ipv \
     http scram cram wpa ascii latin unicode blake chacha secp ecdsa fido uint int bytes",
);

static SIZES: WordSet = WordSet::new(
    "10 11 12 13 16 20 32 58 64 85 128 192 224 255 256 384 512 521 1024 1305 2048 4096 25519",
);

/// Whether `value` looks like a password even with nothing else to go by: `hunter2`, `Maple!Leaf`.
pub(super) fn is_chosen(value: &[u8]) -> bool {
    let digits = count(value, u8::is_ascii_digit);
    let inner = value.get(1..value.len() - 1).unwrap_or_default();
    let has_symbol = inner.iter().any(|&byte| is_symbol(byte));
    let letters = count(value, |byte| byte.is_ascii_alphabetic() || !byte.is_ascii());

    let is_ticket = || {
        value.split_once_str("-").is_some_and(|(project, number)| {
            project.iter().all(u8::is_ascii_uppercase) && number.iter().all(u8::is_ascii_digit)
        })
    };
    let is_numbered_name = || {
        digits == 1 && (TOPICS.occurs_in(value) || TERMS.occurs_in(value) || value.contains(&b'_'))
    };
    value.len() >= 6
        && letters >= 3
        && !value.iter().any(u8::is_ascii_whitespace)
        && (has_symbol
            || is_jumbled_password(value)
            || (digits > 0
                && !is_term(value)
                && !is_ticket()
                && (!is_numbered_name() || (value.len() >= 10 && is_random(value)))))
}

pub(super) fn is_jumbled_password(value: &[u8]) -> bool {
    is_scrambled(value) && !TOPICS.occurs_in(value) && !is_term(value)
}

/// A resource's name, such as `ingress-tls-2024`, or a constant's, such as `API_KEY_V2`.
pub(super) fn is_slug(value: &[u8]) -> bool {
    let joints = count(value, |byte| b"-_.:/".contains(byte));
    let is_joined = value.iter().all(|&byte| is_name(byte) || b":/".contains(&byte));
    let is_topical = || joints == 1 && TOPICS.occurs_in(value);
    // `maple-quartz-2024` names nothing that a programmer would.
    let is_personal = || {
        text::ends_in_number(value)
            && value.find_byteset(".:/").is_none()
            && !value[0].is_ascii_uppercase()
            && words(value).all(|word| word.len() >= 3 && !TOPICS.has(word))
            && !has_jargon(value)
    };
    is_joined && !is_mixed_case(value) && ((joints >= 2 && !is_personal()) || is_topical())
}

/// An identifier, unless it ends in a number and says nothing of secrets.
pub(super) fn is_variable(value: &[u8]) -> bool {
    let is_bare = value.iter().all(|&byte| is_word(byte)) && !value[0].is_ascii_digit();
    let is_topical = TOPICS.occurs_in(value) || TERMS.occurs_in(value);
    is_bare && (is_topical || !text::ends_in_number(value))
}

/// A name for the secret, such as `DB_PASSWORD`, `newPassword` or `current-password`.
pub(super) fn is_label(value: &[u8]) -> bool {
    let is_plain = value.iter().all(|&byte| is_name(byte) || b": ".contains(&byte));
    let is_constant = value.contains(&b'_') && !value.iter().any(u8::is_ascii_lowercase);
    is_plain && count(value, u8::is_ascii_digit) < 2 && (TOPICS.occurs_in(value) || is_constant)
}

/// Words that somebody could have picked, and no message, label or term.
pub(super) fn is_words(value: &[u8]) -> bool {
    let spaces = count(value, |&byte| byte == b' ');
    let mut parts = value.split(|&byte| byte == b' ');
    let is_message = match spaces {
        0 => is_term(value),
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
    let is_pattern = value.iter().any(|byte| b"\\|[(<=\n".contains(byte)) || value.ends_with(b":");
    !is_message && !is_pattern && !is_participle(value)
}

/// `password: sunshine`, where a variable's name or a state would look much the same.
pub(super) fn is_lone_word(value: &[u8]) -> bool {
    let is_word_like = value.iter().all(|&byte| byte.is_ascii_lowercase() || byte == b'-');
    is_word_like
        && !value.rsplit_str("-").next().is_some_and(is_participle)
        && value.len() >= 8
        && !is_label(value)
        && !SENTENCE_WORDS.occurs_in(value)
        && is_words(value)
}

pub(super) fn is_participle(value: &[u8]) -> bool {
    let endings = ["ed", "ing", "tion", "able", "ment", "ments"];
    value.iter().all(u8::is_ascii_alphabetic)
        && value.len() < 15
        && endings.iter().any(|ending| value.ends_with_str(ending))
}

pub(super) fn is_term(value: &[u8]) -> bool {
    let mut numbers = value.split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty());
    let is_usual = |number: &[u8]| number.len() == 1 || SIZES.has(number);
    let mut parts = words(value).filter(|word| word.len() > 1).peekable();
    let Some(first) = parts.peek() else { return false };
    let is_standard = STANDARDS.has(first) && value.starts_with(first);
    let is_document = value.has(0, "rfc") || value.has(0, "iso");
    is_document || (numbers.all(is_usual) && (is_standard || parts.all(|word| TERMS.has(word))))
}
