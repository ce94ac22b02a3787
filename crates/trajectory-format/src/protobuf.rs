//! Protobuf by field number, for schemas that are not published.
//!
//! ```
//! use trajectory_format::protobuf::{Message, Writer};
//!
//! let bytes = Vec::from(Writer::default().with_bytes(1, Writer::default().with_bytes(2, "Hello")));
//! assert_eq!(Message::new(&bytes).text_at(&[1, 2]), "Hello");
//! ```

use crate::proto::wire::{self, DELIMITED, Field, VARINT};
use crate::text::lossy;

/// The fields of a message. Of a field that is repeated, the last counts.
#[derive(Debug)]
pub struct Message<'a>(Vec<Field<'a>>);

impl<'a> Message<'a> {
    /// Bytes that are no message give an empty one.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(wire::fields(bytes).unwrap_or_default())
    }

    /// Whether it has no field.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the field is there, even if it is empty.
    pub fn has(&self, number: u64) -> bool {
        self.0.iter().any(|field| field.number == number)
    }

    /// Each value of a field of text, bytes or messages.
    pub fn all(&self, number: u64) -> impl Iterator<Item = &'a [u8]> {
        self.fields(number, DELIMITED).map(|field| field.content)
    }

    /// The message in a field.
    pub fn message(&self, number: u64) -> Self {
        Self::new(self.all(number).last().unwrap_or_default())
    }

    /// The text in a field.
    pub fn text(&self, number: u64) -> String {
        lossy(self.all(number).last().unwrap_or_default()).into_owned()
    }

    /// The text at the end of a path of nested messages.
    pub fn text_at(&self, path: &[u64]) -> String {
        match path {
            [] => String::new(),
            [number] => self.text(*number),
            [number, rest @ ..] => self.message(*number).text_at(rest),
        }
    }

    /// The integer in a field, or 0.
    pub fn number(&self, number: u64) -> u64 {
        let value = self.fields(number, VARINT).last().and_then(|field| {
            let mut bytes = field.whole;
            wire::varint(&mut bytes).and_then(|_key| wire::varint(&mut bytes))
        });
        value.unwrap_or(0)
    }

    /// Starts a new message with the fields whose numbers are `wanted`.
    pub fn copy(&self, wanted: impl Fn(u64) -> bool) -> Writer {
        let fields = self.0.iter().filter(|field| wanted(field.number));
        Writer(Vec::from_iter(fields.map(|field| field.whole)).concat())
    }

    fn fields(&self, number: u64, wire_type: u64) -> impl Iterator<Item = &Field<'a>> {
        self.0.iter().filter(move |field| field.number == number && field.wire_type == wire_type)
    }
}

/// A message that is being written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Writer(Vec<u8>);

impl Writer {
    /// Adds a field of text or bytes, or a message.
    pub fn add_bytes(&mut self, number: u64, content: impl AsRef<[u8]>) {
        self.varint(number << 3 | DELIMITED);
        self.varint(content.as_ref().len() as u64);
        self.0.extend(content.as_ref());
    }

    /// [`add_bytes`](Self::add_bytes) for a chain of calls.
    #[must_use]
    pub fn with_bytes(mut self, number: u64, content: impl AsRef<[u8]>) -> Self {
        self.add_bytes(number, content);
        self
    }

    /// Adds an integer.
    pub fn add_number(&mut self, number: u64, value: u64) {
        self.varint(number << 3 | VARINT);
        self.varint(value);
    }

    fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }
}

impl AsRef<[u8]> for Writer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl From<Writer> for Vec<u8> {
    fn from(writer: Writer) -> Self {
        writer.0
    }
}
