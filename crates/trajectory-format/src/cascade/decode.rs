//! Plaintext to messages, one top-level field at a time, so that a bad one costs only itself.

use prost::encoding::{DecodeContext, decode_key, skip_field};
use prost::{DecodeError, Message};

use crate::Error;
use crate::assemble::{MAX_STEPS, TOO_MANY_STEPS};
use crate::proto::{BareStep, Step, Trajectory};

const STEPS_FIELD: u32 = 2;

pub(super) fn trajectory(mut plaintext: &[u8]) -> Result<Trajectory, Error> {
    let mut trajectory = Trajectory::default();
    let mut first_fault = None;
    let mut any_whole_step = false;
    while !plaintext.is_empty() {
        let field = next_field(&mut plaintext).map_err(|fault| Error::Decode(fault.to_string()))?;
        match trajectory.merge(field.whole) {
            Ok(()) => any_whole_step |= field.number == STEPS_FIELD,
            Err(fault) => {
                first_fault.get_or_insert(fault);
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
    number: u32,
    whole: &'a [u8],
    /// What follows the key, length included.
    value: &'a [u8],
}

fn next_field<'a>(rest: &mut &'a [u8]) -> Result<Field<'a>, DecodeError> {
    let whole = *rest;
    let (number, wire_type) = decode_key(rest)?;
    let value = *rest;
    skip_field(wire_type, number, rest, DecodeContext::default())?;
    let [whole, value] = [whole, value].map(|start| &start[..start.len() - rest.len()]);
    Ok(Field { number, whole, value })
}

/// Keeps the place of a step that does not decode, with its type and time if those do.
fn bare_step(value: &[u8]) -> Step {
    let BareStep { kind, status, stamp } =
        BareStep::decode_length_delimited(value).unwrap_or_default();
    Step { kind, status, stamp: stamp.map(Box::new), ..Step::default() }
}
