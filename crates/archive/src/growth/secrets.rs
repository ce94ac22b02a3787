//! Where a log spells the secrets that were found in it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use eddy_redact::{Finding, Session};
use serde::{Deserialize, Serialize};
use trajectory_format::json;
use trajectory_format::jsonl::MAX_LINE_BYTES;

use super::fingerprint::read_range;

/// How much of a log is searched at a time.
const CHUNK_BYTES: u64 = 1 << 20;

/// No value that a session remembers is longer.
const OVERLAP_BYTES: u64 = 4096;

/// Places in a log. It holds no value, and nothing that is derived from one.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Secrets {
    /// Each value's bytes, and its kind.
    places: Vec<(Range<u64>, String)>,
    /// For a value with escapes: the JSON string that has it, its place in that text, and its kind.
    #[serde(default)]
    quoted: Vec<(Range<u64>, Range<usize>, String)>,
    /// Parts that must be read again for a value that they escape twice, or keep in another file.
    pub unplaced: Vec<Range<u64>>,
}

impl Secrets {
    /// Teaches `session` the values that have a place.
    pub fn recall(&self, file: &mut File, session: &Session<'_>) -> io::Result<()> {
        let mut value = Vec::new();
        for (place, kind) in &self.places {
            read_range(file, place.clone(), &mut value)?;
            session.remember(&value, kind);
        }
        for (string, place, kind) in &self.quoted {
            read_range(file, string.clone(), &mut value)?;
            let text: String = json::parse(&value).unwrap_or_default();
            session.remember(text.as_bytes().get(place.clone()).unwrap_or_default(), kind);
        }
        Ok(())
    }

    /// Notes the values that `session` has learnt from this `part` of the log, after `known` others.
    pub fn note(
        &mut self,
        file: &mut File,
        part: Range<u64>,
        session: &Session<'_>,
        known: usize,
    ) -> io::Result<()> {
        let mut missing: BTreeSet<_> = (known..session.known_values()).collect();
        let (mut start, mut chunk) = (part.start, Vec::new());
        while start < part.end && !missing.is_empty() {
            read_range(file, start..part.end.min(start + CHUNK_BYTES + OVERLAP_BYTES), &mut chunk)?;
            for (number, Finding { span, kind, .. }) in session.locate(&chunk) {
                if missing.remove(&number) {
                    let place = start + span.start as u64..start + span.end as u64;
                    self.places.push((place, kind.to_owned()));
                }
            }
            start += CHUNK_BYTES;
        }
        self.note_quoted(file, part.clone(), session, &mut missing)?;
        if !missing.is_empty() {
            self.unplaced.push(part);
        }
        Ok(())
    }

    /// Looks for the `missing` values in the text of the part's strings.
    fn note_quoted(
        &mut self,
        file: &mut File,
        part: Range<u64>,
        session: &Session<'_>,
        missing: &mut BTreeSet<usize>,
    ) -> io::Result<()> {
        file.seek(SeekFrom::Start(part.start))?;
        let mut rows = BufReader::new(file.take(part.end - part.start));
        let (mut start, mut row) = (part.start, Vec::new());
        while !missing.is_empty()
            && rows.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut row)? > 0
        {
            for string in strings(&row).filter(|string| row[string.clone()].contains(&b'\\')) {
                let text: String = json::parse(&row[string.clone()]).unwrap_or_default();
                for (number, Finding { span, kind, .. }) in session.locate(text.as_bytes()) {
                    if missing.remove(&number) {
                        let string = start + string.start as u64..start + string.end as u64;
                        self.quoted.push((string, span, kind.to_owned()));
                    }
                }
            }
            start += row.len() as u64;
            row.clear();
        }
        Ok(())
    }
}

/// Where the strings of a row of JSON lie, with their quotes.
fn strings(row: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut quotes = (0..row.len()).filter(|&at| row[at] == b'"' && !json::is_escaped(row, at));
    std::iter::from_fn(move || Some(quotes.next()?..quotes.next()? + 1))
}
