//! Names and writes files without touching any that eddy did not export, or that was edited.

use std::fs::File;
use std::io::{self, Read, Write};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::{private, retry};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use trajectory_format::Conversation;

use crate::checksum::{is_unedited, write_checked};
use crate::format::Format;
use crate::signature::{INDEX_SIGNATURE, find_signature, signature};
use crate::words;

const TITLE_BYTES: usize = 60;
const ID_BYTES: usize = 64;
const UNDATED: &str = "undated";

/// A file's signature lies this near its start.
const HEAD_BYTES: u64 = 256;

/// A file or folder of an export could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {path}")]
pub struct WriteError {
    path: Utf8PathBuf,
    source: io::Error,
}

pub(crate) struct Folder<'a> {
    pub path: &'a Utf8Path,
    format: Format,
    /// The edited exports that have been given a new one beside them.
    pub kept: Vec<Utf8PathBuf>,
}

impl<'a> Folder<'a> {
    pub fn create(path: &'a Utf8Path, format: Format) -> Result<Self, WriteError> {
        private::create_dir(path).map_err(at(path))?;
        Ok(Self { path, format, kept: Vec::new() })
    }

    /// Date, title and id. It starts with a date or `undated`, so it never is a name that Windows
    /// reserves, such as `con`.
    pub fn name_for(&mut self, conversation: &Conversation, zone: &TimeZone) -> String {
        let date = conversation.started.map(|time| words::date(time, zone));
        let parts = [
            date.unwrap_or_else(|| UNDATED.to_owned()),
            slug(&conversation.heading(), TITLE_BYTES),
            id_slug(&conversation.id),
        ];
        let (signature, mut edited) = (signature(conversation), None);
        for name in self.names(slug(&parts.join(" "), usize::MAX)) {
            let path = self.path.join(&name);
            if is_free(&path) {
                self.kept.extend(edited);
                return name;
            }
            if signature_of(&path).as_ref() == Some(&signature) {
                if is_unedited(&path, self.format) {
                    return name;
                }
                edited = Some(path);
            }
        }
        unreachable!("there are always more names")
    }

    /// The name that the list has, or can take. Pages link to it, so it stays the same after an edit.
    pub fn index_name(&self) -> String {
        self.first_name("index", |path| {
            is_free(path) || signature_of(path).as_deref() == Some(INDEX_SIGNATURE)
        })
    }

    /// Moves the file `name`, if it was edited, to a free name with this `stem`.
    pub fn set_aside_if_edited(&mut self, name: &str, stem: &str) -> Result<(), WriteError> {
        let path = self.path.join(name);
        if !is_free(&path) && !is_unedited(&path, self.format) {
            let aside = self.path.join(self.first_name(stem, is_free));
            retry::rename(&path, &aside).map_err(at(&aside))?;
            self.kept.push(aside);
        }
        Ok(())
    }

    pub fn write(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Utf8PathBuf, WriteError> {
        let path = self.path.join(name);
        private::replace_with(&path, |out| write_checked(out, self.format, write))
            .map_err(at(&path))?;
        Ok(path)
    }

    fn first_name(&self, stem: &str, is_usable: impl Fn(&Utf8Path) -> bool) -> String {
        let mut names = self.names(stem.to_owned());
        names.find(|name| is_usable(&self.path.join(name))).expect("there are always more names")
    }

    /// `stem`, `stem-2` and so on, with the extension.
    fn names(&self, stem: String) -> impl Iterator<Item = String> + use<> {
        let extension = self.format.extension();
        (1..).map(move |number| match number {
            1 => format!("{stem}.{extension}"),
            _ => format!("{stem}-{number}.{extension}"),
        })
    }
}

/// What the file says that it is an export of. A link to a file is no export.
pub(crate) fn signature_of(path: &Utf8Path) -> Option<String> {
    if !path.symlink_metadata().ok()?.is_file() {
        return None;
    }
    let mut head = Vec::new();
    File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    find_signature(&String::from_utf8_lossy(&head)).map(str::to_owned)
}

/// The date that a file's name starts with, if [`Folder::name_for`] could have given it for `id`.
pub(crate) fn date_in_name<'p>(path: &'p Utf8Path, id: &str) -> Option<&'p str> {
    let (stem, id) = (path.file_stem()?, id_slug(id));
    let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('-');
    let ends_with_id = [Some(stem), unnumbered].into_iter().flatten().any(|it| it.ends_with(&id));
    if !ends_with_id || slug(stem, usize::MAX) != stem {
        return None;
    }
    let date = stem.get(..10).filter(|date| date.parse::<Date>().is_ok());
    date.or(stem.starts_with(UNDATED).then_some(UNDATED))
}

fn id_slug(id: &str) -> String {
    let is_uuid = id.len() == 36 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    slug(if is_uuid { &id[..8] } else { id }, ID_BYTES)
}

fn is_free(path: &Utf8Path) -> bool {
    path.symlink_metadata().is_err()
}

/// Lower-case letters and digits of any script, joined by hyphens, so that it is safe in a link too.
fn slug(text: &str, max_bytes: usize) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-");
    slug[..slug.floor_char_boundary(max_bytes)].trim_end_matches('-').to_owned()
}

pub(crate) fn at(path: &Utf8Path) -> impl FnOnce(io::Error) -> WriteError + '_ {
    move |source| WriteError { path: path.to_owned(), source }
}
