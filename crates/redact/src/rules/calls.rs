//! Secrets that a function takes by position: `login("ann", "…")`, `new Client("…")`.

use std::ops::Range;

use super::scan::Scan;
use super::values::Value;
use crate::judge::{Class, Name, Place, is_user, is_uuid};
use crate::text::{Text, WordSet, is_name, is_quote, is_word, words};

/// What a function's name says about its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    /// A user, and then that user's password or key.
    Login,
    /// A password among other things, after the first argument.
    Account,
    /// A password in any place.
    Password,
    /// What is signed, and then the key.
    SigningKey,
    /// A generated key in any place, if it takes a secret at all.
    Key,
}

/// Words in the name of a function that takes hashes, ids or data, which look like keys.
static NO_KEY: WordSet = WordSet::new(
    "buffer bn big int integer number decimal array string error exception regexp reg url date \
     object set map get find delete remove revoke has contains equal expect assert mock public \
     eq ne equals check test compare hash digest hex base decode parse str bytes from some ok \
     log print println format replace push add insert put doc collection ref child transaction tx",
);
static SIGNING: WordSet = WordSet::new("sign verify encode decode createhmac");
static SIGNERS: WordSet = WordSet::new("jwt hmac");
/// The first word of a function that looks an account up, and takes no password.
static LOOKUPS: WordSet = WordSet::new("get find fetch load delete remove has is use");
const MOST_ARGUMENTS: usize = 6;

/// A function that is called with a secret's name in its own, such as `check_password`.
pub(super) fn named(scan: &mut Scan<'_>, span: Range<usize>) {
    let text = scan.text;
    let span = span.start..if text.has(span.end, "::new(") { span.end + 5 } else { span.end };
    let last = &text[text.run_back(span.end, span.len(), is_word)..span.end];
    // `auth=("user", "password")` is as good as a call.
    let open = if last.eq_ignore_ascii_case(b"auth") {
        text.run(span.end, 4, |byte| b" =:".contains(&byte))
    } else {
        span.end
    };
    if text.at(open) != b'(' && !(open > span.end && text.at(open) == b'[') {
        return;
    }
    let has = |part: &str| words(&text[span.clone()]).any(|word| word.has(0, part));
    let takes = match () {
        _ if (has("passw") || has("pw")) && !has("email") => Takes::Password,
        _ if SIGNING.has(last) => Takes::SigningKey,
        _ if has("auth") || has("cred") || has("passw") => Takes::Login,
        _ if has("hmac") || has("fernet") || has("secret") => Takes::Key,
        _ => return,
    };
    offer_arguments(scan, takes, span, open + 1);
}

/// A call of the function whose name holds, or follows, `word`.
pub(super) fn call(scan: &mut Scan<'_>, takes: Takes, word: Range<usize>) {
    let text = scan.text;
    let open = if text.before(word.end) == b'(' {
        word.end - 1
    } else {
        text.run(word.end, 40, |byte| is_name(byte) || byte == b'!')
    };
    if text.at(open) == b'(' {
        offer_arguments(scan, takes, text.run_back(open, 60, is_name)..open, open + 1);
    }
}

fn offer_arguments(scan: &mut Scan<'_>, takes: Takes, callee: Range<usize>, at: usize) {
    let text = scan.text;
    let last = &text[text.run_back(callee.end, callee.len(), is_word)..callee.end];
    if words(last).next().is_some_and(|first| LOOKUPS.has(first))
        && last.has(last.len().saturating_sub(4), "user")
    {
        return;
    }
    let arguments = arguments(scan, at);
    for (place, value) in arguments.iter().enumerate().rev() {
        // A password that is passed in a variable leaves the strings to be something else.
        if !value.is_quoted {
            match Name::read(&text[value.span.clone()]) {
                Some(name) if name.class == Class::Password && takes != Takes::Password => return,
                _ => continue,
            }
        }
        let follows_user = place > 0
            && arguments[place - 1].is_quoted
            && is_user(&text[arguments[place - 1].span.clone()]);
        let is_secret = match takes {
            Takes::Login
                if follows_user && place + 1 == arguments.len() && !last.starts_with(b"use") =>
            {
                scan.offer_value(Class::Password, Place::Literal, value)
            }
            Takes::Login if place > 0 || last == b"auth" => {
                scan.offer_value(Class::Secret, Place::Stray, value)
            }
            Takes::Account if place > 0 => scan.offer_value(Class::Password, Place::Stray, value),
            Takes::Password => scan.offer_value(Class::Password, Place::Stray, value),
            Takes::SigningKey if place == 1 => {
                let is_certain = SIGNERS.occurs_in(&text[callee.clone()]);
                scan.offer_value(
                    Class::Secret,
                    if is_certain { Place::Setting } else { Place::Stray },
                    value,
                )
            }
            Takes::Login | Takes::Key if !takes_no_key(&text[callee.clone()]) => {
                scan.offer_value(Class::Key, Place::Near, value)
            }
            _ => false,
        };
        if is_secret {
            return;
        }
    }
}

