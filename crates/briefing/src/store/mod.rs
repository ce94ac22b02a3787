//! Briefs, pushes and handoffs over an archive, which keeps all that takes time to work out.

mod briefer;
mod checkpoints;
mod corrections;
mod notes;

pub use self::briefer::Briefer;
pub use self::corrections::Remembered;
pub use self::notes::Reminder;
