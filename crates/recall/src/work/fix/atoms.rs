//! The words of a message that stay the same from one run to the next.

use std::ops::Range;

use trajectory_format::ForeignPath;

use crate::index::words::stands_alone;

/// A number after one of these says which error it is.
#[rustfmt::skip]
const BEFORE_CODE: &[&str] = &[
    "code", "error", "errno", "status", "statuscode", "hresult", "signal", "sqlstate",
    "exception", "http",
];

/// A number after one of these says where or when it happened.
#[rustfmt::skip]
const BEFORE_PLACE: &[&str] = &[
    "line", "lines", "ln", "lineno", "row", "column", "col", "char", "position", "pos", "offset",
    "port", "pid", "process", "thread", "tid", "goroutine", "worker", "attempt", "seed",
    "elapsed", "duration", "time", "duration_ms",
];

#[rustfmt::skip]
const UNITS: &[&str] = &[
    "ns", "us", "µs", "μs", "ms", "s", "m", "h", "sec", "secs", "second", "seconds",
    "millisecond", "milliseconds", "millis", "min", "mins", "minute", "minutes", "bytes", "kb",
    "mb", "gb", "kib", "mib", "gib",
];

pub(super) const QUOTES: [char; 3] = ['\'', '"', '`'];

/// A word, name, path, number or quoted sign.
#[derive(Clone, Debug)]
pub(super) struct Atom {
    /// In lower case, with forward slashes.
    pub text: String,
    /// Where it lies in the message.
    pub range: Range<usize>,
    /// A line number, address, timing, id or the like.
    pub varies: bool,
}

impl Atom {
    /// Equal, or paths that stand for the same file.
    pub fn matches(&self, other: &Self) -> bool {
        let (a, b) = (self.text.as_str(), other.text.as_str());
        if a == b || !(a.contains('/') || b.contains('/')) {
            return a == b;
        }
        if self.is_temporary() && other.is_temporary() {
            return self.file_name() == other.file_name()
                || has_made_up_name(a)
                || has_made_up_name(b);
        }
        if self.file_name() != other.file_name() {
            return false;
        }
        // Without an extension it may be a package or a route, which its last word does not name.
        let ends_in = |long: &str, short: &str| {
            long.ends_with(&format!("/{}", short.trim_start_matches("./")))
        };
        match (is_absolute(a) && is_absolute(b), self.file_name().contains('.')) {
            (true, true) => true,
            (true, false) => a.rsplit('/').nth(1) == b.rsplit('/').nth(1),
            (false, true) => ends_in(a, b) || ends_in(b, a),
            // A shell names a program by its path or by its name alone.
            (false, false) => [(a, b), (b, a)]
                .iter()
                .any(|(name, path)| !name.contains('/') && path.ends_with(&format!("bin/{name}"))),
        }
    }

    pub fn is_temporary(&self) -> bool {
        let (folders, _) = self.text.rsplit_once('/').unwrap_or_default();
        folders.contains("/var/folders/")
            || folders.split('/').any(|folder| {
                matches!(folder, "tmp" | "temp")
                    || folder.starts_with(".tmp")
                    || folder.starts_with("pytest-of-")
            })
    }

    pub fn file_name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }
}

fn is_absolute(path: &str) -> bool {
    ForeignPath::new(path).is_absolute()
}

/// Whether the last name of a temporary path was drawn at random.
fn has_made_up_name(path: &str) -> bool {
    let mut names = path.rsplit('/');
    let (name, folder) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    name.contains(|c: char| c.is_ascii_digit())
        || name.trim_start_matches('.').starts_with("tmp")
        || matches!(folder, "tmp" | "temp" | "t")
}

/// The atoms of a message that has no escape codes.
pub(super) fn atoms(message: &str) -> Vec<Atom> {
    let mut atoms: Vec<Atom> = Vec::new();
    let mut at = 0;
    while let Some(range) = next_range(message, at) {
        at = range.end;
        let text = message[range.clone()].to_lowercase().replace("\\\\", "/").replace('\\', "/");
        let gap = &message[atoms.last().map_or(0, |last| last.range.end)..range.start];
        let mut varies = varies(&text, atoms.last(), gap, &message[range.end..]);
        if let Some(number) = atoms.last_mut().filter(|last| is_number(&last.text))
            && gap == " "
            && UNITS.contains(&text.as_str())
        {
            (number.varies, varies) = (true, true);
        }
        atoms.push(Atom { text, range, varies });
    }
    atoms
}

