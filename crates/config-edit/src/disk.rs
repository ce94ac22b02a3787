//! Reading and replacing files without harm to links and permissions.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};

use crate::error::{Error, FileError};

const MAX_BYTES: u64 = 64 << 20;
const MAX_LINKS: usize = 40;

/// The text of a UTF-8 file of at most 64 MiB, or `None` if there is no such path.
///
/// # Errors
///
/// If it is unreadable, no regular file, larger than that, or not UTF-8.
pub fn read_text(path: &Utf8Path) -> Result<Option<String>, FileError> {
    read(path).map_err(|error| error.at(path))
}

/// [`read_text`] for a caller that names the file itself.
pub fn read(path: &Utf8Path) -> Result<Option<String>, Error> {
    let Some(metadata) = metadata(path)? else { return Ok(None) };
    if !metadata.is_file() {
        return Err(Error::NotAFile);
    }
    if metadata.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let bytes = fs::read(path)?;
    let not_utf8 = |valid: &[u8]| Error::NotUtf8 { line: valid.split(|&b| b == b'\n').count() };
    match String::from_utf8(bytes) {
        // ASCII saved as UTF-16 is valid UTF-8 with a NUL beside each letter.
        Ok(text) => match text.find('\0') {
            Some(at) => Err(not_utf8(&text.as_bytes()[..at])),
            None => Ok(Some(text)),
        },
        Err(error) => Err(not_utf8(&error.as_bytes()[..error.utf8_error().valid_up_to()])),
    }
}

fn metadata(path: &Utf8Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Where a write to `path` lands once links are followed, even if nothing is there yet.
pub fn resolve(path: &Utf8Path) -> Utf8PathBuf {
    fn follow(path: &Utf8Path, links: usize) -> Utf8PathBuf {
        if let Ok(real) = path.canonicalize_utf8() {
            return real;
        }
        match (path.parent(), path.file_name(), path.read_link_utf8()) {
            (Some(folder), _, Ok(to)) if links < MAX_LINKS => follow(&folder.join(to), links + 1),
            (Some(folder), Some(name), _) => follow(folder, links).join(name),
            _ => path.to_owned(),
        }
    }
    follow(path, 0)
}

/// Refuses a file that could be replaced only by overriding its owner's arrangements.
pub fn check_replaceable(target: &Utf8Path) -> Result<(), Error> {
    match metadata(target)? {
        Some(found) if found.permissions().readonly() => Err(Error::ReadOnly),
        #[cfg(unix)]
        Some(found) if std::os::unix::fs::MetadataExt::nlink(&found) > 1 => Err(Error::HardLinked),
        _ => Ok(()),
    }
}

/// Replaces or creates a file in one step, through symlinks, keeping its mode and owner and, on
/// Unix, its extended attributes.
///
/// A new file gets mode 0600. The temporary file is named after `owner`, so that the next write
/// clears what a killed one left; one owner must not write one file from two processes at once.
///
/// # Errors
///
/// If the folder is missing or cannot be written, or the owner cannot be kept. The file is then as
/// it was.
pub fn write_atomically(owner: &str, path: &Utf8Path, text: &str) -> io::Result<()> {
    Staged::new(owner, &resolve(path), text)?.commit()
}

/// New contents, safely on disk beside the file that they will replace.
pub struct Staged {
    temporary: Utf8PathBuf,
    target: Utf8PathBuf,
}

impl Staged {
    pub fn new(owner: &str, target: &Utf8Path, text: &str) -> io::Result<Self> {
        Self::clear_leftover(owner, target);
        let staged = Self { temporary: temporary(owner, target), target: target.to_owned() };
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(&staged.temporary)?;
        file.write_all(text.as_bytes())?;
        if let Some(old) = metadata(target)? {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                fchown(&file, Some(old.uid()), Some(old.gid()))?;
                copy_extended_attributes(target, &file);
            }
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        Ok(staged)
    }

    pub fn commit(self) -> io::Result<()> {
        fs::rename(&self.temporary, &self.target)
    }

    pub fn clear_leftover(owner: &str, target: &Utf8Path) {
        // Nearly always there is none; one that cannot be removed fails the next write.
        let _ = fs::remove_file(temporary(owner, target));
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

/// They hold the ACL on Linux. One that only the system may set is left as the system gives it.
#[cfg(unix)]
fn copy_extended_attributes(from: &Utf8Path, to: &File) {
    for name in xattr::list(from).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get(from, &name) {
            let _ = xattr::FileExt::set_xattr(to, &name, &value);
        }
    }
}

fn temporary(owner: &str, target: &Utf8Path) -> Utf8PathBuf {
    target.with_file_name(format!(".{}.{owner}-tmp", target.file_name().unwrap_or_default()))
}
