//! Lists of words that tell a name, a label or a sentence from a password.

use bstr::ByteSlice;

use crate::text::{WordSet, is_name, words};

/// Words that values use when they talk about a secret.
pub(super) static TOPICS: WordSet = WordSet::new(
    "password passwords passwd passphrase pass pwd pw secret secrets token tokens key keys apikey \
     credential credentials creds auth passwort passe senha contrase wachtwoord mnemonic",
);

pub(super) static SENTENCE_WORDS: WordSet = WordSet::new(
    "the a an is are was be been to of for in on at or and not no with from by as if must should \
     can cannot will may this that it you please least too does do new use used de la le el der \
     when then but since after before has have had into via which never always only",
);

/// Types, states and methods, which follow a secret's name in code and in documents.
pub(super) static TERMS: WordSet = WordSet::new(
    "str int uint bool boolean bytes byte char varchar text number object any float array vec \
     unknown never self value input field data default disabled enabled missing invalid valid \
     expired correct incorrect wrong match mismatch strong weak plain plaintext cleartext hash \
     basic bearer digest string optional required nullable readonly standard external \
     generate random confirm confirmation repeat retype reset show hide forgot login current \
     again update error latest",
);

/// Words of which programmers make the names of things, and people seldom make passwords.
static JARGON: WordSet<1024> = WordSet::new(
    "account action agent android api app application arm auth aws azure backend backup bcrypt \
     branch browser bug build button cache case cert channel check chrome chromium \
     ci class cli client cluster code commit component config connection console container \
     context controller customer dashboard data database db debian default deploy desktop \
     device dialog docker doc domain draft east email encoded endpoint engine env error \
     eu event example exception factory feat feature field file firefox fix fixture flow form \
     frontend gateway gcp git github group handler helper hook host hotfix http https id \
     image index input instance ios ipad iphone issue item java job js json kafka keycloak kv \
     lambda layer legacy lib link linux list local log login mac macos main manager mariadb \
     method migration mobile mock mode model module mongo mongodb mysql name namespace net \
     network node npm oauth option order org os package page panel patch path phase phone \
     pipeline plan platform plugin pod policy port postgres postgre postgresql pr preview \
     prod product production profile project provider proxy python query queue redis ref region \
     registry release repo report request resource response review role route router row rule run \
     runner safari schema scope screen script sdk server service session setting shard \
     site slot snapshot spec sprint sql sqlite ssh stack stage staging state step storage \
     store suite sync system table tag task team template tenant ticket tier tls tool ts type \
     ubuntu ui unit update url us user util version view vm volume vpc web webhook webkit \
     west win windows worker workflow workspace zone",
);

static USERS: WordSet = WordSet::new("admin administrator root postgres sa guest testuser");

/// Whether a word of `value`, or its singular, is one of which programmers make names.
pub(crate) fn has_jargon(value: &[u8]) -> bool {
    words(value).any(|word| {
        JARGON.has(word)
            || word.strip_suffix(b"s").is_some_and(|one| one.len() > 2 && JARGON.has(one))
    })
}

/// Whether `word` is one that holds a sentence together, and so is no operand of a command.
pub(crate) fn is_sentence_word(word: &[u8]) -> bool {
    SENTENCE_WORDS.has(word)
}

/// Whether `word` shows that a sentence about passwords is in English.
pub(crate) fn is_english(word: &[u8]) -> bool {
    let is_shared = matches!(word, b"de" | b"la" | b"le" | b"el" | b"der" | b"do");
    let has_ending = ["ed", "ing", "tion", "ly"].iter().any(|ending| word.ends_with_str(ending));
    (SENTENCE_WORDS.has(word) && !is_shared) || has_ending || TERMS.has(word) || has_jargon(word)
}

/// Whether `word` is an email address, or the usual name of an account.
pub(crate) fn is_user(word: &[u8]) -> bool {
    USERS.has(word) || is_email(word)
}

pub(super) fn is_email(word: &[u8]) -> bool {
    word.split_once_str("@").is_some_and(|(user, host)| {
        let ending = host.rsplit_once_str(".").map_or(&[][..], |(_, ending)| ending);
        !user.is_empty()
            && host.iter().all(|&byte| is_name(byte))
            && ending.len() >= 2
            && ending.iter().all(u8::is_ascii_lowercase)
    })
}