fn next_range(message: &str, from: usize) -> Option<Range<usize>> {
    let is_inner = |c: char| (c.is_alphanumeric() && !stands_alone(c)) || "_.-/\\~".contains(c);
    let mut start = from;
    loop {
        let rest = &message[start..];
        let first = rest.chars().next()?;
        let length = if let Some(length) = quoted_length(&message[..start], rest) {
            length
        } else if stands_alone(first) {
            first.len_utf8()
        } else if is_inner(first) {
            let has_drive = matches!(rest.as_bytes(), [_, b':', b'/' | b'\\', ..]);
            let drive = if has_drive && first.is_ascii_alphabetic() { 2 } else { 0 };
            let end = rest[drive..].find(|c| !is_inner(c)).map_or(rest.len(), |end| drive + end);
            match rest[..end].trim_end_matches(['.', '-', '/', '\\', '~']).len() {
                0 => {
                    start += end;
                    continue;
                }
                length => length,
            }
        } else {
            start += first.len_utf8();
            continue;
        };
        return Some(start..start + length);
    }
}

/// The length of a sign such as `;`, or of a path with spaces, that stands in quotes.
fn quoted_length(before: &str, rest: &str) -> Option<usize> {
    const MAX_PATH_BYTES: usize = 300;
    let quote = before.chars().next_back().filter(|c| QUOTES.contains(c))?;
    let opens =
        !before[..before.len() - 1].ends_with(|c: char| !c.is_whitespace() && !"(=[".contains(c));
    let near = &rest[..rest.floor_char_boundary(MAX_PATH_BYTES)];
    let inside = &rest[..near.find(quote).filter(|_| opens)?];
    let is_sign =
        (1..=3).contains(&inside.len()) && inside.bytes().all(|byte| byte.is_ascii_punctuation());
    let is_path = is_absolute(inside) && inside.contains(' ') && !inside.contains('\n');
    (is_sign || is_path).then_some(inside.len())
}

fn varies(text: &str, previous: Option<&Atom>, gap: &str, after: &str) -> bool {
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let word_before =
        previous.filter(|_| !gap.contains('\n')).map_or("", |atom| atom.text.as_str());
    let only = |signs: &str| text.chars().all(|c| c.is_ascii_digit() || signs.contains(c));
    let is_date = text.len() >= 10 && text.starts_with(['1', '2']) && only("-/tz") && !only("");
    let is_host = only(".") && text.matches('.').count() == 3;
    let opens_pair =
        after.strip_prefix(':').is_some_and(|next| next.starts_with(|c: char| c.is_ascii_digit()));
    let in_gutter = after.trim_start_matches(' ').starts_with(['|', '│']);
    if is_date || is_host || is_measure(text) || (is_number(text) && (opens_pair || in_gutter)) {
        return true;
    }
    if BEFORE_CODE.contains(&word_before) {
        return false;
    }
    let is_id = text.starts_with("0x")
        || (text.len() >= 7 && only("abcdef-"))
        || (text.len() >= 5 && only(""));
    let is_place = match gap {
        ":" | "]:" => true,
        _ if gap.ends_with("::") => true,
        "(" => word_before.contains('.'),
        "," | "+" => previous.is_some_and(|atom| atom.varies),
        _ => BEFORE_PLACE.contains(&word_before) || (gap.ends_with(['(', '[']) && text.len() >= 4),
    };
    is_id || (is_place && only(".-z"))
}

fn is_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || c == '.')
}

/// `1.5s`, `300ms`, `2m3s`, `20mib`.
fn is_measure(text: &str) -> bool {
    let mut units = text
        .split(|c: char| c.is_ascii_digit() || c == '.')
        .filter(|unit| !unit.is_empty())
        .peekable();
    text.starts_with(|c: char| c.is_ascii_digit())
        && units.peek().is_some()
        && units.all(|unit| UNITS.contains(&unit))
}
