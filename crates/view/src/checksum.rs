//! Tells a file that is as eddy wrote it from one that was edited.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

use camino::Utf8Path;

use crate::format::Format;

/// Writes what `write` writes, and then the trailer with its checksum.
pub(crate) fn write_checked(
    out: &mut dyn Write,
    format: Format,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // Templates write a few bytes at a time, which is slow to hash.
    let mut buffer = BufWriter::new(Hashing::new(out));
    write(&mut buffer)?;
    let Hashing { out, hasher } = buffer.into_inner().map_err(|error| error.into_error())?;
    out.write_all(format.trailer(hasher.finalize()).as_bytes())
}

/// Whether a file ends with the checksum of its content. One that cannot be read does not.
pub(crate) fn is_unedited(path: &Utf8Path, format: Format) -> bool {
    let check = || -> io::Result<bool> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len().saturating_sub(format.trailer(0).len() as u64);
        let (mut content, mut trailer) = (Hashing::new(io::sink()), String::new());
        io::copy(&mut (&mut file).take(length), &mut content)?;
        file.read_to_string(&mut trailer)?;
        Ok(trailer == format.trailer(content.hasher.finalize()))
    };
    check().unwrap_or(false)
}

struct Hashing<W> {
    out: W,
    hasher: crc32fast::Hasher,
}

impl<W> Hashing<W> {
    fn new(out: W) -> Self {
        Self { out, hasher: crc32fast::Hasher::new() }
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
