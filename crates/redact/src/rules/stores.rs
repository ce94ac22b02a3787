//! Secrets that a platform's command line stores: `… secret set`, `… env add` and their like.

use std::ops::Range;

use bstr::ByteSlice;

use super::scan::Scan;
use super::shell::{arguments, is_flag};
use super::values::Value;
use crate::judge::{Class, Name, Place, is_sentence_word};
use crate::text::{Text, WordSet, is_name};

static VERBS: WordSet = WordSet::new("set put add create update store insert write versions");
static VALUE_FLAGS: WordSet = WordSet::new(
    "value body b v string-value secret-value secret-string secretvalue data text payload plaintext",
);
/// Arguments that make a setting a secret.
static SECRET_SIGNS: WordSet = WordSet::new("secret securestring masked sensitive secure encrypt");
/// Commands that read nothing but a secret from their standard input.
const READERS: [&str; 11] = [
    "sudo -S",
    "password-stdin",
    "--with-token",
    "passphrase-fd",
    "passwd --stdin",
    "secret create",
    "secrets create",
    "secret put",
    "secret set",
    "versions add",
    "kinit",
];

/// A command with a `noun` such as `secret` or `env`, and a verb that stores in it or after it.
pub(super) fn command(scan: &mut Scan<'_>, noun: Range<usize>, mut is_secret_store: bool) {
    let text = scan.text;
    let is_part = |byte| is_name(byte) || byte == b':';
    let mut end = text.run(noun.end - 1, 24, is_part);
    if text.at(end) != b' ' {
        return;
    }
    let verb = end + 1..text.run(end + 1, 16, is_part);
    let start = text.run_back(noun.start + 1, 16, is_part);
    if VERBS.has(&text[verb.clone()]) {
        end = verb.end;
    } else if text.before(start) != b' ' || !VERBS.occurs_in(&text[start..end]) {
        return;
    }
    let word = |argument: &Value| &text[argument.span.clone()];
    let bare = |argument: &Value| word(argument).trim_start_with(|c| c == '-');
    let is_prose = |argument: &Value| is_sentence_word(word(argument));
    let arguments: Vec<_> =
        arguments(scan, end).take_while(|argument| !is_prose(argument)).collect();
    let is_sign = |argument: &Value| SECRET_SIGNS.has(bare(argument));
    is_secret_store |= arguments.iter().any(is_sign);
    let name = arguments.iter().find_map(|argument| Name::read(word(argument)));
    let class = match name {
        Some(name) if name.class == Class::Password => Class::Password,
        _ if is_secret_store => Class::Secret,
        Some(name) if name.class != Class::Cookie && !name.is_plain_key => name.class,
        _ => return,
    };
    let mut operands = 0;
    for (at, argument) in arguments.iter().enumerate() {
        let flag = at.checked_sub(1).map(|at| &arguments[at]).filter(|flag| is_flag(text, flag));
        let flag = flag.filter(|flag| !is_sign(flag) && !word(flag).contains(&b'='));
        let key = bare(argument).split_once_str("=").filter(|(key, rest)| {
            key.iter().all(|&byte| is_name(byte)) && !matches!(rest, [b'='] if key.len() > 16)
        });
        // A value is glued to its name or its flag in `NAME=value` and `-b'value'`.
        let glued = match key {
            Some((_, rest)) => scan.value(argument.span.end - rest.len()),
            None => {
                scan.value(argument.span.end).filter(|value| value.is_quoted && !argument.is_quoted)
            }
        };
        if let Some(value) = glued {
            if VALUE_FLAGS.has(key.map_or(bare(argument), |(key, _)| key)) {
                offer_stored(scan, class, &value);
            } else if is_secret_store && !is_flag(text, argument) {
                scan.offer_value(class, Place::Stray, &value);
            }
        } else if let Some(flag) = flag {
            if VALUE_FLAGS.has(bare(flag)) && !is_flag(text, argument) {
                offer_stored(scan, class, argument);
            }
        } else if !is_flag(text, argument) {
            operands += 1;
            let follows_name = at > 0 && Name::read(word(&arguments[at - 1])).is_some();
            // The first operand is a name, and so are those after a word such as `generic`.
            if operands > 1
                && (is_secret_store || follows_name)
                && !has_subcommand(text, &arguments)
            {
                scan.offer_value(
                    class,
                    if follows_name { Place::Told } else { Place::Stray },
                    argument,
                );
            }
        }
    }
}

fn has_subcommand(text: &[u8], arguments: &[Value]) -> bool {
    static SUBCOMMANDS: WordSet = WordSet::new("generic tls docker-registry add access list");
    arguments.first().is_some_and(|first| SUBCOMMANDS.has(&text[first.span.clone()]))
}

fn offer_stored(scan: &mut Scan<'_>, class: Class, value: &Value) {
    // The fields of a JSON document are judged by their own names.
    if scan.text.at(value.span.start) != b'{' {
        scan.offer_value(class, Place::Setting, value);
    }
}

/// `echo value | command` and `echo value > file`, from the arguments of `echo` on.
pub(super) fn echoed(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let Some(value) =
        arguments(scan, at).take_while(|value| text.at(value.span.start) != b')').take(3).last()
    else {
        return;
    };
    let sign = text.skip_blanks(value.after());
    // `command --file=<(echo value)`.
    if text.at(sign) == b')' && text.behind(at, 10).contains_str("<(") {
        return fed(scan, text.line_before(at), value);
    }
    if matches!(text.ahead(sign, 2), [b'|' | b'>', next] if !b"|&".contains(next)) {
        let reader = text.ahead(sign + 1, 200);
        let is_end =
            |pair: &[u8; 2]| pair == b"&&" || (pair[1] == b'\n' && !b"\\|".contains(&pair[0]));
        let size = reader.array_windows().position(is_end).map_or(reader.len(), |at| at + 1);
        fed(scan, &reader[..size], value);
    }
}

/// `command <<< value`.
pub(super) fn here_string(scan: &mut Scan<'_>, sign: Range<usize>) {
    if let Some(value) = scan.value(scan.text.skip_blanks(sign.end)) {
        fed(scan, scan.text.line_before(sign.start), value);
    }
}

/// The `value` that `reader`, a command or a file, is given.
fn fed(scan: &mut Scan<'_>, reader: &[u8], mut value: Value) {
    let names = || reader.split(|&byte| !is_name(byte)).filter_map(Name::of_file);
    if reader.contains_str("chpasswd") {
        value.span.start +=
            scan.text[value.span.clone()].find_byte(b':').map_or(0, |colon| colon + 1);
        scan.offer_value(Class::Password, Place::Certain, &value);
    } else if READERS.iter().any(|known| reader.contains_str(known)) {
        scan.offer_value(Class::Password, Place::Certain, &value);
    } else if !scan.text[value.span.clone()].trim_end_with(|c| c == '=').contains(&b'=')
        && let Some(name) = names().find(|name| name.class != Class::Cookie && !name.is_plain_key)
    {
        let class = if name.class == Class::Password { Class::Secret } else { name.class };
        scan.offer_value(class, Place::Stray, &value);
    }
}
