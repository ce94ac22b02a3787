//! Plaintext to messages, one top-level field at a time, so that a bad one costs only itself.

use prost::Message;

use crate::Error;
use crate::builder::{MAX_STEPS, TOO_MANY_STEPS, Tally};
use crate::proto::{BareStep, Step, Trajectory};

const STEPS_FIELD: u64 = 2;

pub(super) fn trajectory(mut plaintext: &[u8], tally: &mut Tally) -> Result<Trajectory, Error> {
    let mut trajectory = Trajectory::default();
    let mut first_fault = None;
    let mut any_whole_step = false;
    while !plaintext.is_empty() {
        let field = next_field(&mut plaintext)
            .ok_or_else(|| Error::Decode("a field is cut short or has no valid key".into()))?;
        match trajectory.merge(field.whole) {
            Ok(()) => any_whole_step |= field.number == STEPS_FIELD,
            Err(fault) => {
                first_fault.get_or_insert(fault);
                tally.torn();
                if field.number == STEPS_FIELD {
                    trajectory.steps.push(bare_step(field.value));
                }
            }
        }
        if trajectory.steps.len().max(trajectory.generations.len()) > MAX_STEPS {
            return Err(TOO_MANY_STEPS);
        }
    }
    let named = !trajectory.cascade_id.is_empty() || !trajectory.trajectory_id.is_empty();
    match first_fault {
        _ if any_whole_step => Ok(trajectory),
        None if named => Ok(trajectory),
        None => Err(Error::Decode("it has neither an id nor a step".into())),
        Some(fault) => Err(Error::Decode(fault.to_string())),
    }
}

struct Field<'a> {
    number: u64,
    whole: &'a [u8],
    /// What follows the key, length included.
    value: &'a [u8],
}

/// Splits off one field of the protobuf wire format.
fn next_field<'a>(rest: &mut &'a [u8]) -> Option<Field<'a>> {
    let whole = *rest;
    let key = varint(rest)?;
    let value = *rest;
    let length = match key & 7 {
        0 => varint(rest).map(|_| 0)?,
        1 => 8,
        2 => varint(rest)?.try_into().ok()?,
        5 => 4,
        _ => return None,
    };
    *rest = rest.get(length..)?;
    let [whole, value] = [whole, value].map(|start| &start[..start.len() - rest.len()]);
    (key >> 3 > 0).then_some(Field { number: key >> 3, whole, value })
}

fn varint(rest: &mut &[u8]) -> Option<u64> {
    let last = rest.iter().take(10).position(|byte| *byte < 0x80)?;
    let bytes = rest.split_off(..last + 1)?;
    Some(bytes.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7F)))
}

/// Keeps the place of a step that does not decode, with its type and time if those do.
fn bare_step(value: &[u8]) -> Step {
    let BareStep { kind, status, stamp } =
        BareStep::decode_length_delimited(value).unwrap_or_default();
    Step { kind, status, stamp: stamp.map(Box::new), ..Step::default() }
}
