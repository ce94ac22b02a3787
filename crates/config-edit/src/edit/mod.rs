//! Bringing files in line with what a tool wants in them, and back again.

mod block;
mod change;
mod draft;
mod entry;
mod file_plan;
mod hooks;
mod own_file;
mod piece;
mod plan;
mod receipt;
mod servers;

pub use change::{Change, ChangeKind, PieceState, Subject};
pub use entry::{Fields, HookEntry, ServerEntry, ServerFormat};
pub use piece::Piece;
pub use plan::{Goal, Plan};
pub use receipt::Receipt;
