//! Tells a log that has only grown from one that was changed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use camino::Utf8Path;
use eddy_files::stamp;
use serde::{Deserialize, Serialize};

const BLOCK_BYTES: u64 = 1 << 20;

/// How many earlier blocks of a file that grew are checked at one time.
const CHECKED_BLOCKS: usize = 8;

/// How much of its start tells one log from another.
const OPENING_BYTES: u64 = 16 << 10;

/// Hashes of the bytes of a file.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    pub length: u64,
    stamp: i64,
    identity: Option<i64>,
    blocks: Vec<i64>,
    /// The block whose turn it is to be checked.
    next: usize,
}

impl Fingerprint {
    /// Takes the file as it is now, and tells whether it starts with the bytes that it had.
    ///
    /// Of the same file, grown, only the last block and a few others are checked, each in its turn.
    /// A change of length shows in the last, so only one that keeps the length can be noticed late.
    pub fn update(&mut self, file: &mut File) -> io::Result<bool> {
        let metadata = file.metadata()?;
        let (length, stamp) = (metadata.len(), stamp::of_file(&metadata));
        let identity = stamp::of_identity(&metadata);
        let is_appended =
            stamp == self.stamp || (length > self.length && identity == self.identity);
        let (count, mut buffer) = (self.blocks.len(), Vec::new());
        let mut hash = |block: usize, length: u64| {
            let start = block as u64 * BLOCK_BYTES;
            read_range(file, start..length.min(start + BLOCK_BYTES), &mut buffer)?;
            io::Result::Ok(stamp::digest(0, &buffer))
        };

        let earlier = count.saturating_sub(1);
        let checked = if is_appended { earlier.min(CHECKED_BLOCKS) } else { earlier };
        let in_turn = (0..checked).map(|turn| (self.next + turn) % earlier);
        let mut is_intact = length >= self.length;
        for block in (earlier..count).chain(in_turn) {
            is_intact = is_intact && hash(block, self.length)? == self.blocks[block];
        }

        self.blocks.truncate(if is_intact { (self.length / BLOCK_BYTES) as usize } else { 0 });
        for block in self.blocks.len()..length.div_ceil(BLOCK_BYTES) as usize {
            self.blocks.push(hash(block, length)?);
        }
        self.next = (self.next + checked) % earlier.max(1);
        (self.length, self.stamp, self.identity) = (length, stamp, identity);
        Ok(is_intact)
    }
}

/// A hash of the start of a log, which stays the same while it grows. `None` for a shorter one.
pub(crate) fn opening(path: &Utf8Path) -> Option<i64> {
    let mut bytes = Vec::new();
    path.metadata().ok().filter(|file| file.is_file() && file.len() >= OPENING_BYTES)?;
    read_range(&mut File::open(path).ok()?, 0..OPENING_BYTES, &mut bytes).ok()?;
    Some(stamp::digest(0, bytes))
}

/// Fills `buffer` with as much of `range` as the file has.
pub(super) fn read_range(
    file: &mut File,
    range: Range<u64>,
    buffer: &mut Vec<u8>,
) -> io::Result<()> {
    let length = range.end.saturating_sub(range.start);
    buffer.clear();
    buffer.reserve(length as usize);
    file.seek(SeekFrom::Start(range.start))?;
    file.take(length).read_to_end(buffer).map(drop)
}
