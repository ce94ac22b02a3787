//! Writes conversations into a folder, one file each.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use trajectory_format::Conversation;

use crate::folder::{Folder, WriteError};
use crate::html::List;
use crate::json::write_json;
use crate::markdown::write_markdown;
use crate::outline::Options;
use crate::steps::LaterSteps;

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

/// What an [`Export`] wrote.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// One for each conversation, in their order.
    pub files: Vec<Utf8PathBuf>,
    /// The page that lists them, in an HTML export.
    pub index: Option<Utf8PathBuf>,
}

/// An export under way. It takes one step at a time, so that few are in memory.
///
/// A file is replaced only if it is an earlier export of the same conversation.
pub struct Export<'a> {
    folder: Folder<'a>,
    format: Format,
    options: &'a Options,
    list: Option<List<'a>>,
    files: Vec<Utf8PathBuf>,
}

impl<'a> Export<'a> {
    /// Makes the folder, if it does not exist.
    pub fn start(
        path: &'a Utf8Path,
        format: Format,
        options: &'a Options,
    ) -> Result<Self, WriteError> {
        let extension = match format {
            Format::Markdown => "md",
            Format::Json => "json",
            Format::Html => "html",
        };
        let folder = Folder::create(path, extension)?;
        let list = (format == Format::Html).then(|| List::new(folder.index_name(), options));
        Ok(Self { folder, format, options, list, files: Vec::new() })
    }

    /// Writes a conversation's file.
    pub fn add(
        &mut self,
        beginning: &Conversation,
        later: LaterSteps<'_>,
    ) -> Result<(), WriteError> {
        let name = self.folder.name_for(beginning, &self.options.zone);
        let file = self.folder.write(&name, |out| match (&mut self.list, self.format) {
            (Some(list), _) => list.add(out, beginning, later, &name),
            (None, Format::Json) => write_json(out, beginning, later),
            (None, _) => write_markdown(out, beginning, later, self.options),
        });
        self.files.push(file?);
        Ok(())
    }

    /// Writes the list of an HTML export.
    pub fn finish(self) -> Result<Exported, WriteError> {
        let index = self.list.map(|list| self.folder.write(list.name(), |out| list.write(out)));
        Ok(Exported { files: self.files, index: index.transpose()? })
    }
}
