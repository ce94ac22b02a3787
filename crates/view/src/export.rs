//! Writes conversations into a folder, one file each.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use trajectory_format::Conversation;

use crate::earlier::EarlierFiles;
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
    /// The earlier exports that were not replaced or removed, as they may have been edited.
    pub kept: Vec<Utf8PathBuf>,
    /// The earlier exports that were removed, as their conversations are forgotten or have a new
    /// file under another name.
    pub removed: Vec<Utf8PathBuf>,
}

/// An export under way. It takes one step at a time, so that few are in memory.
///
/// A file is replaced or removed only if it is an unedited export of the same conversation, or of
/// a forgotten one.
pub struct Export<'a> {
    folder: Folder<'a>,
    format: Format,
    options: &'a Options,
    site: Option<Site<'a>>,
    earlier: EarlierFiles,
    files: Vec<Utf8PathBuf>,
    removed: Vec<Utf8PathBuf>,
}

impl<'a> Export<'a> {
    /// Whether the folder at `path` has an export of a conversation with one of these ids.
    pub fn holds_any(path: &Utf8Path, format: Format, ids: &[String]) -> bool {
        EarlierFiles::list(path, format).has_any(ids)
    }

    /// Makes the folder, if it does not exist. It waits for another HTML export into that folder.
    pub fn start(
        path: &'a Utf8Path,
        format: Format,
        options: &'a Options,
    ) -> Result<Self, WriteError> {
        let folder = Folder::create(path, format)?;
        let site = (format == Format::Html).then(|| Site::open(&folder, options)).transpose()?;
        let earlier = EarlierFiles::list(path, format);
        Ok(Self { folder, format, options, site, earlier, files: Vec::new(), removed: Vec::new() })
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
        })?;
        self.removed.extend(self.earlier.remove_superseded(beginning, &file)?);
        self.files.push(file);
        Ok(())
    }

    /// Removes the earlier files with a `forgotten` id, and writes the list of an HTML export.
    pub fn finish(mut self, forgotten: &[String]) -> Result<Exported, WriteError> {
        let [removed, edited] = self.earlier.remove_forgotten(forgotten)?;
        self.removed.extend(removed);
        self.folder.kept.extend(edited);
        let index = self.site.map(|site| site.finish(&mut self.folder, forgotten)).transpose()?;
        Ok(Exported { files: self.files, index, kept: self.folder.kept, removed: self.removed })
    }
}
