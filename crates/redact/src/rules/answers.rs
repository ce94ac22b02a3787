//! A value that stands alone, as the answer to a command or a prompt that asked for a secret.

use bstr::ByteSlice;

use super::scan::Scan;
use super::values::Value;
use crate::judge::{Class, Name, Place, classes};
use crate::text::{Text, WordSet, is_mixed_case, is_name, is_word, words};

/// A longer output is more than an answer.
pub(super) const LONGEST: usize = 8 << 10;
const MOST_LINES: usize = 4;

/// Signs of a command that prints a secret without naming one.
pub(super) const PRINTERS: &str = "openssl rand,genkey,keyring get ,key:generate,genpsk,pwgen,/dev/urandom,randombytes(,\
    secrets.token_,generate_key(,op read ,op item get ,pass show ,bw get ,-with-decryption,secret-tool lookup,--reveal";
/// Words of a command that prints a fact about something, and not the thing itself.
static DESCRIBERS: WordSet = WordSet::new(
    "wc sha1sum sha256sum sha512sum shasum md5sum md5 cksum dgst ls find stash basename uuidgen \
     rev-parse rev-list log branch commit hash-object pubkey -rl --detach",
);
/// Commands that print a variable.
static ECHOES: WordSet = WordSet::new("echo printf write-output write-host print");
/// Commands that a transcript shows without a prompt before them.
static READERS: WordSet = WordSet::new(
    "echo printenv cat gh kubectl aws gcloud az vault terraform heroku security op pass jq openssl",
);

/// The whole `output` of `command`.
pub(super) fn output(scan: &mut Scan<'_>, command: &[u8]) {
    let text = scan.text;
    let lines = || text.line_spans(0).filter(|line| !line.is_empty());
    if lines().nth(MOST_LINES).is_some() {
        return;
    }
    let values: Vec<_> = lines().filter_map(|line| lone_value(scan, line.start)).collect();
    if !values.is_empty()
        && let Some(class) = asked_by_command(command)
    {
        for value in values {
            offer_answer(scan, command, class, &value);
        }
    }
}

/// The line below the one at `at`, if that one is a command or a prompt.
pub(super) fn below(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    if at < scan.read_to.prompt {
        return;
    }
    let end = at + text.line_after(at).len();
    scan.read_to.prompt = end;
    if text.at(end) != b'\n' {
        return;
    }
    let line = text[at - text.line_before(at).len()..end].trim_ascii_end();
    // These end a line of code, and seldom a command or a prompt.
    if matches!(line, [.., b';' | b',' | b'{' | b'|' | b'(']) {
        return;
    }
    let Some(value) = value_below(scan, at) else { return };
    if let Some(command) = command_in(line) {
        if let Some(class) = asked_by_command(command) {
            offer_answer(scan, command, class, &value);
        }
    } else if let Some(class) = asked_by_prompt(line) {
        scan.offer_value(class, Place::Stray, &value);
    }
}

/// The value that is alone on the first line below `at`, blank lines and a code fence aside.
pub(super) fn value_below(scan: &Scan<'_>, at: usize) -> Option<Value> {
    let text = scan.text;
    let mut below = at + text.line_after(at).len() + 1;
    for _ in 0..3 {
        let start = text.skip_blanks(below + text.shared_prefix(at, below));
        let rest = text.line_after(start);
        if !rest.starts_with(b"```") && !rest.trim_ascii().is_empty() {
            return lone_value(scan, start);
        }
        below = start + rest.len() + 1;
    }
    None
}

/// The value that fills the line from `at` on.
fn lone_value(scan: &Scan<'_>, at: usize) -> Option<Value> {
    let text = scan.text;
    let start = text.skip_blanks(at);
    let sign = ["> ", "=> ", "? "].into_iter().find(|sign| text.has(start, sign));
    let start = start + sign.map_or(0, str::len);
    // Only groups of four or more characters go on after a space.
    if text.ahead(start, 4).contains(&b' ') {
        return None;
    }
    let mut value = scan.value(start)?;
    let is_assignment = text[value.span.clone()].trim_end_with(|c| c == '=').contains(&b'=');
    // zsh marks output that has no line break with `%`.
    if !value.is_quoted && text.before(value.span.end) == b'%' && value.span.len() > 1 {
        value.span.end -= 1;
    }
    let end = if value.is_quoted { value.after() } else { scan.long_value_end(&value) };
    let rest = text.line_after(end).trim_ascii();
    let rest = &rest[rest.run(0, 1, |byte| b"%;,".contains(&byte))..];
    let is_alone = matches!(rest, [] | [b'"' | 0x80.., ..]);
    (is_alone && !is_assignment).then_some(value)
}

fn offer_answer(scan: &mut Scan<'_>, command: &[u8], class: Class, value: &Value) {
    // A plain word may be a status, unless all that the command does is to print a password.
    let only_prints = || {
        ["echo $", "echo \"$", "printenv ", "cat ", "$env:"].iter().any(|sign| command.has(0, sign))
            && command.find_byteset(";|&>").is_none()
    };
    // `pod/api-7d9c5b6f4-x2k8p` is a resource, and `1204|388` a row.
    let word = &scan.text[value.span.clone()];
    if word.find_byteset("/|").is_some() && !is_mixed_case(word) {
        return;
    }
    if !scan.offer_value(class, Place::Told, value) && class == Class::Password && only_prints() {
        scan.offer_value(class, Place::Line, value);
    }
}

