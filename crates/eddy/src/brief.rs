//! The brief of a project.

use eddy_briefing::Shelf;
use eddy_recall::Memory;

use crate::handle::Eddy;

impl Eddy {
    /// The checkpoints of the conversations that are long enough for the user's settings.
    pub fn shelf<'a>(&self, memory: &'a Memory) -> Shelf<'a> {
        Shelf::new(memory, self.config().min_messages)
    }
}
