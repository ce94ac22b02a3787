//! Values that stand where a secret could, and are none: references, placeholders and paths.

use bstr::ByteSlice;

use super::code::{is_call, is_pattern};
use super::random::{is_random, is_wordy};
use crate::marker;
use crate::text::{Text, WordSet, count, ends_in_number, is_mixed_case, is_name, words};

static PLACEHOLDERS: WordSet = WordSet::new(
    "your yours yourpassword yourtoken yoursecret yourapikey example placeholder changeme \
     changeit change replace replaceme insert enter paste here dummy fake mock sample redacted \
     removed hidden masked filtered omitted todo tbd fixme generate",
);
static LITERALS: WordSet = WordSet::new(
    "true false null none nil undefined empty unset yes no on off n/a password passwd pass pwd \
     secret token string required optional include omit inherit same-origin prompt ask auto",
);
/// Schemes of references into a secret store, and of password hashes.
static SCHEMES: WordSet = WordSet::new(
    "env file vault arn ssm secretsmanager keyring keychain classpath ref secret sops urn fd \
     sha1 sha256 sha384 sha512 md5 pbkdf2 pbkdf2_sha256 scrypt bcrypt argon2 scram-sha-256",
);
static EXTENSIONS: WordSet = WordSet::new(
    "pem key crt cer der pub p12 pfx p8 jks json jsonl yaml yml toml ini env txt md js jsx ts tsx py rs \
     go rb java php html css xml conf cfg sh sql gpg asc age enc log png jpg svg pdf zip gz csv \
     com org net io dev local internal test",
);

/// Whether `value` stands for a secret that is kept somewhere else, or for none.
pub(crate) fn is_stand_in(value: &[u8]) -> bool {
    LITERALS.has(value) || is_masked(value) || is_reference(value) || is_placeholder(value)
}

pub(crate) fn is_masked(value: &[u8]) -> bool {
    let masks = ["***", "...", "…", "••", "●●", marker::OPENING];
    let filler = count(value, |byte| matches!(byte, b'x' | b'X' | b'0'));
    let has_crosses = value.windows(4).any(|run| run == b"xxxx" || run == b"XXXX")
        || value.contains_str("000000000000");
    // In base64, `A` is a zero.
    let zeros = count(value, |&byte| byte == b'A');
    let is_sparse =
        value.len() >= 24 && zeros * 5 >= value.len() * 2 && (zeros < value.len() || zeros >= 80);
    // Three stars or dots turn up in generated passwords, though seldom.
    let is_rich = || value.len() >= 16 && count(value, |byte| b"!#$%^&".contains(byte)) >= 2;
    (masks.iter().any(|mask| value.contains_str(mask)) && !is_rich())
        || (filler > 0 && filler + count(value, |byte| b"- ".contains(byte)) == value.len())
        || is_sparse
        || (has_crosses && filler * 3 >= value.len())
        || (value.is_ascii() && !value.iter().any(u8::is_ascii_alphanumeric))
}

fn is_placeholder(value: &[u8]) -> bool {
    let is_long = |word: &&[u8]| word.len() >= 7;
    words(value).filter(is_long).any(|word| PLACEHOLDERS.has(word))
        || (PLACEHOLDERS.occurs_in(value) && !is_random(value) && !has_own_digits(value))
        || value.ends_with(b"EXAMPLEKEY")
        || value.starts_with_str("你的")
        || value.starts_with_str("您的")
}

/// `Change!Me2024` is somebody's password, where `change-me-123` is nobody's.
fn has_own_digits(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_digit) && is_mixed_case(value)
}

fn is_reference(value: &[u8]) -> bool {
    let is_variable = |name: &[u8]| {
        let is_constant = !name.iter().any(u8::is_ascii_lowercase);
        name.iter().all(|&byte| is_name(byte) || b":/[]'\"->".contains(&byte))
            && (is_constant || name.len() <= 4 || (!is_random(name) && !ends_in_number(name)))
    };

    match value {
        [b'$' | b'#' | b'%', b'{', ..] | [b'{', b'{' | b'%', ..] | [b'<', b'%' | b'?', ..] => true,
        [b'$' | b'%', b'(', inner @ ..] => !is_random(inner) || inner.len() < 12,
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'[', .., b']'] | [b'%', .., b'%']
            if value.len() <= 8 || !is_random(value) =>
        {
            true
        }
        [b'<', .., b'>'] | [b'{', b':', .., b'}'] | [b'%', _] | [b'\\', _] => true,
        [b'!', name @ .., b'!'] if !name.iter().any(u8::is_ascii_lowercase) => true,
        [b'$', name @ ..] if name.len() < 12 && name.iter().all(u8::is_ascii_alphabetic) => true,
        [b'_', b'_', .., b'_', b'_'] => true,
        [b'$' | b'@' | b':' | b'<' | b'{' | b'[' | b'&' | b'*' | b'!', name @ ..]
            if is_variable(name) =>
        {
            true
        }
        _ => is_sealed(value) || has_interpolation(value),
    }
}

