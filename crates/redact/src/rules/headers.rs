//! The values of HTTP's `Authorization` and `Cookie` headers.

use super::scan::Scan;
use crate::judge::{Class, Name, Place, is_wordy};
use crate::text::{Text, WordSet, is_base64, is_name, is_url_safe};

static SCHEMES: WordSet = WordSet::new(
    "bearer basic token bot apikey api-key key oauth ntlm negotiate splunk ssws geniekey dpop jwt",
);
static SESSION_WORDS: WordSet = WordSet::new(
    "session sess sid ssid psid sessionid jsessionid phpsessid remember login logged identity sso \
     access refresh clearance user cookies",
);

/// Reads the header value at `at`, and says whether it held a secret.
pub(super) fn header(scan: &mut Scan<'_>, class: Class, at: usize) -> bool {
    match class {
        Class::Cookie => cookies(scan, at),
        Class::Authorization | Class::Token => credential(scan, class, at),
        _ => false,
    }
}

fn credential(scan: &mut Scan<'_>, class: Class, at: usize) -> bool {
    let text = scan.text;
    let scheme = text.ahead(at, text.run(at, 24, is_url_safe) - at);
    let is_known = SCHEMES.has(scheme);
    if text.at(at + scheme.len()) != b' ' || !(is_known || class == Class::Authorization) {
        return false;
    }
    let Some(value) = scan.value(at + scheme.len() + 1) else { return false };
    let bytes = &text[value.span.clone()];
    let is_encoded = bytes.len() >= 8
        && bytes.len().is_multiple_of(4)
        && bytes.iter().all(|&byte| is_base64(byte));
    let place = match () {
        _ if scheme.eq_ignore_ascii_case(b"basic") && is_encoded && !is_wordy(bytes) => {
            Place::Certain
        }
        _ if is_known => Place::Setting,
        _ => Place::Near,
    };
    scan.offer_value(Class::Token, place, &value)
}

fn cookies(scan: &mut Scan<'_>, mut at: usize) -> bool {
    let (text, before) = (scan.text, scan.found.len());
    loop {
        let equals = text.run(at, 80, is_name);
        if equals == at || text.at(equals) != b'=' {
            return scan.found.len() > before;
        }
        let start = equals + 1 + usize::from(text.at(equals + 1) == b'"');
        let end =
            text.run(start, 8 << 10, |byte| byte.is_ascii_graphic() && !b";\"'`,".contains(&byte));
        let name = &text[at..equals];
        if SESSION_WORDS.occurs_in(name) || Name::read(name).is_some() {
            scan.offer(Class::Token, Place::Literal, start..end);
        } else if !name.starts_with(b"_g") {
            // Any long random cookie may be a session, but for those of web analytics.
            scan.offer(Class::Cookie, Place::Literal, start..end);
        }
        scan.read_to.names = scan.read_to.names.max(end);
        let after = end + (start - equals - 1);
        at = if text.at(after) == b';' { text.skip_blanks(after + 1) } else { text.len() };
    }
}
