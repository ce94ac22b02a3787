//! What the readers of JSON logs share.

pub mod json;
pub mod listing;
pub mod patch;
pub mod pieces;
pub mod steps;
pub mod tags;
pub mod titles;

use std::fs::File;
use std::io::{BufReader, Read};

use camino::Utf8Path;
use trajectory_format::json::{from_str, repaired};
use trajectory_format::jsonl::{self, RowReader};
use trajectory_format::{Error, ForeignPath};

use self::json::Json;
use crate::sources::has_extension;

/// The most that a compressed log may unpack to. A small file can unpack to any size.
const MAX_UNPACKED_BYTES: u64 = 512 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// Streams a log into `reader`, unpacking it if its name ends in `.zst`.
pub fn read(path: &Utf8Path, reader: &mut impl RowReader) -> Result<(), Error> {
    let file = File::open(path)?;
    if !has_extension(path, "zst") {
        return jsonl::read(BufReader::with_capacity(BUFFER_BYTES, file), reader);
    }
    let mut unpacked = zstd::Decoder::new(file)?.take(MAX_UNPACKED_BYTES + 1);
    let result = jsonl::read(BufReader::with_capacity(BUFFER_BYTES, &mut unpacked), reader);
    match unpacked.limit() {
        0 => Err(Error::TooLarge { limit: MAX_UNPACKED_BYTES, unit: "bytes once unpacked" }),
        _ => result,
    }
}

/// Lends `read` the value of a file that is one JSON document, parsed leniently.
pub fn document<T>(bytes: &[u8], read: impl Fn(Json) -> Result<T, Error>) -> Result<T, Error> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    repaired(bytes, |text| from_str(text).map(&read))
        .map_err(|error| Error::Decode(error.into()))?
}

/// Where `path` leads from the working folder, if that is known.
pub fn resolve(cwd: Option<&str>, path: &str) -> String {
    let whole = match cwd {
        Some(cwd) => ForeignPath::new(cwd).join(path),
        None => ForeignPath::new(path),
    };
    whole.as_str().to_owned()
}

/// The folder that a command ran in, which is `cwd` unless it names another.
pub fn folder(cwd: Option<&str>, named: &str) -> Option<String> {
    Some(resolve(cwd, named)).filter(|folder| !folder.is_empty())
}
