//! Reads a log that grows, one piece at a time.
//!
//! A piece ends at a cut: a line's end at which its reader is at rest. What the reader has to
//! remember there is its small state. For all else it notes [`References`], by which the caller can
//! tell that a piece depends on an earlier one, and must be read together with it.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use camino::Utf8Path;
use eddy_files::stamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use trajectory_format::builder::{Builder, Carry, References};
use trajectory_format::jsonl::{self, RowReader};
use trajectory_format::{Error, Options, Reading};

use super::{BUFFER_BYTES, titles};
use crate::sources::{Extent, Piece};

/// A call that has had no result after this many more slots is unlikely to get one.
pub const WAIT_SLOTS: usize = 32;

/// A reader that can stop at a cut, and go on from there in another process.
pub trait Resumable: RowReader + Sized {
    type State: Serialize + DeserializeOwned;

    /// Whether its titles need [`titles::without_cut_prompt`].
    const MAY_CUT_TITLES: bool = false;

    /// Whether it adds to the last piece what lies in another file. That piece then gets no cut.
    const ADDS_AT_END: bool = false;

    /// Whether a cut here is unlikely to part rows that refer to each other.
    fn is_at_rest(&mut self) -> bool;

    /// The state at a cut. It also gives the names of what is still open.
    fn suspend(&mut self) -> Self::State;

    /// Takes over the state, before the first row.
    fn resume(&mut self, state: Self::State);

    /// Fills in what is known only after the last row.
    fn into_builder(self) -> Builder;
}

/// The states of the builder and of the reader at a cut, and the first prompt if titles need it.
#[derive(Serialize, Deserialize)]
struct Saved<S>(Carry, S, #[serde(default)] Option<String>);

/// A piece whose rows have been read.
#[derive(Default)]
pub struct Rows {
    piece: Piece,
    is_cut: bool,
    first_prompt: Option<String>,
}

/// Reads a whole log with a new `reader`.
pub fn read_whole<R: Resumable>(
    path: &Utf8Path,
    mut reader: R,
    options: &Options,
) -> Result<Reading, Error> {
    super::read(path, &mut reader)?;
    let reading = reader.into_builder().finish(options)?;
    Ok(if R::MAY_CUT_TITLES { titles::without_cut_prompt(reading) } else { reading })
}

/// Reads one piece with a new `reader`.
pub fn read_one(
    path: &Utf8Path,
    extent: &Extent,
    mut reader: impl Resumable,
    options: &Options,
) -> Result<Piece, Error> {
    read(path, extent, &mut reader)?.finish(reader, options)
}

/// Hands the rows of one piece to a new `reader`.
pub fn read<R: Resumable>(path: &Utf8Path, extent: &Extent, reader: &mut R) -> Result<Rows, Error> {
    let Extent { start, state, cut_from, end } = *extent;
    reader.builder().references.is_recording = start > 0 || cut_from <= end;
    let mut rows = Rows::default();
    match state {
        Some(json) => {
            let Saved(carry, own, first_prompt) = serde_json::from_str(json)
                .map_err(|_| Error::Decode("its reader's saved state is damaged".into()))?;
            reader.builder().resume(carry);
            reader.resume(own);
            rows.first_prompt = first_prompt;
        }
        None => reader.builder().references.give(References::START),
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(start))?;
    let mut log = BufReader::with_capacity(BUFFER_BYTES, file.take(end - start));

    jsonl::read_until(&mut log, reader, |reader, bytes| {
        rows.piece.end = start + bytes;
        rows.note(&mut reader.builder().references);
        let is_in_reach = rows.piece.end >= cut_from && (rows.piece.end < end || !R::ADDS_AT_END);
        rows.is_cut = is_in_reach && reader.builder().has_steps() && reader.is_at_rest();
        rows.is_cut
    })?;
    if !rows.is_cut {
        if log.get_ref().limit() > 0 {
            return Err(Error::Decode("it was cut short while it was read".into()));
        }
        rows.piece.end = end;
    }
    Ok(rows)
}

impl Rows {
    pub fn finish<R: Resumable>(
        mut self,
        mut reader: R,
        options: &Options,
    ) -> Result<Piece, Error> {
        let own = self.is_cut.then(|| reader.suspend());
        let (mut reading, carry, mut references) = reader.into_builder().finish_piece(options)?;
        self.note(&mut references);
        if R::MAY_CUT_TITLES && self.first_prompt.is_none() {
            self.first_prompt = titles::first_prompt(&reading);
        }
        if let Some(prompt) = &self.first_prompt {
            titles::drop_if_cut_from(prompt, &mut reading);
        }
        let saved = own.map(|own| Saved(carry, own, self.first_prompt));
        let state = saved.and_then(|saved| serde_json::to_string(&saved).ok());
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
