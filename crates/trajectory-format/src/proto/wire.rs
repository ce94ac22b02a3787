//! Protobuf's wire format, without a schema.

pub(crate) const VARINT: u64 = 0;
pub(crate) const DELIMITED: u64 = 2;
const FIXED_64: u64 = 1;
const FIXED_32: u64 = 5;
const MAX_NUMBER: u64 = (1 << 29) - 1;

#[derive(Debug)]
pub(crate) struct Field<'a> {
    pub number: u64,
    pub wire_type: u64,
    pub whole: &'a [u8],
    /// What follows the key and the length. Empty for a varint.
    pub content: &'a [u8],
}

/// Splits off one field.
pub(crate) fn next_field<'a>(rest: &mut &'a [u8]) -> Option<Field<'a>> {
    let start = *rest;
    let key = varint(rest)?;
    let (number, wire_type) = (key >> 3, key & 7);
    let length = match wire_type {
        VARINT => varint(rest).map(|_| 0)?,
        FIXED_64 => 8,
        DELIMITED => varint(rest)?.try_into().ok()?,
        FIXED_32 => 4,
        _ => return None,
    };
    let content = rest.split_off(..length)?;
    let whole = &start[..start.len() - rest.len()];
    (1..=MAX_NUMBER).contains(&number).then_some(Field { number, wire_type, whole, content })
}

/// The fields of a message. `None` if the bytes are not one.
pub(crate) fn fields(mut message: &[u8]) -> Option<Vec<Field<'_>>> {
    let mut fields = Vec::new();
    while !message.is_empty() {
        fields.push(next_field(&mut message)?);
    }
    Some(fields)
}

pub(crate) fn varint(rest: &mut &[u8]) -> Option<u64> {
    let last = rest.iter().take(10).position(|byte| *byte < 0x80)?;
    let bytes = rest.split_off(..last + 1)?;
    Some(bytes.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7F)))
}
