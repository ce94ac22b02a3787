//! Redaction from a reader to a writer, line by line and in bounded memory.

use std::io::{self, ErrorKind, Read, Write};

use bstr::ByteSlice;

use crate::finding::{Finding, merged};
use crate::known::KnownValues;
use crate::marker;
use crate::redactor::Redactor;
use crate::undecided::decided_size;
use crate::view::View;

const READ_SIZE: usize = 128 << 10;
/// How much of what was written is searched again, for names above their values.
const CONTEXT: usize = 2 << 10;
/// The most that is held back. A longer line is written in parts.
const MOST_HELD: usize = 4 << 20;
/// Parts overlap by this much, which is more than the longest quoted value.
const OVERLAP: usize = 32 << 10;

impl Redactor {
    /// Copies `input` to `output` without its secrets, and flushes as soon as a line is safe.
    ///
    /// A line waits for later ones only if they decide about it, as they do for the lines of a
    /// key. A secret that was found is also removed from all that is not yet written. A user's
    /// pattern matches over several lines only if they arrive together. Invalid UTF-8 becomes
    /// U+FFFD.
    ///
    /// # Errors
    ///
    /// Reading or writing failed.
    pub fn redact_stream(&self, mut input: impl Read, mut output: impl Write) -> io::Result<()> {
        let mut stream = Stream {
            redactor: self,
            known: KnownValues::default(),
            text: String::new(),
            written: 0,
        };
        let (mut buffer, mut filled) = (Vec::new(), 0);
        loop {
            buffer.resize(buffer.len().max(filled + READ_SIZE), 0);
            let size = match input.read(&mut buffer[filled..filled + READ_SIZE]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result?,
            };
            let line_end =
                buffer[filled..filled + size].rfind_byte(b'\n').map(|at| filled + at + 1);
            filled += size;
            let whole = match line_end {
                Some(end) => end,
                None if size == 0 => filled,
                // The last character may be incomplete.
                None if filled >= MOST_HELD => filled - bstr::decode_last_utf8(&buffer[..filled]).1,
                None => continue,
            };
            stream.text.push_str(&buffer[..whole].to_str_lossy());
            buffer.copy_within(whole..filled, 0);
            filled -= whole;
            let end = if size == 0 { stream.text.len() } else { stream.safe_end() };
            stream.write_to(end, &mut output)?;
            if size == 0 {
                return Ok(());
            }
        }
    }
}

struct Stream<'r> {
    redactor: &'r Redactor,
    known: KnownValues,
    /// Context that was written, and then what is held back. Neither is redacted.
    text: String,
    written: usize,
}

impl Stream<'_> {
    /// How far the text can be written, whatever follows it.
    fn safe_end(&self) -> usize {
        let held = &self.text[self.written..];
        let decided = if held.ends_with('\n') { decided_size(held.as_bytes()) } else { 0 };
        if held.len() - decided < MOST_HELD / 2 {
            self.written + decided
        } else {
            self.text.floor_char_boundary(self.text.len() - OVERLAP)
        }
    }

    fn write_to(&mut self, mut end: usize, output: &mut impl Write) -> io::Result<()> {
        if end == self.written {
            return Ok(());
        }
        let view = View::new(&self.text);
        let (mut found, open_block) = self.redactor.find_in(&self.text, &view, Vec::new());
        self.known.learn(&self.text, &found);
        found.extend(self.known.find_in(&self.text, &view));
        let mut shown = Vec::new();
        for Finding { span, kind } in merged(found) {
            if span.end > self.written && span.start < end {
                end = end.max(span.end);
                let span = span.start.saturating_sub(self.written)..span.end - self.written;
                shown.push(Finding { span, kind });
            }
        }
        output.write_all(marker::replace(&self.text[self.written..end], &shown).as_bytes())?;
        self.keep_context(end, open_block);
        output.flush()
    }

    /// Drops what was written before `end`, but for its last lines and the head of an open block.
    fn keep_context(&mut self, end: usize, open_block: Option<usize>) {
        let line_start = |at: usize| {
            let at = self.text.floor_char_boundary(at);
            let near = self.text.floor_char_boundary(at.saturating_sub(CONTEXT));
            self.text[near..at].rfind('\n').map_or(near, |found| near + found + 1)
        };
        let tail = line_start(end.saturating_sub(CONTEXT));
        let head = open_block.map_or(0..0, |start| {
            line_start(start.saturating_sub(CONTEXT)).min(tail)
                ..line_start(start + CONTEXT).min(tail)
        });
        self.written = head.len() + end - tail;
        self.text.replace_range(head.end..tail, "");
        self.text.replace_range(..head.start, "");
    }
}
