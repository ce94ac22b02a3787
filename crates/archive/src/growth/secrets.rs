//! Where a log spells the secrets that were found in it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::ops::Range;

use eddy_redact::{Finding, Session};
use serde::{Deserialize, Serialize};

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
    /// Parts that must be read again for a value that they escape, or keep in another file.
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
            for (number, Finding { span, kind }) in session.locate(&chunk) {
                if missing.remove(&number) {
                    let place = start + span.start as u64..start + span.end as u64;
                    self.places.push((place, kind.to_owned()));
                }
            }
            start += CHUNK_BYTES;
        }
        if !missing.is_empty() {
            self.unplaced.push(part);
        }
        Ok(())
    }
}
