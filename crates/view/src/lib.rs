//! Shows conversations as text, Markdown, JSON and HTML, and adds them up.
//!
//! An [`Entry`] is the one outline of a step, with its [`Mark`]s; every format is made from it.
//! [`Entry::lines`] serves a terminal or a model, [`markdown`] and [`write_json`] give a whole
//! conversation, and an [`Export`] writes a folder. A [`Counter`] makes [`Stats`]. Whatever history
//! holds, it stays text: it adds no markup, script or remote image to a page.
//!
//! ```
//! use eddy_view::{Entry, Options, markdown};
//! use jiff::tz::TimeZone;
//! use trajectory_format::{Agent, Body, Command, Conversation, Step};
//!
//! let (command, output) = ("pytest | tail".to_owned(), "1 failed".to_owned());
//! let step = Step::new(Body::Command(Command { command, output, exit_code: Some(0), ..Command::default() }));
//! assert_eq!(Entry::of(0, &step).marks_text(), "failed, exit 0");
//!
//! let conversation = Conversation { steps: vec![step], ..Conversation::default() };
//! let text = markdown(&conversation, &Options::new(TimeZone::UTC, Agent::name));
//! assert!(text.contains("**Command** *(failed, exit 0)*"));
//! ```

mod checksum;
mod earlier;
mod entry;
mod export;
mod fields;
mod folder;
mod format;
mod html;
mod json;
mod markdown;
mod marks;
mod outline;
pub mod prose;
mod reader;
mod signature;
mod stats;
mod steps;
mod text;
mod turns;
pub mod words;

pub use crate::entry::{Entry, Part};
pub use crate::export::{Export, Exported};
pub use crate::folder::WriteError;
pub use crate::format::Format;
pub use crate::json::{pretty_json, write_json};
pub use crate::markdown::{markdown, write_markdown};
pub use crate::marks::{Mark, Tone};
pub use crate::outline::Options;
pub use crate::reader::StepReader;
pub use crate::stats::{Activity, Counter, Group, Stats, Totals};
pub use crate::steps::LaterSteps;
pub use crate::text::diff_lines;
pub use crate::turns::{Turn, Turns};
