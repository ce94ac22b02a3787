//! Tells whether a command prints a secret, and whether a line asks for one.

use bstr::ByteSlice;

use crate::judge::{Class, Name, classes};
use crate::text::{Text, WordSet, is_name, is_word, words};

/// Signs of a command that prints a secret without naming one.
pub(super) const PRINTERS: &str = "openssl rand,genkey,genpsk,pwgen,key:generate,/dev/urandom,\
    randombytes(,secrets.token_,generate_key(,keyring get ,op read ,op item get ,pass show ,\
    bw get ,secret-tool lookup,-with-decryption,--reveal";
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

/// The command on `line`, without the prompt of a shell or an interpreter.
pub(super) fn command_in(line: &[u8]) -> Option<&[u8]> {
    let start = line.iter().position(u8::is_ascii_alphabetic)?;
    let first = &line[start..line.run(start, 12, is_word)];
    if (READERS.has(first) && line.at(start + first.len()) == b' ') || line.contains_str(" <<") {
        return Some(&line[start..]);
    }
    let is_prompt = |&at: &usize| match (line[at], line.before(at)) {
        (b'>', _) if line[..at].contains_str(":\\") => true,
        _ if line.at(at + 1) != b' ' => false,
        (b'$' | b'%', _) => true,
        (b'#', before) => !before.is_ascii_whitespace() && line[..at].contains(&b'@'),
        (b'>', b'>' | b'0'..=b'9') => true,
        (b'>', b'a'..=b'z') => line[..at].find_byteset(" <").is_none(),
        (b'>', _) => at <= 1,
        _ => ["❯", "➜"].iter().any(|sign| line[..=at].ends_with_str(sign)),
    };
    Some(line[(0..line.len()).find(is_prompt)? + 1..].trim_ascii_start())
}

/// The class of secret that `command` prints.
pub(super) fn asked_by_command(command: &[u8]) -> Option<Class> {
    let (mut asked, mut is_echoed, mut previous) = (None, true, &[][..]);
    let mut next = 0;
    for word in command.split(|&byte| !is_name(byte)) {
        let start = next;
        next += word.len() + 1;
        if word.is_empty() {
            continue;
        }
        if DESCRIBERS.has(word) || (previous == b"run" && word == b"-d") {
            return None;
        }
        let is_variable = command.before(command.run_back(start, 1, |byte| byte == b'{')) == b'$';
        let is_used = is_given(command, start, word) || (is_variable && !is_echoed);
        match class_asked(previous, word).filter(|_| !is_used) {
            // A password may look like anything else, so that class is kept.
            Some(class) if asked != Some(Class::Password) => asked = Some(class),
            // `| jq .id` and `--query Name` pick something else out of the answer.
            None if (word.contains(&b'.') || previous == b"--query") && Name::describes(word) => {
                asked = None;
            }
            _ => {}
        }
        let is_echoes_argument = is_variable || word[0] == b'-' || word.len() == 1;
        is_echoed = ECHOES.has(word) || (is_echoed && is_echoes_argument);
        previous = word;
    }
    let lower = command.to_ascii_lowercase();
    let prints = PRINTERS.split(',').any(|sign| lower.contains_str(sign));
    if prints || command.starts_with(b"pass ") { Some(Class::Secret) } else { asked }
}

/// Whether the name `word`, at `start`, gives the command a secret: as a flag, a header or a variable.
fn is_given(command: &[u8], start: usize, word: &[u8]) -> bool {
    match command.ahead(start + word.len(), 2) {
        _ if word[0] == b'-' => !word.contains_str("show"),
        // A pattern such as `^NAME=` has no value.
        [b'=', next] => command.before(start) != b'^' && !b"/' )".contains(next),
        after => after == b": " || word == b"Bearer",
    }
}

/// The class of secret that `word` names. `auth-service` and `input_tokens` name none.
fn class_asked(previous: &[u8], word: &[u8]) -> Option<Class> {
    // In `account keys`, the word before says what keys they are.
    let name = if word.has(0, "key") {
        Name::read(&[previous, b" ", word].concat())?
    } else {
        Name::of_file(word)?
    };
    let is_secret = match name.class {
        Class::Cookie | Class::Authorization => false,
        Class::Key => word.len() > 4 && (name.is_capitals || word.ends_with(b"key")),
        _ => !name.is_ambiguous && (word == b"tokens" || !word.ends_with(b"tokens")),
    };
    is_secret.then_some(name.class)
}

/// The class of secret that `line` asks for or announces, as `Enter your password:` does.
pub(super) fn asked_by_prompt(line: &[u8]) -> Option<Class> {
    let line = line.trim_end_with(|c| c == '*');
    let asks = [":", "?", "：", "？", " is", " below"].iter().any(|sign| line.ends_with_str(sign))
        || is_heading(line);
    // After a word such as `commit` or `id`, the line below is one of those.
    let is_about_other = || words(line).any(|word| Name::describes(word) && !word.has(0, "user"));
    if !(asks || line.ends_with(b".")) || line.len() > 160 || is_about_other() {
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

/// Whether `line` is a few words that end in a secret's name, as `Admin password` is.
fn is_heading(line: &[u8]) -> bool {
    let title =
        &line[line.run_back(line.len(), 40, |byte| byte.is_ascii_alphabetic() || byte == b' ')..];
    title.contains(&b' ')
        && (2..=3).contains(&words(title).count())
        && Name::read(title).is_some_and(|name| name.class != Class::Key)
}
