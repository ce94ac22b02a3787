//! Turns archived conversations into files to read or process, and counts them.
//!
//! [`export`] writes a folder in one [`Format`]; [`markdown`] and [`json`] give one conversation as
//! text. [`Stats`] adds up conversations, prompts, tokens and cost. Whatever history holds, it
//! stays text: it adds no markup, script or remote image to a page.
//!
//! ```
//! use jiff::tz::TimeZone;
//! use trajectory_format::{Body, Conversation, Step};
//!
//! let steps = vec![Step::new(Body::Prompt { text: "Why is <b> bold?".into() })];
//! let conversation = Conversation { id: "first".into(), steps, ..Conversation::default() };
//!
//! let text = eddy_export::markdown(&conversation, &TimeZone::UTC);
//! assert!(text.ends_with("## You\n\nWhy is \\<b> bold?\n"));
//! ```

mod folder;
mod html;
mod json;
mod markdown;
mod outline;
mod prose;
mod stats;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_recall::{Memory, Result, Summary};
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::folder::Folder;
pub use crate::json::json;
pub use crate::markdown::markdown;
pub use crate::outline::{marks, subject};
pub use crate::stats::{Group, Stats, Totals};

/// The kind of files to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CommonMark, with long output folded.
    Markdown,
    /// Every field that is archived.
    Json,
    /// Pages that work offline, and a list of them.
    Html,
}

/// What [`export`] wrote.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// One for each conversation, in their order.
    pub files: Vec<Utf8PathBuf>,
    /// The page that lists them, in an HTML export.
    pub index: Option<Utf8PathBuf>,
}

/// Writes a file for each conversation into `folder`, with times in `zone`.
///
/// A file is replaced only if it is an earlier export of the same conversation.
pub fn export(
    memory: &Memory,
    conversations: &[Summary],
    format: Format,
    folder: &Utf8Path,
    zone: &TimeZone,
) -> Result<Exported> {
    let folder = Folder::create(folder, format)?;
    let mut list = (format == Format::Html).then(|| html::List::new(folder.index_name(), zone));
    let mut exported = Exported::default();
    for summary in conversations {
        let conversation = memory.load(summary)?;
        let name = folder.name_for(&conversation, zone);
        let content = match (&mut list, format) {
            (Some(list), _) => list.add(&conversation, &name),
            (None, Format::Json) => json(&conversation),
            (None, _) => markdown(&conversation, zone),
        };
        exported.files.push(folder.write(&name, &content)?);
    }
    exported.index = list.map(|list| folder.write(list.name(), &list.page())).transpose()?;
    Ok(exported)
}
