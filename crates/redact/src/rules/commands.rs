//! Passwords that a command takes by a short flag or by position.

use bstr::ByteSlice;

use super::Scan;
use super::values::Value;
use crate::judge::{Class, Place};
use crate::text::{Text, WordSet, is_blank, is_mixed_case, is_url_safe};

static MYSQL: WordSet = WordSet::new(
    "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlsh mysqlpump mariadb \
     mariadb-dump mariadb-admin 7z 7za 7zz rar unrar",
);
static SMALL_P: WordSet = WordSet::new(
    "login sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh twine \
     cypher-shell rabbitmqadmin couchbase-cli beeline evil-winrm hdbsql",
);
static CAPITAL_P: WordSet = WordSet::new(
    "sqlcmd bcp osql isql tsql zip unzip ipmitool mosquitto_pub mosquitto_sub ssh-keygen import",
);
static SMALL_A: WordSet = WordSet::new("redis-cli valkey-cli keydb-cli redis-benchmark");
static SMALL_W: WordSet = WordSet::new(
    "ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami add-generic-password \
     add-internet-password",
);
static NO_LOGIN: WordSet =
    WordSet::new("mkdir cp rsync git cargo npm grep rg ls tar open tsc pytest compose run");
static USER_PAIRS: WordSet = WordSet::new("curl http https xh smbclient rpcclient lftp ab");

/// The flag that starts at `at`.
pub(super) fn flag(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let letter = text.at(at + 1);
    if letter == b'-' {
        return long_flag(scan, at);
    }
    if !letter.is_ascii_alphabetic() {
        return;
    }
    let cluster = text.run(at + 1, 6, |byte| byte.is_ascii_alphabetic());
    let is_apart = is_blank(text.at(at + 2));
    let start = text.skip_blanks(at + 2);
    let runs = |tools: &WordSet| command(text, at).any(|word| tools.has(word));
    let is = |tool: &str| command(text, at).any(|word| word == tool.as_bytes());
    let takes_password = match letter {
        b'p' if !is_apart => runs(&MYSQL) || text[text.word_before(at)] == *b"sshpass",
        // What follows `sshpass -p …` is another command, whose `-p` is a port.
        b'p' => runs(&SMALL_P) && !is("ssh") && !is("run"),
        b'P' => runs(&CAPITAL_P),
        b'K' => is_apart && is("openssl"),
        b'a' if is_apart && runs(&SMALL_A) => true,
        b'w' => is_apart && runs(&SMALL_W),
        b'N' => is("ssh-keygen"),
        b'k' => is_apart && (is("openssl") || is("nuget")),
        b'b' if is_apart && is("curl") => {
            super::headers::header(scan, Class::Cookie, start + 1);
            false
        }
        b'b' if is("htpasswd") => return last_argument(scan, start),
        b'b' => is_apart && is("secret"),
        b'u' | b'U' | b'a' | b'A' => {
            user_pair(scan, at, start);
            false
        }
        _ if text.before(cluster) == b'u' && is_blank(text.at(cluster)) => {
            return user_pair(scan, at, cluster + 1);
        }
        _ if text[at..cluster].contains(&b'b') && is("htpasswd") => {
            return last_argument(scan, cluster);
        }
        _ => false,
    };
    if takes_password {
        password_at(scan, start);
    } else if is_apart && b"pPwWaAkX".contains(&letter) {
        likely_password(scan, at);
    }
}

/// A flag that often takes a password, of a tool we do not know.
pub(super) fn likely_password(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let signs = [" -u ", " -U ", " --user", " /u:", ".pfx", ".p12", "keychain"];
    let is_login = |part: &[u8]| signs.iter().any(|sign| part.contains_str(sign));
    if matches!(text.at(at + 2), b' ' | b':')
        && let Some(value) = scan.value(at + 3)
        && is_mixed_case(&text[value.span.clone()])
        && !command(text, at).any(|word| NO_LOGIN.has(word))
    {
        let is_likely = text.has(at + 1, "p")
            && (is_login(text.line_before(at)) || is_login(text.line_after(at)));
        let place = if is_likely { Place::Stray } else { Place::Loose };
        scan.offer_value(Class::Password, place, &value);
    }
}

/// A long flag whose name does not say that it takes a secret.
fn long_flag(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let end = text.run(at, 16, is_url_safe);
    let sets_secret = || command(text, at).any(|word| word == b"secret");
    match &text[at..end] {
        b"--user" | b"--proxy-user" | b"--auth" | b"--creds" => user_pair(scan, at, end + 1),
        b"--body" if sets_secret() => password_at(scan, end + 1),
        b"--from-literal" if sets_secret() => {
            let equals = text.run(end + 1, 80, |byte| byte != b'=' && byte > b' ');
            if let Some(value) = scan.value(equals + 1) {
                scan.offer_value(Class::Secret, Place::Near, &value);
            }
        }
        _ => {}
    }
}

