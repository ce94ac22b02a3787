//! Reads a safetensors file piece by piece: most of it is a table of which a text needs a few rows.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use camino::Utf8Path;
use serde::Deserialize;

use crate::error::invalid;

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

pub(crate) struct Tensors {
    file: Mutex<File>,
    entries: BTreeMap<String, Entry>,
    /// Where the header ends.
    data_start: u64,
}

/// The defaults let the header's `__metadata__` pass as a tensor of no type.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

impl Tensors {
    pub fn open(path: &Utf8Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        if length > MAX_HEADER_BYTES {
            return Err(invalid("it is not a safetensors file"));
        }
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header)?;
        let entries: BTreeMap<String, Entry> = serde_json::from_slice(&header)?;
        let data_start = 8 + length;
        let data_bytes = file.metadata()?.len().saturating_sub(data_start);
        if entries.values().any(|entry| entry.data_offsets[1] > data_bytes) {
            return Err(invalid("it is cut short"));
        }
        Ok(Self { file: Mutex::new(file), entries, data_start })
    }

    /// All of a tensor, which must have this shape.
    pub fn floats(&self, name: &str, shape: &[usize]) -> io::Result<Vec<f32>> {
        let entry = self.entry(name)?;
        if entry.shape != shape {
            return Err(invalid(format!("`{name}` is not of the size that config.json gives")));
        }
        self.read(entry, 0, shape.iter().product())
    }

    /// One row of a table whose rows are `width` long.
    pub fn row(&self, name: &str, row: usize, width: usize) -> io::Result<Vec<f32>> {
        let entry = self.entry(name)?;
        if !matches!(entry.shape[..], [rows, columns] if row < rows && columns == width) {
            return Err(invalid(format!("`{name}` has no row {row} of {width} numbers")));
        }
        self.read(entry, row * width, width)
    }

    fn entry(&self, name: &str) -> io::Result<&Entry> {
        let entry = self.entries.get(name).filter(|entry| entry.dtype == "F32");
        entry.ok_or_else(|| invalid(format!("it has no `{name}` of 32-bit floats")))
    }

    fn read(&self, entry: &Entry, first: usize, count: usize) -> io::Result<Vec<f32>> {
        let [start, end] = entry.data_offsets;
        if 4 * (first + count) as u64 > end.saturating_sub(start) {
            return Err(invalid("a tensor is shorter than its shape"));
        }
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.data_start + start + 4 * first as u64))?;
        read_floats(&mut *file, count)
    }
}

pub(crate) fn read_floats(from: &mut impl Read, count: usize) -> io::Result<Vec<f32>> {
    let mut bytes = vec![0; 4 * count];
    from.read_exact(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}
