//! The file of vectors: slots of one size, each with a place and a vector.
//!
//! A slot of zeros is free. So a vector is erased where it lies, and the file needs no compacting.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use eddy_archive::Key;
use trajectory_format::Kind;

use super::passages::Place;

/// A slot starts with one of these tags, plus one; then the conversation, and the step.
const TAGS: [Option<Kind>; 4] = [None, Some(Kind::Prompt), Some(Kind::Reply), Some(Kind::Memory)];
const PLACE_BYTES: usize = 1 + size_of::<i64>() + size_of::<u32>();

/// So many slots are read at a time, which keeps them in the processor's cache.
const SLOTS_PER_READ: usize = 128;

pub(super) struct Slots {
    file: File,
    slot_bytes: usize,
}

impl Slots {
    pub fn new(file: File, vector_bytes: usize) -> Self {
        Self { file, slot_bytes: PLACE_BYTES + vector_bytes }
    }

    /// Visits each slot in order. A free one has no place.
    pub fn each(&self, mut visit: impl FnMut(Option<Place>, &[u8])) -> io::Result<()> {
        let mut reader = BufReader::with_capacity(SLOTS_PER_READ * self.slot_bytes, &self.file);
        reader.rewind()?;
        let mut slot = vec![0; self.slot_bytes];
        while !reader.fill_buf()?.is_empty() {
            match reader.read_exact(&mut slot) {
                // Another process is writing it, or was killed while it did.
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
                read => read?,
            }
            visit(decode(&slot), &slot[PLACE_BYTES..]);
        }
        Ok(())
    }

    /// Erases the vectors that are `outdated`, stores the `new` ones, and waits for the disk.
    /// Returns the length of the file.
    pub fn replace<'a>(
        &self,
        outdated: impl Fn(Place) -> bool,
        new: impl IntoIterator<Item = (Place, &'a [u8])>,
    ) -> io::Result<u64> {
        let mut places = Vec::new();
        self.each(|place, _| places.push(place))?;
        let mut new = new.into_iter().map(|(place, vector)| encode(place, vector));
        let free = vec![0; self.slot_bytes];
        for (number, place) in places.iter().enumerate() {
            if place.is_some_and(|place| !outdated(place)) {
                continue;
            }
            match new.next() {
                Some(slot) => self.write(number, &slot)?,
                None if place.is_some() => self.write(number, &free)?,
                None => {}
            }
        }
        let rest = Vec::from_iter(new.flatten());
        self.write(places.len(), &rest)?;
        let length = (places.len() * self.slot_bytes + rest.len()) as u64;
        self.file.set_len(length)?;
        self.file.sync_data()?;
        Ok(length)
    }

    fn write(&self, first_slot: usize, bytes: &[u8]) -> io::Result<()> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start((first_slot * self.slot_bytes) as u64))?;
        file.write_all(bytes)
    }
}

fn encode(place: Place, vector: &[u8]) -> Vec<u8> {
    let tag = TAGS.iter().position(|kind| *kind == place.kind).expect("its kind is embedded");
    let (key, step) = (place.conversation.0.to_le_bytes(), place.step.to_le_bytes());
    [&[tag as u8 + 1][..], &key, &step, vector].concat()
}

fn decode(slot: &[u8]) -> Option<Place> {
    let (tag, rest) = slot.split_first()?;
    let (key, rest) = rest.split_first_chunk()?;
    Some(Place {
        kind: *TAGS.get(usize::from(tag.checked_sub(1)?))?,
        conversation: Key(i64::from_le_bytes(*key)),
        step: u32::from_le_bytes(*rest.first_chunk()?),
    })
}
