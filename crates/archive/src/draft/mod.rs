//! A conversation that is worked on without its text in memory.
//!
//! A [`Draft`] has a small [`Line`] for each step and model call, with the facts that a merge goes
//! by. Its [`Pager`] loads the rest when that is needed: from the archive's page if the line is
//! archived, else from a temporary file. Equal lines are one, so a log that is read again adds
//! only what differs from the archive, and most steps are compared without being loaded.

mod line;
mod pager;
mod spill;

pub(crate) use self::line::{Draft, Id, Item, Line, StepFacts, StepIdentity, step_identity};
pub(crate) use self::pager::Pager;
