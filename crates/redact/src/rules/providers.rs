//! Tokens that are known by their shape alone.

use std::ops::Range;

use super::runs::{RUN, Runs, is_core, may_be_generated};
use super::scan::Scan;
use super::{calls, catalog, key_lines, private_keys, shape};
use crate::judge::{is_masked, is_random, is_stand_in};
use crate::text::{
    Text, WordSet, is_alnum, is_base64, is_mixed_case, is_quote, is_url_safe, is_word,
};

/// Words in a prefix that mark a credential of a provider that has no line in the table.
static SECRET_PREFIXES: WordSet = WordSet::new(
    "sk ak rk pat api apikey key secret sec token tok tkn live prod sandbox oauth auth access",
);
/// Words in a prefix that mark an id or something public.
static OPEN_PREFIXES: WordSet = WordSet::new(
    "pk pub public publishable id cs phc client cursor page next hash sha cache req request msg \
     call toolu resp run file evt txn tx sig nonce etag build idempotency conv thread",
);

#[inline(never)]
pub(super) fn scan(scan: &mut Scan<'_>) {
    let text = scan.text;
    let mut done = 0;
    for run in Runs::new(text) {
        let run = run.start.max(done)..run.end;
        if (24..=88).contains(&run.len()) && is_quote(text.before(run.start)) {
            calls::generated_argument(scan, run.clone());
        }
        if run.len() >= RUN && may_be_generated(&text[run.clone()]) {
            key_lines::starting(scan, run.end);
            let is_joined = |byte| is_core(byte) || matches!(byte, b':' | b'$' | b'!' | b'|');
            let start = text.run_back(run.start, (run.start - done).min(64), is_joined);
            // Past its opening, a long blob can hold no token of its own.
            let is_blob = is_blob(&text[run.clone()]) && scan.view.seam_in(run.clone()).is_none();
            done = word(scan, start..if is_blob { run.start + 32 } else { run.end }).max(run.end);
        }
    }
}

/// Whether `run` is long, random, and all in one of the two alphabets of base64.
fn is_blob(run: &[u8]) -> bool {
    let lacks =
        |[first, second, third]: [u8; 3]| memchr::memchr3(first, second, third, run).is_none();
    run.len() > 255
        && (lacks(*b"-_.") || lacks(*b"+/."))
        && is_random(&run[run.len() - 100..])
        && is_random(run)
}

/// Tries the shapes wherever a token could start in `span`, and returns how far it read.
fn word(scan: &mut Scan<'_>, span: Range<usize>) -> usize {
    let text = scan.text;
    let (mut at, mut piece_end) = (span.start, 0);
    while at < span.end {
        if at >= piece_end {
            piece_end = text.run(at, span.end - at, is_alnum).max(at + 1);
        }
        // Mapbox marks its public tokens with `pk.`.
        let is_own = |_: &_| !is_inside_blob(scan, at) && text.behind(at, 3) != b"pk.";
        match token_at(text, at).filter(is_own) {
            Some((secret, kind)) => {
                at = tail_end(text, secret.end);
                scan.report(secret.start..at, kind);
                match kind {
                    "aws-access-key" => aws_secret(scan, at),
                    // `base64` wraps its output.
                    private_keys::KIND if at > scan.read_to.private_key => {
                        private_keys::body(scan, secret.start, 1);
                    }
                    _ => {}
                }
            }
            None => at = scan.view.seam_in(at..piece_end).unwrap_or(piece_end),
        }
    }
    at
}

fn token_at(text: &[u8], at: usize) -> Option<(Range<usize>, &'static str)> {
    let first = text[at];
    let is_long = text.run(at + 1, 11, |byte| byte > b' ') == at + 12;
    if !is_long || !(is_word(first) || matches!(first, b'$' | b'-')) {
        return None;
    }
    let known = catalog::candidates(text, at).find_map(|line| {
        let secret = shape::matches(line.as_bytes(), text, at)?;
        Some((secret, line.split_ascii_whitespace().nth(1)?))
    });
    known.or_else(|| Some((at..unlisted(text, at)?, "token")))
}

