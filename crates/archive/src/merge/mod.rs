//! One conversation from many readings and many copies, without ever losing a step.
//!
//! Each kind of source has a copy of its own, which a new reading updates, and a better reader's
//! reading corrects. What the user sees is the [`view`] that combines those copies.
//!
//! Copies are [drafts](crate::draft), so only the steps that are being compared are in memory.

mod combine;
mod copies;
mod correct;
mod matcher;
mod payload;
mod places;
mod update;

pub(crate) use self::copies::{Copies, Fresh, SourceCopy, add_archived, add_fresh, view};
pub(crate) use self::update::replace_end;
