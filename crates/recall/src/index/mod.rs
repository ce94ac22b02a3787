//! The search index: a cache that follows the archive's feed, and is rebuilt whenever it is in doubt.

mod backlog;
mod directory;
mod document;
mod erase;
mod inverter;
mod irregular;
mod occurrences;
mod postings;
mod reader;
mod vocabulary;
pub(crate) mod words;
mod write;

pub(crate) use self::document::{Facts, searchable};
pub(crate) use self::irregular::irregular_forms;
pub(crate) use self::postings::Posting;
pub(crate) use self::reader::{Index, VERSION};
