//! Protobuf by field number, apart from the crate's schema, so that a wrong number there shows.

use trajectory_format::{Conversation, Error, Options, cascade, seal};

/// An encoded message. Two of them in a row are one message with the fields of both.
#[derive(Clone, Default)]
pub struct Message(pub Vec<u8>);

pub trait Field {
    /// The wire type and the bytes that follow the key.
    fn encode(self) -> (u8, Vec<u8>);
}

impl Field for i64 {
    fn encode(self) -> (u8, Vec<u8>) {
        (0, varint(self as u64))
    }
}

impl Field for f32 {
    fn encode(self) -> (u8, Vec<u8>) {
        (5, self.to_le_bytes().into())
    }
}

impl Field for &str {
    fn encode(self) -> (u8, Vec<u8>) {
        Message(self.into()).encode()
    }
}

impl Field for Message {
    fn encode(self) -> (u8, Vec<u8>) {
        (2, [varint(self.0.len() as u64), self.0].concat())
    }
}

impl Message {
    pub fn with(mut self, number: u64, value: impl Field) -> Self {
        let (wire_type, bytes) = value.encode();
        self.0.extend(varint(number << 3 | u64::from(wire_type)));
        self.0.extend(bytes);
        self
    }
}

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number > 0x7F {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

macro_rules! m {
    ($($number:literal: $value:expr),* $(,)?) => {
        $crate::wire::Message::default()$(.with($number, $value))*
    };
}
pub(crate) use m;

/// A finished step of this type, with its payload in this field.
pub fn step(kind: i64, field: u64, payload: Message) -> Message {
    m! {1: kind, 4: 3}.with(field, payload)
}

pub fn trajectory(steps: impl IntoIterator<Item = Message>) -> Message {
    steps.into_iter().fold(m! {}, |trajectory, step| trajectory.with(2, step))
}

pub fn try_read(trajectory: &Message, options: &Options) -> Result<Conversation, Error> {
    cascade::read(&mut seal(&trajectory.0, options), "name", options)
}

pub fn read(trajectory: Message) -> Conversation {
    try_read(&trajectory, &Options::default()).unwrap()
}
