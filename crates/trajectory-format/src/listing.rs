//! Files as they are shown to a model: inside a tag, with a number on each line.

use crate::{Options, Read};

/// Whether `content` starts with Cascade's or Devin's tag around a file.
pub(crate) fn is_wrapped(content: &str) -> bool {
    content.starts_with("<file name=") || content.starts_with("<file-view path=")
}

/// A read of `path` with the file's own text. Without `lines`, the numbers give the range.
pub(crate) fn read(
    path: String,
    lines: Option<(u32, u32)>,
    content: String,
    numbered: bool,
    options: &Options,
) -> Read {
    let wrapped = is_wrapped(&content);
    if !wrapped && !numbered {
        return Read { path, lines, content };
    }
    let mut bare = String::with_capacity(content.len());
    let mut range = None;
    for line in options.apply(&content).split_inclusive('\n').skip(usize::from(wrapped)) {
        if let Some((number, text)) = split_number(line) {
            range = Some((range.map_or(number, |(first, _)| first), number));
            bare.push_str(text);
        } else if !(wrapped && matches!(line.trim_end(), "</file>" | "</file-view>")) {
            bare.push_str(line);
        }
    }
    Read { path, lines: lines.or(range), content: bare }
}

/// Cascade's range, which counts from 0, as one that counts from 1.
pub(crate) fn from_zero(first: u32, last: u32) -> Option<(u32, u32)> {
    // An end of 0 is also what an unset field reads as.
    (last > 0 && first <= last).then(|| (first.saturating_add(1), last.saturating_add(1)))
}

fn split_number(line: &str) -> Option<(u32, &str)> {
    let line = line.trim_start_matches(' ');
    let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    Some((digits.parse().ok()?, rest.strip_prefix(['→', '|', '\t'])?))
}
