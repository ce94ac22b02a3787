//! Streams a log of JSON Lines into a [`RowReader`]. Damage costs only the row that has it.

use std::io::{self, BufRead, ErrorKind};

use serde::de::IgnoredAny;

use crate::builder::Builder;
pub use crate::json::parse;
use crate::{Error, json};

/// The longest line that is read, in bytes.
pub const MAX_LINE_BYTES: usize = 64 << 20;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A state machine that takes a log one row at a time.
pub trait RowReader {
    /// Takes the text of a JSON object.
    ///
    /// # Errors
    ///
    /// If that does not parse. The reader is then as it was.
    fn row(&mut self, json: &str) -> serde_json::Result<()>;

    /// Where it keeps the conversation.
    fn builder(&mut self) -> &mut Builder;
}

/// Hands each row of `log` to `reader`, and counts the rest. One line is in memory at a time.
///
/// # Errors
///
/// If the log has lines but not one row, or grows past the limits of a [`Builder`].
pub fn read(log: impl BufRead, reader: &mut impl RowReader) -> Result<(), Error> {
    read_until(log, reader, |_, _| false)
}

/// Like [`read`], but asks `stop` after each line break, with the number of bytes read so far.
///
/// # Errors
///
/// As [`read`].
pub fn read_until<R: RowReader>(
    mut log: impl BufRead,
    reader: &mut R,
    mut stop: impl FnMut(&mut R, u64) -> bool,
) -> Result<(), Error> {
    let (mut line, mut bytes) = (Vec::new(), 0);
    loop {
        let size = next_line(&mut log, &mut line)?;
        if size == 0 {
            break;
        }
        bytes += size as u64;
        let Some(content) = content(&line) else {
            reader.builder().tally.overlong();
            continue;
        };
        let is_ended = line.ends_with(b"\n");
        let is_being_written = !is_ended && content.starts_with(b"{");
        if !content.is_empty() && !take_line(content, reader) && !is_being_written {
            reader.builder().tally.torn();
        }
        reader.builder().check_limits()?;
        if is_ended && stop(reader, bytes) {
            break;
        }
    }
    if reader.builder().tally.has_only_damage() {
        let limit = MAX_LINE_BYTES >> 20;
        let cause = format!("no line is a JSON object in UTF-8 of at most {limit} MiB");
        return Err(Error::Decode(cause.into()));
    }
    Ok(())
}

/// Calls `visit` with each line that is not blank, trimmed and without a byte order mark, for a log
/// that is no conversation. Returns how many lines were left out as longer than [`MAX_LINE_BYTES`].
///
/// # Errors
///
/// If `log` cannot be read.
pub fn for_each_line(mut log: impl BufRead, mut visit: impl FnMut(&[u8])) -> io::Result<usize> {
    let (mut line, mut overlong) = (Vec::new(), 0);
    while next_line(&mut log, &mut line)? > 0 {
        match content(&line) {
            None => overlong += 1,
            Some([]) => {}
            Some(content) => visit(content),
        }
    }
    Ok(overlong)
}

/// Reads a line and returns its size. Of one that is too long, `line` holds only the start.
fn next_line(log: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    read_line(log, line)?;
    Ok(line.len() + if is_overlong(line) { log.skip_until(b'\n')? } else { 0 })
}

fn is_overlong(line: &[u8]) -> bool {
    line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n")
}

/// A line without what surrounds its text. `None` if it is too long.
fn content(line: &[u8]) -> Option<&[u8]> {
    (!is_overlong(line)).then(|| trim(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)))
}

/// Fills `line` up to a line break, or to one byte past the longest line. It finds the break
/// several times as fast as [`BufRead::read_until`] does.
fn read_line(log: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<()> {
    line.clear();
    loop {
        let buffered = match log.fill_buf() {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            buffered => buffered?,
        };
        let allowed = &buffered[..buffered.len().min(MAX_LINE_BYTES + 1 - line.len())];
        let length = memchr::memchr(b'\n', allowed).map_or(allowed.len(), |at| at + 1);
        line.extend_from_slice(&allowed[..length]);
        log.consume(length);
        if length == 0 || line.ends_with(b"\n") {
            return Ok(());
        }
    }
}

/// Hands one object to `reader`, and returns whether it was whole.
pub fn take_row(row: &[u8], reader: &mut impl RowReader) -> bool {
    if !row.starts_with(b"{") {
        return false;
    }
    match json::repaired(row, |text| reader.row(text)) {
        Ok(()) => true,
        Err(error) if error.is_data() => {
            reader.builder().tally.row(None);
            reader.builder().tally.unknown("(another shape)");
            true
        }
        Err(_) => false,
    }
}

/// Returns whether the whole line was rows.
///
/// A writer that dies in mid-row leaves no line break, so the next row lands on the same line.
fn take_line(mut line: &[u8], reader: &mut impl RowReader) -> bool {
    if take_row(line, reader) {
        return true;
    }
    while let Some(length) = first_value_length(line)
        && take_row(&line[..length], reader)
    {
        line = trim(&line[length..]);
    }
    if let Some(start) = last_object_start(line) {
        // After these signs it is a part of the torn row, unless it opens just as that row does.
        let is_nested = matches!(line[..start].trim_ascii_end().last(), Some(b':' | b'[' | b','));
        if !is_nested || first_key(line) == first_key(&line[start..]) {
            take_row(&line[start..], reader);
        }
    }
    line.is_empty()
}

fn first_value_length(line: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(line).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

/// Finds the brace that matches the one at the end of `line`.
fn last_object_start(line: &[u8]) -> Option<usize> {
    let (mut depth, mut in_string) = (0_usize, false);
    for (at, byte) in line.strip_suffix(b"}")?.iter().enumerate().rev() {
        match byte {
            b'"' if !json::is_escaped(line, at) => in_string = !in_string,
            b'}' if !in_string => depth += 1,
            b'{' if !in_string && depth == 0 => return Some(at),
            b'{' if !in_string => depth -= 1,
            _ => {}
        }
    }
    None
}

fn first_key(object: &[u8]) -> Option<&[u8]> {
    object.split(|&byte| byte == b'"').nth(1)
}

/// Trims white space, and the zeros that a file system leaves after a crash.
fn trim(line: &[u8]) -> &[u8] {
    let is_content = |byte: &u8| *byte != 0 && !byte.is_ascii_whitespace();
    let end = line.iter().rposition(is_content).map_or(0, |last| last + 1);
    &line[line.iter().position(is_content).unwrap_or(end)..end]
}
