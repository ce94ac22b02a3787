//! Files and folders that only their owner can read. Windows inherits that from the profile.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use crate::retry;

/// Creates a folder and its missing parents with mode 0700.
pub fn create_dir(path: impl AsRef<Path>) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

/// Opens a file for writing without truncating it; a new one gets mode 0600.
pub fn open(path: impl AsRef<Path>) -> io::Result<File> {
    options().open(path)
}

/// Options that open a file for reading and writing, and give a new one mode 0600.
pub fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options.read(true).write(true).create(true);
    options
}

/// Replaces a file in one step, with mode 0600. It is not flushed to the disk.
pub fn replace(path: impl AsRef<Path>, content: &[u8]) -> io::Result<()> {
    replace_with(path, |file| file.write_all(content))
}

/// Like [`replace`], with what `write` writes. If that fails, the file stays as it was.
pub fn replace_with(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = path.as_ref();
    let mut file = io::BufWriter::new(tempfile::NamedTempFile::new_in(
        path.parent().unwrap_or(Path::new(".")),
    )?);
    write(&mut file)?;
    // Unlike `persist`, the standard library's renaming can replace an open file on Windows.
    let written = file.into_inner()?.into_temp_path().keep()?;
    retry::rename(&written, path).inspect_err(|_| drop(remove(&written)))
}

/// Writes over a file in place. Unlike [`replace`], that makes no file system start a flush.
pub fn overwrite(path: impl AsRef<Path>, content: &[u8]) -> io::Result<()> {
    let mut file = open(path)?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)
}

/// Creates a folder, or closes an empty one to all but its owner. One that holds anything may be
/// shared, like `/tmp`, and keeps its mode.
pub fn claim_dir(path: impl AsRef<Path>) -> io::Result<()> {
    create_dir(&path)?;
    #[cfg(unix)]
    if std::fs::read_dir(&path)?.next().is_none() {
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    }
    Ok(())
}

/// Removes a file, or a folder with all that it holds. It need not exist.
pub fn remove(path: impl AsRef<Path>) -> io::Result<()> {
    let path = path.as_ref();
    let removed = retry::while_in_use(|| {
        if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }
    });
    removed
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