/// Whether `value` is encrypted, hashed, or the address of a secret in some store.
fn is_sealed(value: &[u8]) -> bool {
    let scheme = value.run(0, 16, is_name);
    let is_joined = value.at(scheme) == b':' || (value.at(scheme) == b'$' && value.len() >= 24);
    value.has(0, "ENC[")
        || value.has(0, "ENC(")
        || is_password_hash(value)
        || (is_joined && SCHEMES.has(&value[..scheme]))
}

/// Whether `value` has a form that chance does not give a generated password.
pub(super) fn is_formal(value: &[u8]) -> bool {
    let is_path = count(value, |&byte| byte == b'/') >= 2 && is_location(value);
    is_path
        || is_sealed(value)
        || is_masked(value)
        || is_placeholder(value)
        || is_pattern(value)
        || value.starts_with(b"${")
        || is_call(value)
        || is_quantity(value)
}

fn has_interpolation(value: &[u8]) -> bool {
    value.find_iter("{").any(|open| {
        let close = value.run(open + 1, 80, |byte| byte != b'}');
        let inner = &value[open + 1..close];
        value.at(close) == b'}'
            && (value.before(open) == b'$' || inner.is_empty() || is_wordy(inner))
    })
}

fn is_password_hash(value: &[u8]) -> bool {
    let id =
        value.run(1, 14, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    let is_crypt = value.at(0) == b'$' && id > 1 && value.at(id) == b'$' && value.len() >= 24;
    is_crypt
        || ["{SSHA", "{SHA", "{bcrypt}", "{CRYPT}", "$ANSIBLE_VAULT"]
            .iter()
            .any(|id| value.has(0, id))
}

/// Whether `value` is a path, a URL, a file's name or an address.
pub(super) fn is_location(value: &[u8]) -> bool {
    let is_base64 = || {
        let slashes = count(value, |&byte| byte == b'/');
        let is_plain = value.iter().all(|&byte| crate::text::is_base64(byte));
        is_plain
            && value.len() >= 20
            && slashes * 6 < value.len()
            && is_mixed_case(value)
            && is_random(value)
    };
    let is_rooted = matches!(
        value,
        [b'/', ..]
            | [b'.' | b'~', b'/' | b'\\', ..]
            | [b'.', b'.', b'/' | b'\\', ..]
            | [_, b':', b'\\' | b'/', ..]
    );
    let is_relative = || {
        value.contains(&b'/')
            && value.iter().all(|&byte| is_name(byte) || b"/#".contains(&byte))
            && is_wordy(value)
    };
    // A line's number may follow the name of a file.
    let file = value.trim_end_with(|c| c.is_ascii_digit() || c == ':');
    let file = if value.at(file.len()) == b':' { file } else { value };
    let has_extension = || file.rsplit_once_str(".").is_some_and(|(_, last)| EXTENSIONS.has(last));
    (is_rooted && !is_base64()) || value.contains_str("://") || is_relative() || has_extension()
}

/// Whether `value` is a date, a version, a size or a range.
pub(super) fn is_quantity(value: &[u8]) -> bool {
    let digits = value.run(0, 20, |byte| byte.is_ascii_digit());
    let is_date = digits == 4 && matches!(value.ahead(4, 4), [b'-', _, _, b'-']);
    let bare = &value[value.run(0, 2, |byte| b"^~>=<v".contains(&byte))..];
    let major = bare.run(0, 3, |byte| byte.is_ascii_digit());
    let is_version = major > 0
        && bare.at(major) == b'.'
        && bare.at(major + 1).is_ascii_digit()
        && (value.len() < 24 || bare.at(bare.run(0, 20, is_name)) == b'(');
    let has_unit = (1..=4).contains(&digits) && value.at(digits) == b'-' && !is_random(value);
    is_date || is_version || has_unit
}

/// Whether `value` opens as a public key, a certificate or an alphabet does.
pub(super) fn is_public(value: &[u8]) -> bool {
    let openings = "pk_ pk. phc_ age1 MII MIG MFkw MCow AAAAB3Nza AAAAC3Nza AAAAE2Vj \
        LS0tLS1CRUdJTi ABCDEFGH abcdefgh 01234567";
    openings.split(' ').any(|opening| value.starts_with_str(opening))
}

pub(crate) fn is_uuid(value: &[u8]) -> bool {
    let fits = |(at, byte): (usize, &u8)| {
        if matches!(at, 8 | 13 | 18 | 23) { *byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    value.len() == 36 && value.iter().enumerate().all(fits)
}
