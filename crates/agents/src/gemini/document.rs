//! Streams a log that is one JSON document as the rows of the newer layout.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader};

use camino::Utf8Path;
use serde::Deserializer;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use trajectory_format::Error;
use trajectory_format::cascade::MAX_FILE_BYTES;
use trajectory_format::jsonl::{self, RowReader};

type Visit<'a> = &'a mut dyn FnMut(&str);

/// Hands `reader` each message, and each other field as an object of its own.
///
/// The file is rewritten in place, so it may end early. What came before the end still counts.
pub fn read(path: &Utf8Path, reader: &mut impl RowReader) -> Result<(), Error> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge { limit: MAX_FILE_BYTES, unit: "bytes" });
    }
    let mut file = BufReader::with_capacity(1 << 16, file);
    if file.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
        file.consume(3);
    }
    // A value that is no row costs only itself.
    let mut visit = |row: &str| {
        if reader.builder().check_limits().is_ok() && !jsonl::take_row(row.as_bytes(), reader) {
            reader.builder().tally.torn();
        }
    };
    match serde_json::Deserializer::from_reader(file).deserialize_map(Fields(&mut visit)) {
        Err(error) if !error.is_eof() => return Err(io::Error::from(error).into()),
        Ok(false) => reader.builder().tally.lacks("messages"),
        _ => {}
    }
    Ok(())
}

struct Fields<'a>(Visit<'a>);

impl<'de> Visitor<'de> for Fields<'_> {
    /// Whether it has the list of messages.
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a Gemini CLI session")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut fields: M) -> Result<bool, M::Error> {
        let mut has_messages = false;
        while let Some(key) = fields.next_key::<Value>()? {
            if key == "messages" {
                has_messages = true;
                fields.next_value_seed(Messages(self.0))?;
            } else {
                self.0(&format!("{{{key}:{}}}", fields.next_value::<Box<RawValue>>()?));
            }
        }
        Ok(has_messages)
    }
}

struct Messages<'a>(Visit<'a>);

impl<'de> DeserializeSeed<'de> for Messages<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Messages<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of messages")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut messages: S) -> Result<(), S::Error> {
        while let Some(message) = messages.next_element::<Box<RawValue>>()? {
            self.0(message.get());
        }
        Ok(())
    }
}
