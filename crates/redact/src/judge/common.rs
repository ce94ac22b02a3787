//! Tells a value that can only be this secret from one that also occurs for other reasons.

use bstr::ByteSlice;

use super::lexicon::{TOPICS, has_jargon};
use super::random::is_random;
use crate::text::{WordSet, count, words};

/// The words of default and throwaway passwords, which also name users, hosts and settings.
static COMMON_WORDS: WordSet = WordSet::new(
    "password passwd pass pwd pw secret secrets token key api auth access refresh session bearer \
     client admin administrator root user guest test testing tests dev development local \
     localhost demo default example sample dummy fake mock my the a new old valid invalid wrong \
     correct bad good some other super id value string db database app server master postgres \
     postgresql mysql mariadb mongo mongodb redis rabbitmq minio minioadmin elastic keycloak neo \
     j oracle docker ubuntu prod production staging foo bar baz abc xyz qwerty hello world",
);

/// Whether `value`, a secret in one place, is surely the same secret wherever else it occurs.
pub(crate) fn is_distinctive(value: &[u8]) -> bool {
    let is_counting = |number: &[u8]| {
        number.len() == 1
            || number
                .windows(2)
                .all(|pair| pair[1] == pair[0] || pair[1] == pair[0] + 1 || pair == b"90")
    };
    let mut numbers = value.split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty());
    let has_own_number = numbers.any(|number| !is_counting(number));
    let has_symbol = value.iter().any(|byte| b"!@#$%^&*+?".contains(byte) || !byte.is_ascii());
    // Products and protocols have one digit too, as `Web3Auth` does.
    let has_digit = match count(value, u8::is_ascii_digit) {
        1 => !has_jargon(value) && !TOPICS.occurs_in(value),
        digits => digits > 1,
    };
    let is_noise = || is_random(value) && !TOPICS.occurs_in(value);
    let own_words = words(value).filter(|word| !COMMON_WORDS.has(word)).count();
    match own_words {
        0 => has_own_number || (has_symbol && has_digit),
        // One or two plain words may be the name of the project, or of anything in it.
        1 | 2 => has_digit || has_symbol || value.len() >= 20 || is_noise(),
        // More may be a phrase, unless they are joined or chosen as names in code are.
        _ => {
            has_digit
                || has_symbol
                || is_noise()
                || !(has_jargon(value) || value.find_byteset("_.:/").is_some())
        }
    }
}
