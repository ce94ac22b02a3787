//! Bringing files in line with what a tool wants in them, and back again.

mod block;
mod draft;
mod entries;
mod file_plan;
mod own_file;
mod piece;
mod plan;
mod receipt;
mod step;

pub use piece::Piece;
pub use plan::Plan;
pub use receipt::Receipt;
pub use step::{Action, State, Step};
