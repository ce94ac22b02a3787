//! Passwords that a command takes by a flag that does not say so.

use bstr::ByteSlice;

use super::scan::Scan;
use super::shell::{arguments, words_before};
use super::values::Value;
use crate::judge::{self, Class, Place};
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
    let runs = |tools: &WordSet| words_before(text, at).any(|word| tools.has(word));
    let is = |tool: &str| words_before(text, at).any(|word| word == tool.as_bytes());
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
        && judge::is_secret(Class::Password, Place::Stray, &text[value.span.clone()])
        && !words_before(text, at).any(|word| NO_LOGIN.has(word))
    {
        let has_user = is_login(text.line_before(at)) || is_login(text.line_after(at));
        let word = &text[value.span.clone()];
        // Without a user beside it, a generated word is as likely to be an id.
        if (has_user && text.has(at + 1, "p")) || (is_mixed_case(word) && !judge::is_random(word)) {
            scan.report(value.span, Class::Password.kind());
        } else {
            scan.offer_value(Class::Password, Place::Loose, &value);
        }
    }
}

/// A long flag whose name does not say that it takes a secret.
fn long_flag(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let end = text.run(at, 16, is_url_safe);
    let sets_secret = || words_before(text, at).any(|word| word == b"secret");
    match &text[at..end] {
        b"--user" | b"--proxy-user" | b"--auth" | b"--creds" => user_pair(scan, at, end + 1),
        b"--from-literal" if sets_secret() => {
            let equals = text.run(end + 1, 80, |byte| byte != b'=' && byte > b' ');
            if let Some(value) = scan.value(equals + 1) {
                scan.offer_value(Class::Secret, Place::Near, &value);
            }
        }
        _ => {}
    }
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
    if !(text.has(flag, "--creds") || words_before(text, flag).any(|word| USER_PAIRS.has(word))) {
        scan.offer(Class::Password, Place::Stray, joint + 1..span.end);
    } else if span.end > joint + 2 {
        scan.offer(Class::Password, Place::Certain, joint + 1..span.end);
    } else {
        scan.offer(Class::Token, Place::Near, span.start..joint);
    }
}

fn last_argument(scan: &mut Scan<'_>, at: usize) {
    if let Some(value) = arguments(scan, at).skip(1).last() {
        scan.offer_value(Class::Password, Place::Setting, &value);
    }
}
