//! The pages of the lines that are not in memory.

use std::collections::VecDeque;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::SpooledTempFile;

use crate::error::{Error, Result};
use crate::pages::{self, PAGE_BYTES, Packer};

/// This many compressed bytes stay in memory before a file is made.
const SPOOL_BYTES: usize = 2 << 20;

/// A merge reads a few runs of steps side by side, each in order.
const CACHED_PAGES: usize = 6;

/// Reads one of an archive's pages, compressed.
pub(super) type Fetch<'a> = Box<dyn Fn() -> Result<Vec<u8>> + 'a>;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub page: u32,
    pub line: u32,
}

enum Page<'a> {
    Archived(Fetch<'a>),
    Spilled(Range<u64>),
    Open,
}

pub(super) struct Spill<'a> {
    pages: Vec<Page<'a>>,
    /// The place of the last line that was added to `open`.
    last: Option<Place>,
    open: String,
    /// The pages that were unpacked, the latest first.
    cache: VecDeque<(u32, String)>,
    /// It has no name, so that not even a kill leaves it behind.
    file: SpooledTempFile,
    folder: Utf8PathBuf,
    packer: Packer,
}

impl<'a> Spill<'a> {
    /// Without a `folder` for its file, all stays in memory.
    pub fn new(folder: Option<&Utf8Path>) -> Self {
        Self {
            pages: Vec::new(),
            last: None,
            open: String::new(),
            cache: VecDeque::new(),
            file: match folder {
                Some(folder) => SpooledTempFile::new_in(SPOOL_BYTES, folder),
                None => SpooledTempFile::new(usize::MAX),
            },
            folder: folder.map(Utf8Path::to_owned).unwrap_or_default(),
            packer: Packer::new(),
        }
    }

    /// Gives a page of an archive its number here.
    pub fn refer_to(&mut self, fetch: Fetch<'a>) -> u32 {
        self.pages.push(Page::Archived(fetch));
        self.pages.len() as u32 - 1
    }

    pub fn add(&mut self, json: &str) -> Result<Place> {
        let place = match self.last {
            Some(Place { page, line }) => Place { page, line: line + 1 },
            None => {
                self.pages.push(Page::Open);
                Place { page: self.pages.len() as u32 - 1, line: 0 }
            }
        };
        self.last = Some(place);
        self.open.extend([json, "\n"]);
        if self.open.len() >= PAGE_BYTES {
            let data = self.packer.pack(&self.open);
            self.pages[place.page as usize] = Page::Spilled(self.write(&data)?);
            (self.last, self.open) = (None, String::new());
        }
        Ok(place)
    }

    pub fn line(&mut self, Place { page, line }: Place) -> Result<&str> {
        let json = match self.cache.iter().position(|(cached, _)| *cached == page) {
            _ if matches!(self.pages[page as usize], Page::Open) => &self.open,
            Some(at) => {
                self.cache.make_contiguous()[..=at].rotate_right(1);
                &self.cache[0].1
            }
            None => {
                let json = pages::unpack(&self.packed(page as usize)?)?;
                self.cache.truncate(CACHED_PAGES - 1);
                self.cache.push_front((page, json));
                &self.cache[0].1
            }
        };
        json.lines().nth(line as usize).ok_or_else(|| Error::damaged("a page has lost a line"))
    }

    /// Copies the archived pages, so that the archive may drop them.
    pub fn detach(&mut self) -> Result<()> {
        for page in 0..self.pages.len() {
            if matches!(self.pages[page], Page::Archived(_)) {
                let data = self.packed(page)?;
                self.pages[page] = Page::Spilled(self.write(&data)?);
            }
        }
        Ok(())
    }

    pub fn write(&mut self, data: &[u8]) -> Result<Range<u64>> {
        let mut append = || {
            let start = self.file.seek(SeekFrom::End(0))?;
            self.file.write_all(data)?;
            io::Result::Ok(start..start + data.len() as u64)
        };
        append().map_err(Error::at(&self.folder))
    }

    pub fn read(&mut self, range: Range<u64>) -> Result<Vec<u8>> {
        let mut data = vec![0; (range.end - range.start) as usize];
        let start = self.file.seek(SeekFrom::Start(range.start));
        start.and_then(|_| self.file.read_exact(&mut data)).map_err(Error::at(&self.folder))?;
        Ok(data)
    }

    fn packed(&mut self, page: usize) -> Result<Vec<u8>> {
        match &self.pages[page] {
            Page::Archived(fetch) => fetch(),
            Page::Spilled(range) => self.read(range.clone()),
            Page::Open => Ok(self.packer.pack(&self.open)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_passes_the_spool_goes_to_a_file_without_a_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(folder.path()).unwrap();
        let mut spill = Spill::new(Some(path));
        let long = "a".repeat(PAGE_BYTES);
        let first = spill.add(&long).unwrap();
        let range = spill.write(&vec![7; SPOOL_BYTES]).unwrap();
        let last = spill.add("b").unwrap();
        assert!(spill.file.is_rolled());
        assert_eq!(spill.line(first).unwrap(), long);
        assert_eq!(spill.line(last).unwrap(), "b");
        assert!(spill.read(range).unwrap() == vec![7; SPOOL_BYTES]);
        #[cfg(unix)]
        assert_eq!(path.read_dir().unwrap().count(), 0);

        let refused = Spill::new(Some(&path.join("gone"))).write(&vec![7; SPOOL_BYTES + 1]);
        assert!(matches!(refused, Err(Error::Io { .. })));
    }
}