/// The end of a token that follows the common fashion: a short prefix and a long random body.
fn unlisted(text: &[u8], at: usize) -> Option<usize> {
    if is_word(text.before(at)) {
        return None;
    }
    let is_joint = |byte: &u8| matches!(byte, b'_' | b'-');
    let is_one_case = |part: &&[u8]| !is_mixed_case(part) && part.len() <= 12;
    let head = &text[at..text.run(at, 28, is_url_safe)];
    let parts = head.split_inclusive(is_joint).filter(|part| part.last().is_some_and(is_joint));
    let start = at + parts.take_while(is_one_case).map(<[u8]>::len).sum::<usize>();
    let prefix = text[at..start].split_last()?.1;
    let has = |set: &WordSet| prefix.split(is_joint).any(|part| set.has(part));
    let is_declared = has(&SECRET_PREFIXES);
    let is_snake = !text[at..start].iter().any(|&byte| byte == b'-' || byte.is_ascii_uppercase());
    let end = text.run(start, 256, is_alnum);
    let (body, whole) = (&text[start..end], &text[start..text.run(end, 256, is_url_safe)]);
    let stands_alone = !b"/-".contains(&text.before(at));
    let (body, least) = match (is_declared, is_mixed_case(whole)) {
        _ if whole.len() < 24 || has(&OPEN_PREFIXES) => return None,
        (true, true) if is_snake && body.len() >= 24 => (body, 24),
        (true, true) if stands_alone && is_dense(whole) => (whole, 32),
        (true, false) if is_snake => (body, 32),
        (false, true) if is_snake && stands_alone && body == whole && prefix.len() <= 12 => {
            (body, if prefix.len() >= 2 { 32 } else { usize::MAX })
        }
        _ => return None,
    };
    let end = start + body.len();
    let is_file = text.at(end) == b'.' && is_alnum(text.at(end + 1));
    let is_token = body.len() >= least && is_random(body);
    (is_token && !is_file && !is_masked(body)).then(|| text.run(end, usize::MAX, is_alnum))
}

/// Whether `body` is base64 for URLs, and not words and ids that are joined by its two signs.
fn is_dense(body: &[u8]) -> bool {
    let mut pieces = body.split(|&byte| !is_alnum(byte));
    pieces.any(|piece| piece.len() >= 14 && is_mixed_case(piece) && is_random(piece))
}

/// Whether `at` is in the middle of base64, where any prefix turns up by chance.
fn is_inside_blob(scan: &Scan<'_>, at: usize) -> bool {
    let text = scan.text;
    let alphabet: fn(u8) -> bool = match text.before(at) {
        _ if scan.view.is_seam(at) => return false,
        b'+' | b'/' => |byte| is_base64(byte) && byte != b'=',
        b'-' | b'_' => is_url_safe,
        _ => return false,
    };
    let lead = &text[text.run_back(at, 48, alphabet)..at];
    let is_same_alphabet = text.run(at, 12, alphabet) == at + 12;
    is_same_alphabet && lead.len() >= 16 && is_mixed_case(lead) && is_random(lead)
}

/// Takes in padding and any further generated parts, such as a checksum after a dot.
fn tail_end(text: &[u8], mut end: usize) -> usize {
    end = text.run(end, usize::MAX, is_alnum);
    while matches!(text.at(end), b'.' | b'-' | b'_') {
        let next = text.run(end + 1, usize::MAX, is_alnum);
        let part = &text[end + 1..next];
        if part.is_empty()
            || !is_random(part)
            || !part.iter().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
        {
            break;
        }
        end = next;
    }
    let padded = text.run(end, 2, |byte| byte == b'=');
    if is_alnum(text.at(padded)) { end } else { padded }
}

/// The secret half of an AWS key has no prefix, but it follows the id.
fn aws_secret(scan: &mut Scan<'_>, mut at: usize) {
    let (text, reach) = (scan.text, at + 120);
    while at < reach {
        let end = text.run(at, 200, |byte| is_base64(byte) && byte != b'=');
        let run = text.ahead(at, end - at);
        if run.len() == 40 && is_mixed_case(run) && is_random(run) && !is_stand_in(run) {
            return scan.report(at..end, "aws-secret-key");
        }
        at = end + 1;
    }
}
