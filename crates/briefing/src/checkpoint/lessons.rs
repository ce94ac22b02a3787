//! The lessons that an agent writes into its own memory, which other agents never read.

use trajectory_format::{Body, Edit, ForeignPath};

use super::items::{Quote, push_bounded};
use super::record::Checkpoint;
use super::turn::Turn;
use crate::text::{MAX_SENTENCE, clip};

pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    for event in turn.events.iter().filter(|event| event.is_kept_edit()) {
        if let Body::Edit(edit) = &event.step.body
            && let Some(lesson) = lesson_in(edit)
        {
            push_bounded(
                &mut checkpoint.lessons,
                Quote::new(&clip(lesson, MAX_SENTENCE), event.number),
            );
        }
    }
}

/// The description in the front matter of a memory of the type `feedback`. The other types record
/// the state of some work, which is soon out of date.
fn lesson_in(edit: &Edit) -> Option<&str> {
    if ForeignPath::new(&edit.path).parent()?.name() != "memory" {
        return None;
    }
    let added = edit.diff.lines().filter_map(|line| line.strip_prefix('+'));
    let front = added.skip_while(|line| *line != "---").skip(1).take_while(|line| *line != "---");
    let field = |name| front.clone().find_map(|line| line.trim().strip_prefix(name)).map(str::trim);
    field("description:")
        .filter(|_| field("type:") == Some("feedback"))
        .map(|text| text.trim_matches('"'))
}
