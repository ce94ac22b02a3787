//! A password that follows a user's name, or a key that follows what it signs.

use std::ops::Range;

use super::values::Value;
use super::{Scan, prose};
use crate::judge::{Class, Place};
use crate::text::{Text, WordSet, is_blank, is_name, is_quote, is_word};

/// Calls and arguments whose later strings are secret.
static CALLS: WordSet = WordSet::new(
    "auth basicauth basic_auth httpbasicauth httpdigestauth setbasicauth networkcredential \
     usernamepasswordcredentials plaincredentials authenticate passwordauthentication \
     signinwithemailandpassword sign verify encode decode createhmac",
);

/// The word `login`, or another that opens a call: `login("user", "password")`.
pub(super) fn login(scan: &mut Scan<'_>, word: Range<usize>) {
    let text = scan.text;
    if text.at(word.end) == b'(' {
        later_arguments(scan, word.end + 1);
    } else if !matches!(&text[text.word_before(word.start)], b"vault" | b"cargo" | b"wandb") {
        if !told_pair(scan, word.end) && !is_word(text.at(word.end)) {
            prose::strong_nearby(scan, word.end);
        }
    } else if let Some(value) = scan.value(text.skip_blanks(word.end)) {
        scan.offer_value(Class::Token, Place::Near, &value);
    }
}

/// `auth=("user", "password")` and `jwt.sign(claims, "key")`.
pub(super) fn call(scan: &mut Scan<'_>, name: Range<usize>) -> bool {
    let text = scan.text;
    let open = text.run(name.end, 4, |byte| b" =:".contains(&byte));
    let last = &text[text.run_back(name.end, name.len(), is_word)..name.end];
    matches!(text.at(open), b'(' | b'[') && CALLS.has(last) && later_arguments(scan, open + 1)
}

/// `connect("host", "user", "password", "database")`, from the arguments on.
pub(super) fn connect(scan: &mut Scan<'_>, at: usize) {
    for value in later_strings(scan, at, 4) {
        scan.offer_value(Class::Password, Place::Stray, &value);
    }
}

/// The last string of the second and third arguments, if it looks like a password.
fn later_arguments(scan: &mut Scan<'_>, at: usize) -> bool {
    later_strings(scan, at, 3)
        .pop()
        .is_some_and(|value| scan.offer_value(Class::Password, Place::Near, &value))
}

/// The strings among the first `most` arguments, but for the very first.
fn later_strings(scan: &Scan<'_>, mut at: usize, most: usize) -> Vec<Value> {
    let text = scan.text;
    let mut strings = Vec::new();
    for place in 0..most {
        let start = text.skip_blanks(at);
        let string = is_quote(text.at(start)).then(|| scan.value(start)).flatten();
        let end = match &string {
            Some(string) => string.after(),
            None if text.at(start) == b'{' => text.run(start, 120, |byte| byte != b'}') + 1,
            None => text.run(start, 40, |byte| is_name(byte) || byte == b'$'),
        };
        strings.extend(string.filter(|_| place > 0));
        if text.at(end) != b',' {
            break;
        }
        at = end + 1;
    }
    strings
}

/// `login with admin / password` and `credentials: admin:password`, from after the first word.
pub(super) fn told_pair(scan: &mut Scan<'_>, at: usize) -> bool {
    let text = scan.text;
    let links = [": ", " with ", " as ", " is ", " are "];
    let Some(link) = links.into_iter().find(|link| text.has(at, link)) else { return false };
    let user = text.skip_blanks(at + link.len());
    let end = text.run(user, 60, |byte| is_name(byte) || byte == b'@' || is_quote(byte));
    let joint = text.skip_blanks(end);
    let is_joined =
        text.at(joint) == b'/' || (text.at(joint) == b':' && !is_blank(text.at(joint + 1)));
    let password = (end > user && is_joined).then(|| scan.value(text.skip_blanks(joint + 1)));
    password.flatten().is_some_and(|value| scan.offer_value(Class::Password, Place::Near, &value))
}
