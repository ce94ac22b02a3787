//! Passwords and signatures in URLs and data source names.

use bstr::ByteSlice;

use super::scan::Scan;
use crate::escapes::Spelling;
use crate::judge::{Class, Place};
use crate::text::{Text, is_alnum, is_name, is_url_safe};

/// `scheme://user:password@host`, from the user on. The password may hold `@`, `/`, `#` or `?`.
pub(super) fn user_info(scan: &mut Scan<'_>, start: usize) {
    let text = scan.text;
    let is_encoded = scan.view.spelling(start - 1) == Spelling::Percent;
    let is_data = |at| !is_encoded && scan.view.spelling(at) == Spelling::Percent;
    let stop = |from, stops: &dyn Fn(usize) -> bool| {
        (from..from + 400).find(|&at| stops(at) && !is_data(at))
    };
    let ends_url =
        |at| matches!(text.at(at), 0..=b' ' | b'"' | b'`' | 0xe2..) || text.has(at, "://");
    let Some(colon) = stop(start, &|at| ends_url(at) || b":/?#[".contains(&text.at(at))) else {
        return;
    };
    // A token may stand alone as the user. Sentry's is public by design.
    if let Some(at) = text.ahead(start, colon - start).rfind_byte(b'@')
        && !text.ahead(start + at, 60).contains_str("sentry")
    {
        scan.offer(Class::Key, Place::Near, start..start + at);
    }
    if text.at(colon) != b':' {
        return;
    }
    let port = text.run(colon + 1, 5, |byte| byte.is_ascii_digit());
    let has_port = port > colon + 1 && matches!(text.at(port), b'/' | b'?' | b'#' | b',');
    let end = stop(colon + 1, &ends_url).unwrap_or(colon + 400);
    let Some(at) = host_sign(text, colon + 1, end.min(text.len())) else { return };
    let password = &text[colon + 1..at];
    let is_path = password.ends_with(b"/")
        || password.contains(&b'=')
        || !password.iter().any(u8::is_ascii_uppercase);
    // Database manuals have shared this example login for decades.
    if (has_port && is_path) || &text[start..at] == b"scott:tiger" {
        return;
    }
    if password.is_empty() || password == b"x-oauth-basic" || password.len() == 1 {
        scan.offer(Class::Token, Place::Near, start..colon);
    } else {
        scan.offer(Class::Password, Place::Certain, colon + 1..at);
    }
}

/// The `@` before the host: the first one that is followed by a host and the end of the authority.
fn host_sign(text: &[u8], from: usize, to: usize) -> Option<usize> {
    let mut last = None;
    for at in text.get(from..to)?.find_iter("@").map(|at| from + at) {
        let host = text.run(at + 1, 255, |byte| is_name(byte) || byte == b':');
        let name = &text[at + 1..host];
        let is_whole = name.contains(&b'.')
            || name.contains(&b':')
            || !name.iter().any(u8::is_ascii_uppercase);
        if name.len() > 1 && is_whole && matches!(text.at(host), b'/' | b'?' | b',' | b'\'') {
            return Some(at);
        }
        last = Some(at);
    }
    last
}

/// `?sig=…`, `&X-Amz-Signature=…`, `?code=…` and a digest's `response=…`, which grant access alone.
pub(super) fn signature(scan: &mut Scan<'_>, at: usize, end: usize) {
    let text = scan.text;
    let start = text.run_back(at, 20, is_url_safe);
    let is_parameter = matches!(text.before(start), b'?' | b'&' | b';');
    let is_in_header = || text.line_before(at).contains_str("uthorization");
    let grants = (start == at || text.has(at, "sig")) && (is_parameter || is_in_header());
    if grants && let Some(value) = scan.value(end) {
        scan.offer_value(Class::Token, Place::Near, &value);
    }
}

/// Go's `user:password@tcp(host)` and Oracle's `:thin:user/password@host`.
pub(super) fn data_source(scan: &mut Scan<'_>, at: usize, end: usize) {
    let text = scan.text;
    if text[at] != b'@' {
        return slashed_login(scan, end);
    }
    let start = text.run_back(at, 100, |byte| byte.is_ascii_graphic() && !b"\"'`".contains(&byte));
    let login = text[start..at].rfind("://").map_or(start, |scheme| start + scheme + 3);
    if let Some(colon) =
        text[login..at].find_byte(b':').filter(|&colon| is_alnum(text.before(login + colon)))
    {
        scan.offer(Class::Password, Place::Certain, login + colon + 1..at);
    }
}

/// `user/password@host`.
pub(super) fn slashed_login(scan: &mut Scan<'_>, user: usize) {
    let text = scan.text;
    let slash = text.run(user, 40, is_name);
    if slash > user && text.at(slash) == b'/' {
        let end = text.run(slash + 1, 100, |byte| byte.is_ascii_graphic());
        let size = text[slash + 1..end].rfind_byte(b'@').unwrap_or(end - slash - 1);
        scan.offer(Class::Password, Place::Certain, slash + 1..slash + 1 + size);
    }
}