/// The words of the command that leads up to `at`, the nearest first.
fn command(text: &[u8], at: usize) -> impl Iterator<Item = &[u8]> {
    let near = text.behind(at, 400);
    let is_continued =
        |end: usize| matches!(near[..end].trim_ascii_end(), [.., b'\\' | b'^'] | [.., b' ', b'`']);
    let start = near.rfind_iter("\n").find(|&end| !is_continued(end)).unwrap_or(0);
    let words = near[start..]
        .rsplit(|byte| b" \t\r\n`\"'(/".contains(byte))
        .filter(|word| !word.is_empty());
    let words =
        words.take_while(|word| !matches!(*word, b"|" | b"&&" | b"||" | [.., b';'])).take(40);
    words.map(|word| {
        let word = word.strip_suffix(b".exe").unwrap_or(word);
        // Without a diff mark, a prompt, or text in another script.
        let start = word.run_back(word.len(), 32, is_url_safe);
        word[start..]
            .strip_prefix(b"-")
            .filter(|name| !name.starts_with(b"-"))
            .unwrap_or(&word[start..])
    })
}

fn password_at(scan: &mut Scan<'_>, at: usize) {
    let Some(value) = scan.value(at) else { return };
    let bytes = &scan.text[value.span.clone()];
    let is_port = bytes.len() <= 5 && bytes.iter().all(u8::is_ascii_digit);
    let is_flag = !value.is_quoted && bytes.starts_with(b"-") && bytes.len() < 16;
    // A manual writes `-p flag` and `-p PASSWORD`.
    let is_prose = !value.is_quoted
        && bytes.len() <= 6
        && bytes.iter().all(u8::is_ascii_alphabetic)
        && is_blank(scan.text.before(at));
    if !is_port && !is_flag && !is_prose {
        scan.offer_value(Class::Password, Place::Certain, &value);
    }
}

/// `curl -u user:password`.
fn user_pair(scan: &mut Scan<'_>, flag: usize, at: usize) {
    let text = scan.text;
    let Some(Value { span, .. }) = scan.value(at) else { return };
    let is_pair = text.at(span.end) == b':' || text[span.clone()].find_byteset(":%,").is_some();
    if !is_pair {
        return;
    }
    let joint = text[span.clone()].find_byteset(":%,").map_or(span.end, |at| span.start + at);
    if !(text.has(flag, "--creds") || command(text, flag).any(|word| USER_PAIRS.has(word))) {
        scan.offer(Class::Password, Place::Loose, joint + 1..span.end);
    } else if span.end > joint + 2 {
        scan.offer(Class::Password, Place::Certain, joint + 1..span.end);
    } else {
        scan.offer(Class::Token, Place::Near, span.start..joint);
    }
}

/// The arguments from `at` to the end of the command.
fn arguments<'s>(scan: &'s Scan<'_>, mut at: usize) -> impl Iterator<Item = Value> + 's {
    let next = move || {
        let start = scan.text.skip_blanks(at);
        let value = scan.value(start).filter(|_| !b"|&;>#".contains(&scan.text.at(start)))?;
        at = value.after();
        Some(value)
    };
    std::iter::from_fn(next).take(8)
}

fn last_argument(scan: &mut Scan<'_>, at: usize) {
    if let Some(value) = arguments(scan, at).skip(1).last() {
        scan.offer_value(Class::Password, Place::Setting, &value);
    }
}

/// `echo password | sudo -S`, from the arguments of `echo` on.
pub(super) fn pipe(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let Some(mut value) = arguments(scan, at).take(3).last() else { return };
    let bar = text.skip_blanks(value.after());
    let reader = if text.at(bar) == b'|' { text.line_after(bar) } else { return };
    let readers = [
        "sudo -S",
        "password-stdin",
        "--with-token",
        "passphrase-fd",
        "passwd --stdin",
        "secret create",
        "secrets create",
        "secret put",
        "kinit",
    ];
    if reader.contains_str("chpasswd") {
        value.span.start += text[value.span.clone()].find_byte(b':').map_or(0, |colon| colon + 1);
    } else if !readers.iter().any(|known| reader.contains_str(known)) {
        return;
    }
    scan.offer_value(Class::Password, Place::Certain, &value);
}

/// A command at `at..end` whose next operand is a password, or a user and then a password.
pub(super) fn positional(scan: &mut Scan<'_>, end: usize, users: usize) {
    let text = scan.text;
    let is_operand = |value: &Value| value.is_quoted || text[value.span.start] != b'-';
    let Some(value) = arguments(scan, end).filter(is_operand).nth(users) else { return };
    let place = if value.is_quoted { Place::Literal } else { Place::Near };
    scan.offer_value(Class::Password, place, &value);
}
