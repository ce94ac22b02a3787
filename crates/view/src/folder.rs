//! Names and writes files without touching any that eddy did not export.

use std::fs::File;
use std::io::{self, Read, Write};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::private;
use jiff::tz::TimeZone;
use trajectory_format::Conversation;

use crate::signature::{INDEX_SIGNATURE, signature};
use crate::words;

const TITLE_BYTES: usize = 60;
const ID_BYTES: usize = 64;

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
    path: &'a Utf8Path,
    extension: &'static str,
}

impl<'a> Folder<'a> {
    pub fn create(path: &'a Utf8Path, extension: &'static str) -> Result<Self, WriteError> {
        private::create_dir(path).map_err(at(path))?;
        Ok(Self { path, extension })
    }

    /// Date, title and id. It starts with a date or `undated`, so it never is a name that Windows
    /// reserves, such as `con`.
    pub fn name_for(&self, conversation: &Conversation, zone: &TimeZone) -> String {
        let date = conversation.started.map(|time| words::date(time, zone));
        let id = conversation.id.as_str();
        let is_uuid = id.len() == 36 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        let parts = [
            date.unwrap_or_else(|| "undated".to_owned()),
            slug(&conversation.heading(), TITLE_BYTES),
            slug(if is_uuid { &id[..8] } else { id }, ID_BYTES),
        ];
        self.free_name(&slug(&parts.join(" "), usize::MAX), &signature(conversation))
    }

    pub fn index_name(&self) -> String {
        self.free_name("index", INDEX_SIGNATURE)
    }

    pub fn write(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Utf8PathBuf, WriteError> {
        let path = self.path.join(name);
        private::replace_with(&path, write).map_err(at(&path))?;
        Ok(path)
    }

    /// The first of `stem`, `stem-2` and so on that is free, or is a file with this signature.
    fn free_name(&self, stem: &str, signature: &str) -> String {
        let mut name = format!("{stem}.{}", self.extension);
        for number in 2.. {
            let path = self.path.join(&name);
            let Ok(metadata) = path.symlink_metadata() else { break };
            if metadata.is_file() && head(&path).is_ok_and(|head| head.contains(signature)) {
                break;
            }
            name = format!("{stem}-{number}.{}", self.extension);
        }
        name
    }
}

fn head(path: &Utf8Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(HEAD_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Lower-case letters and digits of any script, joined by hyphens, so that it is safe in a link too.
fn slug(text: &str, max_bytes: usize) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-");
    slug[..slug.floor_char_boundary(max_bytes)].trim_end_matches('-').to_owned()
}

fn at(path: &Utf8Path) -> impl FnOnce(io::Error) -> WriteError + '_ {
    move |source| WriteError { path: path.to_owned(), source }
}
