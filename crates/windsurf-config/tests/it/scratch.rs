//! A scratch home.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

pub struct Scratch {
    _folder: tempfile::TempDir,
    pub root: Utf8PathBuf,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { root: Utf8Path::from_path(folder.path()).unwrap().to_owned(), _folder: folder }
    }

    pub fn with(name: &str, text: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new();
        scratch.write(name, text);
        scratch
    }

    pub fn path(&self, name: &str) -> Utf8PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}
