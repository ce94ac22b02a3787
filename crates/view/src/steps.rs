//! A conversation whose steps are not all in memory.

use trajectory_format::{Conversation, Step};

/// The steps that follow those of a conversation's beginning, in order.
///
/// A view takes the title from the beginning, so that holds the first
/// [`HEADING_STEPS`](Conversation::HEADING_STEPS), or as many of them as there is room for.
pub type LaterSteps<'a> = &'a mut dyn Iterator<Item = Step>;

/// All steps with their numbers, one in memory at a time.
pub(crate) fn numbered<'a>(
    beginning: &'a Conversation,
    later: LaterSteps<'a>,
) -> impl Iterator<Item = (usize, Step)> + 'a {
    beginning.steps.iter().cloned().chain(later).enumerate()
}
