//! The search index: a cache of the archive that is rebuilt whenever it is in doubt.

mod directory;
mod document;
mod irregular;
mod postings;
mod tokenizer;
pub(crate) mod words;
mod write;

use std::fs;
use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tantivy::SegmentReader;
use tantivy::columnar::Column;

use self::directory::CacheDirectory;
pub(crate) use self::document::{Facts, searchable};
pub(crate) use self::irregular::base_form;
pub(crate) use self::postings::Posting;
use crate::archive::State;
use crate::error::{Error, Result};
use crate::stamp;

/// Raise it with any change to documents or terms.
const VERSION: u32 = 1;

/// Holds the digest of all other files as they were after the last commit.
const SEAL_FILE: &str = "seal";

/// One commit of the index, open for reading.
pub(crate) struct Index {
    folder: Utf8PathBuf,
    /// `None` if the files were not checked.
    digest: Option<i64>,
    commit: Commit,
    segments: Vec<Segment>,
}

/// What a commit records of the archive.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Commit {
    version: u32,
    epoch: i64,
    generation: i64,
    conversations: u32,
}

struct Segment {
    reader: SegmentReader,
    /// Documents are numbered through all segments.
    first_document: u32,
    columns: Vec<Column<u64>>,
}

impl Index {
    /// The index in `folder`, if no file there has changed since it was written.
    pub fn open_intact(folder: &Utf8Path) -> Option<Self> {
        let sealed = fs::read_to_string(folder.join(SEAL_FILE)).ok()?.parse().ok();
        let digest = files_digest(folder).filter(|&digest| Some(digest) == sealed)?;
        Some(Self { digest: Some(digest), ..Self::open(folder).ok()? })
    }

    /// The last commit in `folder`, which another process may be writing to.
    pub fn open(folder: &Utf8Path) -> Result<Self> {
        let index = tantivy::Index::open(CacheDirectory::open(folder)?)?;
        let metas = index.load_metas()?;
        let commit = serde_json::from_str(&metas.payload.unwrap_or_default())
            .map_err(tantivy::TantivyError::from)?;
        let mut segments = Vec::new();
        let mut first_document = 0;
        for meta in metas.segments {
            let reader = SegmentReader::open(&index.segment(meta))?;
            let columns = document::COLUMNS.iter().map(|name| reader.fast_fields().u64(name));
            let columns = columns.collect::<Result<_, _>>()?;
            let documents = reader.max_doc();
            segments.push(Segment { reader, first_document, columns });
            first_document += documents;
        }
        Ok(Self { folder: folder.to_owned(), digest: None, commit, segments })
    }

    /// Removes whatever stands in the index's place.
    pub fn remove(folder: &Utf8Path) -> Result<()> {
        let removed =
            if folder.is_file() { fs::remove_file(folder) } else { fs::remove_dir_all(folder) };
        match removed {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other.map_err(Error::at(folder)),
        }
    }

    /// Whether the folder still holds just this commit.
    pub fn is_on_disk(&self) -> bool {
        self.digest.is_some() && self.digest == files_digest(&self.folder)
    }

    /// Whether it was made from this archive, as it is or as it was earlier.
    pub fn follows(&self, archive: State) -> bool {
        let Commit { version, epoch, generation, .. } = self.commit;
        version == VERSION && epoch == archive.epoch && generation <= archive.generation
    }

    /// Whether it holds all that the archive does.
    pub fn is_current(&self, archive: State) -> bool {
        self.follows(archive) && self.commit.generation == archive.generation
    }

    pub fn conversations(&self) -> u32 {
        self.commit.conversations
    }

    pub fn documents(&self) -> u32 {
        self.segments.iter().map(|segment| segment.reader.num_docs()).sum()
    }

    fn columns<const N: usize>(&self, document: u32, columns: [usize; N]) -> [u64; N] {
        let after = self.segments.partition_point(|segment| segment.first_document <= document);
        let segment = &self.segments[after - 1];
        columns
            .map(|column| segment.columns[column].values.get_val(document - segment.first_document))
    }
}

fn files_digest(folder: &Utf8Path) -> Option<i64> {
    let mut sum = 0_i64;
    for entry in folder.read_dir_utf8().ok()? {
        let entry = entry.ok()?;
        if entry.file_name() != SEAL_FILE {
            sum = sum.wrapping_add(stamp::digest(
                stamp::of_file(&entry.metadata().ok()?),
                entry.file_name(),
            ));
        }
    }
    Some(sum)
}
