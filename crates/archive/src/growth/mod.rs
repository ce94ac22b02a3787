//! Reads a log that grows from where it was left.
//!
//! A log is read in pieces, and a [`Cursor`] keeps the [`Cut`] between each two: its offset, how
//! many steps and calls came before it, and the reader's small state. The next reading starts at
//! the last cut, and what it yields replaces the archived steps and calls from there on. A first
//! reading of a large log does the same again and again, so its memory is bounded too.
//!
//! The result is always that of one reading of the whole:
//!
//! - **A row may refer to an earlier one**, as a rewind or a late result does. Each cut keeps the
//!   hashes of the names that its piece gave. When a piece asks for one of them, the cuts from there
//!   on are dropped, and the reading starts again further back.
//! - **A secret is removed from every turn.** The cursor keeps the place in the log of each value
//!   that was found, never the value, and reads it again from there. A new one is also taken out of
//!   the steps that are archived.
//! - **The log may have been cut, replaced or rewritten.** Its fingerprint shows that. It is then
//!   read from its start, in pieces too, and merged like any other source. So the archive loses nothing.

mod cursor;
mod fingerprint;
mod follow;
mod secrets;

pub(crate) use self::cursor::{Cursor, Cut, Mark};
pub(crate) use self::fingerprint::opening;
pub(crate) use self::follow::{Follower, Past};
