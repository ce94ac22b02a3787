//! Plaintext to messages, one top-level field at a time, so that a bad one costs only itself.

use prost::Message;

use crate::Error;
use crate::builder::{MAX_STEPS, TOO_MANY_STEPS, Tally};
use crate::proto::wire::next_field;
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
                    trajectory.steps.push(bare_step(field.content));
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
        Some(fault) => Err(Error::Decode(fault.into())),
    }
}

/// Keeps the place of a step that does not decode, with its type and time if those do.
fn bare_step(content: &[u8]) -> Step {
    let BareStep { kind, status, stamp } = BareStep::decode(content).unwrap_or_default();
    Step { kind, status, stamp: stamp.map(Box::new), ..Step::default() }
}
