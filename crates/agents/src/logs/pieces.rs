//! Reads a log that grows, one piece at a time.
//!
//! A piece ends at a cut: a line's end at which its reader is at rest. What the reader has to
//! remember there is its small state. For all else it notes [`References`], by which the caller can
//! tell that a piece depends on an earlier one, and must be read together with it.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use camino::Utf8Path;
use eddy_files::stamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use trajectory_format::builder::{Builder, Carry, References};
use trajectory_format::jsonl::{self, RowReader};
use trajectory_format::{Error, Options};

use super::BUFFER_BYTES;
use crate::sources::{Extent, Piece};

/// A reader that can stop at a cut, and go on from there in another process.
pub trait Resumable: RowReader + Sized {
    type State: Serialize + DeserializeOwned;

    /// Whether a cut here is unlikely to part rows that refer to each other.
    fn is_at_rest(&mut self) -> bool;

    /// The state at a cut. It also gives the names of what is still open.
    fn suspend(&mut self) -> Self::State;

    /// Takes over the state, before the first row.
    fn resume(&mut self, state: Self::State);

    /// Fills in what is known only after the last row.
    fn into_builder(self) -> Builder;
}

/// A piece whose rows have been read.
pub struct Rows {
    piece: Piece,
    is_cut: bool,
}

/// Hands the rows of one piece to a new `reader`.
pub fn read<R: Resumable>(path: &Utf8Path, extent: &Extent, reader: &mut R) -> Result<Rows, Error> {
    let Extent { start, state, cut_from, end } = *extent;
    reader.builder().references.is_recording = start > 0 || cut_from <= end;
    match state {
        Some(json) => {
            let (carry, own): (Carry, _) = serde_json::from_str(json)
                .map_err(|_| Error::Decode("its reader's saved state is damaged".to_owned()))?;
            reader.builder().resume(carry);
            reader.resume(own);
        }
        None => reader.builder().references.give(References::START),
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(start))?;
    let mut log = BufReader::with_capacity(BUFFER_BYTES, file.take(end - start));

    let mut rows = Rows { piece: Piece::default(), is_cut: false };
    jsonl::read_until(&mut log, reader, |reader, bytes| {
        rows.piece.end = start + bytes;
        rows.note(&mut reader.builder().references);
        rows.is_cut =
            rows.piece.end >= cut_from && reader.builder().has_steps() && reader.is_at_rest();
        rows.is_cut
    })?;
    if !rows.is_cut {
        if log.get_ref().limit() > 0 {
            return Err(Error::Decode("it was cut short while it was read".to_owned()));
        }
        rows.piece.end = end;
    }
    Ok(rows)
}

impl Rows {
    pub fn finish(mut self, mut reader: impl Resumable, options: &Options) -> Result<Piece, Error> {
        let own = self.is_cut.then(|| reader.suspend());
        let (reading, carry, mut references) = reader.into_builder().finish_piece(options)?;
        self.note(&mut references);
        let state = own.and_then(|own| serde_json::to_string(&(carry, own)).ok());
        let mut piece = Piece { reading, state, ..self.piece };
        piece.given.sort_unstable();
        piece.given.dedup();
        piece.asked.sort_unstable();
        Ok(piece)
    }

    fn note(&mut self, references: &mut References) {
        let Piece { given, asked, end, .. } = &mut self.piece;
        given.extend(references.given.drain(..).map(|name| stamp::digest(0, name)));
        asked.extend(references.asked.drain(..).map(|name| (stamp::digest(0, name), *end)));
    }
}