/// The arguments from `at` on: the string that each is or wraps, or else its whole text.
fn arguments(scan: &Scan<'_>, mut at: usize) -> Vec<Value> {
    let text = scan.text;
    let (limit, mut start) = (text.len().min(at + 300), at);
    let (mut arguments, mut string) = (Vec::new(), None);
    let (mut depth, mut is_plain) = (0, true);
    while at < limit && arguments.len() < MOST_ARGUMENTS {
        match text[at] {
            byte if is_quote(byte) => {
                let Some(value) = scan.value(at).filter(|value| value.is_quoted) else { break };
                at = value.span.end;
                // A keyword argument, or a field of an object, is judged by its own name.
                let lead = text.before(text.run_back(value.span.start - 1, 2, |byte| byte == b' '));
                if is_plain && lead != b'=' && lead != b':' {
                    string = string.or(Some(value));
                }
            }
            b'(' | b'[' => depth += 1,
            b'{' => (depth, is_plain) = (depth + 1, false),
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            end @ (b',' | b')' | b']' | b'}' | b';') if depth == 0 => {
                let is_trailing =
                    string.is_none() && text[start..at].contains(&b'\n') && end != b',';
                if !is_trailing {
                    arguments
                        .push(string.take().unwrap_or(Value { span: start..at, is_quoted: false }));
                }
                if end != b',' {
                    break;
                }
                (start, is_plain) = (at + 1, true);
            }
            _ => {}
        }
        at += 1;
    }
    arguments.extend(string);
    arguments
}

/// `btoa("user:password")`, from the string on.
pub(super) fn encoded_pair(scan: &mut Scan<'_>, at: usize) {
    let Some(Value { span, is_quoted: true }) = scan.value(at) else { return };
    let colon = scan.text.run(span.start, 60, |byte| is_name(byte) || byte == b'@');
    if colon < span.end && scan.text[colon] == b':' {
        scan.offer(Class::Password, Place::Stray, colon + 1..span.end);
    }
}

/// `"password".toCharArray()`, which is how Java passes one, from the closing quote at `at`.
pub(super) fn char_array(scan: &mut Scan<'_>, at: usize) {
    let start = scan.text.run_back(at, 64, |byte| byte != b'"');
    scan.offer(Class::Password, Place::Stray, start..at);
}

/// A generated string at `span` that is an argument of any function: `Mailer("…")`, `f("id", "…")`.
pub(super) fn generated_argument(scan: &mut Scan<'_>, span: Range<usize>) {
    let text = scan.text;
    let end = text.run(span.end, 2, |byte| byte == b'=');
    let quote = text.before(span.start);
    if !is_quote(quote) || text.at(end) != quote || !b",)".contains(&text.at(end + 1)) {
        return;
    }
    let open = text.run_back(span.start, 120, |byte| !b"()[]{}\n".contains(&byte));
    let lead = text.before(text.run_back(span.start - 1, 1, |byte| byte == b' '));
    if text.before(open) != b'(' || !b"(,".contains(&lead) {
        return;
    }
    let callee = &text[text.run_back(open - 1, 60, is_name)..open - 1];
    let is_constructor = text.at(text.run_back(open - 1, 60, is_word)).is_ascii_uppercase()
        && !callee.contains(&b'.');
    // Hashes of commits and of files have these sizes.
    let is_hash = text.has(span.start, "0x")
        || span.len() != 32 && text[span.clone()].iter().all(u8::is_ascii_hexdigit);
    let is_id = is_hash
        || text[span.clone()].contains(&b'.')
        || is_uuid(&text[span.clone()])
        || !text[span.clone()].iter().any(u8::is_ascii_digit);
    if !callee.is_empty() && (is_constructor || lead == b',') && !is_id && !takes_no_key(callee) {
        scan.offer(Class::Key, Place::Near, span.start..end);
    }
}

fn takes_no_key(callee: &[u8]) -> bool {
    Name::describes(callee) || NO_KEY.occurs_in(callee)
}
