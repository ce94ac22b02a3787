//! Lays out history as rows of a given width, with the searched words marked.

mod fold;
mod markdown;
mod step;
mod table;

use eddy::Highlighter;

pub use self::markdown::markdown;
pub use self::step::{Extent, Setting, step, sub_agent};
use crate::line::Line;

fn marked(line: Line, highlighter: &mut Highlighter) -> Line {
    let ranges = highlighter.ranges(line.text());
    line.highlighted(&ranges)
}
