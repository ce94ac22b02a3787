//! Writes conversations into a folder, one file each.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use trajectory_format::Conversation;

use crate::folder::{Folder, WriteError};
use crate::format::Format;
use crate::html::Site;
use crate::json::write_unclosed_json;
use crate::markdown::write_markdown;
use crate::outline::Options;
use crate::steps::LaterSteps;

/// What an [`Export`] wrote.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// One for each conversation, in their order.
    pub files: Vec<Utf8PathBuf>,
    /// The page that lists them and the folder's earlier pages, in an HTML export.
    pub index: Option<Utf8PathBuf>,
    /// The earlier exports that were kept beside new ones, as they may have been edited.
    pub kept: Vec<Utf8PathBuf>,
}

/// An export under way. It takes one step at a time, so that few are in memory.
///
/// A file is replaced only if it is an unedited export of the same conversation.
pub struct Export<'a> {
    folder: Folder<'a>,
    format: Format,
    options: &'a Options,
    site: Option<Site<'a>>,
    files: Vec<Utf8PathBuf>,
}

impl<'a> Export<'a> {
    /// Makes the folder, if it does not exist. It waits for another HTML export into that folder.
    pub fn start(
        path: &'a Utf8Path,
        format: Format,
        options: &'a Options,
    ) -> Result<Self, WriteError> {
        let folder = Folder::create(path, format)?;
        let site = (format == Format::Html).then(|| Site::open(&folder, options)).transpose()?;
        Ok(Self { folder, format, options, site, files: Vec::new() })
    }

    /// Writes a conversation's file. A list has it under `project`, the top of its repository.
    pub fn add(
        &mut self,
        beginning: &Conversation,
        later: LaterSteps<'_>,
        project: Option<&str>,
    ) -> Result<(), WriteError> {
        let name = self.folder.name_for(beginning, &self.options.zone);
        let file = self.folder.write(&name, |out| match (&mut self.site, self.format) {
            (Some(site), _) => site.add(out, beginning, later, &name, project),
            (None, Format::Json) => write_unclosed_json(out, beginning, later),
            (None, _) => write_markdown(out, beginning, later, self.options),
        });
        self.files.push(file?);
        Ok(())
    }

    /// Writes the list of an HTML export. It leaves out earlier pages with a `forgotten` id.
    pub fn finish(mut self, forgotten: &[String]) -> Result<Exported, WriteError> {
        let index = self.site.map(|site| site.finish(&mut self.folder, forgotten)).transpose()?;
        Ok(Exported { files: self.files, index, kept: self.folder.kept })
    }
}
