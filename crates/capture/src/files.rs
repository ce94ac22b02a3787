//! File operations whose errors name the path.

use std::cmp::Reverse;
use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use eddy_files::{private, retry};

use crate::error::{At, Result};

/// Opens `path`, first making its folder if that is missing.
pub(crate) fn open(path: &Path, options: &OpenOptions) -> Result<File> {
    if let Some(file) = options.open(path).if_found_at(path)? {
        return Ok(file);
    }
    make_folder_of(path)?;
    options.open(path).at(path)
}

pub(crate) fn make_folder_of(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    private::create_dir(folder).at(folder)
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    open(path, private::options().truncate(true))?.write_all(bytes).at(path)
}

pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    fs::read(path).if_found_at(path)
}

/// Removes a file and tells whether it was there.
pub(crate) fn remove(path: &Path) -> Result<bool> {
    Ok(retry::remove_file(path).if_found_at(path)?.is_some())
}

/// The files with this extension in a folder, which may be missing.
pub(crate) fn list(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).if_found_at(folder)?.into_iter().flatten() {
        let entry = entry.at(folder)?;
        let path = entry.path();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if !is_folder && path.extension().is_some_and(|found| found == extension) {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// Removes all but the `count` most recently written `.json` files.
pub(crate) fn keep_newest(folder: &Path, count: usize) -> Result<()> {
    let mut paths = list(folder, "json")?;
    if paths.len() > count {
        paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|m| m.modified()).ok()));
        for path in &paths[count..] {
            remove(path)?;
        }
    }
    Ok(())
}