/// The command on `line`, without the prompt of a shell or an interpreter.
fn command_in(line: &[u8]) -> Option<&[u8]> {
    let first =
        line.split(|&byte| !is_word(byte)).find(|word| word.iter().any(u8::is_ascii_alphabetic))?;
    if (READERS.has(first) && line.contains(&b' ')) || line.contains_str(" <<") {
        return Some(line);
    }
    let is_prompt = |&at: &usize| match (line[at], line.before(at)) {
        (b'>', _) if line[..at].contains_str(":\\") => true,
        _ if line.at(at + 1) != b' ' => false,
        (b'$' | b'%', _) => true,
        (b'#', before) => !before.is_ascii_whitespace() && line[..at].contains(&b'@'),
        (b'>', before) => {
            at <= 1
                || matches!(before, b'>' | b'0'..=b'9')
                || (before.is_ascii_lowercase() && line[..at].find_byteset(" <").is_none())
        }
        _ => ["❯", "➜"].iter().any(|sign| line[..=at].ends_with_str(sign)),
    };
    Some(line[(0..line.len()).find(is_prompt)? + 1..].trim_ascii_start())
}

/// The class of secret that `command` prints.
fn asked_by_command(command: &[u8]) -> Option<Class> {
    let (mut asked, mut is_echoed, mut previous) = (None, true, &[][..]);
    let mut at = 0;
    for word in command.split(|&byte| !is_name(byte)) {
        let (lead, next) =
            (command.run_back(at, 1, |byte| byte == b'{'), command.at(at + word.len()));
        let is_variable = command.before(lead) == b'$';
        at += word.len() + 1;
        if word.is_empty() {
            continue;
        }
        if DESCRIBERS.has(word) || (previous == b"run" && word == b"-d") {
            return None;
        }
        // A secret in a flag, a header or an assignment is used, and not asked for.
        let is_used = (word[0] == b'-' && !word.contains_str("show"))
            || (next == b'='
                && lead.checked_sub(1).is_none_or(|before| command[before] != b'^')
                && !b"/' ".contains(&command.at(at)))
            || next == b':' && command.at(at) == b' '
            || word == b"Bearer"
            || (is_variable && !is_echoed);
        let is_selected = word.contains(&b'.') || previous == b"--query";
        // In `account keys`, the word before says what keys they are.
        let name = if word.has(0, "key") {
            Name::read(&[previous, b" ", word].concat())
        } else {
            Name::of_file(word)
        };
        match name {
            Some(name) if !is_used && is_askable(name, word) => {
                if asked != Some(Class::Password) {
                    asked = Some(name.class);
                }
            }
            _ if is_selected && Name::describes(word) => asked = None,
            _ => {}
        }
        is_echoed =
            ECHOES.has(word) || (is_echoed && (is_variable || word[0] == b'-' || word.len() == 1));
        previous = word;
    }
    let lower = command.to_ascii_lowercase();
    if PRINTERS.split(',').any(|sign| lower.contains_str(sign)) {
        Some(Class::Secret)
    } else {
        asked
    }
}

/// `auth-service` and `session` name no secret that a command could print.
fn is_askable(name: Name, word: &[u8]) -> bool {
    match name.class {
        Class::Cookie | Class::Authorization => false,
        Class::Key => {
            (name.is_capitals && word.len() > 4)
                || (word.len() > 4 && word.ends_with(b"key") && !name.is_plain_key)
        }
        _ => !name.is_ambiguous && (word == b"tokens" || !word.ends_with(b"tokens")),
    }
}

/// Whether `line` is a few words that end in a secret's name, as `Admin password` is.
fn is_heading(line: &[u8]) -> bool {
    let title =
        &line[line.run_back(line.len(), 40, |byte| byte.is_ascii_alphabetic() || byte == b' ')..];
    title.contains(&b' ')
        && (2..=3).contains(&words(title).count())
        && Name::read(title).is_some_and(|name| name.class != Class::Key)
}

/// The class of secret that `line` asks for or announces, as `Enter your password:` does.
fn asked_by_prompt(line: &[u8]) -> Option<Class> {
    let line = line.trim_end_with(|c| c == '*');
    let asks = [":", "?", "：", "？", " is"].iter().any(|sign| line.ends_with_str(sign))
        || is_heading(line);
    // After a word such as `commit` or `id`, the line below is one of those.
    let is_about_other = || words(line).any(|word| Name::describes(word) && !word.has(0, "user"));
    if !(asks || line.ends_with(b"."))
        || line.ends_with(b" for:")
        || line.len() > 160
        || is_about_other()
    {
        return None;
    }
    let is_secret =
        |class: &Class| !matches!(class, Class::Key | Class::Cookie | Class::Authorization);
    match classes(line).find(is_secret)? {
        _ if !asks => Some(Class::Key),
        Class::Token => Some(Class::Token),
        _ => Some(Class::Secret),
    }
}
