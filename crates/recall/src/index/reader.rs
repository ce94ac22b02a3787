//! Opens one commit of the index, and tells whether it can be trusted.

use std::fs;
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_archive::{Archive, Key, Position};
use eddy_files::{private, stamp};
use serde::{Deserialize, Serialize};
use tantivy::columnar::Column;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, SegmentReader, TERMINATED};

use super::directory::CacheDirectory;
use super::document::{self, Facts};
use crate::error::{Error, Result};

/// Raise it with any change to documents or terms.
pub(crate) const VERSION: u32 = 4;

/// Holds the digest of all other files as they were after the last commit.
const CHECKSUM_FILE: &str = "checksum";

/// One commit of the index, open for reading.
pub(crate) struct Index {
    /// Its folder, and the digest of the files there. `None` if they were not checked.
    files: Option<(Utf8PathBuf, i64)>,
    /// False for an index in memory.
    is_mapped: bool,
    commit: Commit,
    pub(super) segments: Vec<Segment>,
    /// The length of all documents of each conversation, sorted. It is added up when first needed.
    lengths: OnceLock<Vec<(Key, u64)>>,
}

/// What a commit records of the archive.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Commit {
    pub version: u32,
    pub position: Position,
    pub conversations: u32,
}

pub(super) struct Segment {
    pub reader: SegmentReader,
    /// Documents are numbered through all segments.
    pub first_document: u32,
    columns: Vec<Column<u64>>,
}

impl Index {
    /// The index in `folder`, if its last commit is undamaged. The caller holds the lock.
    pub fn open_intact(folder: &Utf8Path) -> Option<Self> {
        let digest = files_digest(folder)?;
        let recorded = fs::read_to_string(folder.join(CHECKSUM_FILE));
        if recorded.is_ok_and(|recorded| recorded == digest.to_string()) {
            return Some(Self {
                files: Some((folder.to_owned(), digest)),
                ..Self::open(folder).ok()?
            });
        }
        // An update was interrupted, or the folder was copied. Every file ends with its own checksum.
        let index = tantivy::Index::open(CacheDirectory::open(folder).ok()?).ok()?;
        if !index.validate_checksum().ok()?.is_empty() {
            return None;
        }
        Self::open(folder).ok()?.record_files(folder).ok()
    }

    /// The last commit in `folder`, which another process may be writing to.
    pub fn open(folder: &Utf8Path) -> Result<Self> {
        let index = tantivy::Index::open(CacheDirectory::open(folder)?)?;
        Ok(Self { is_mapped: true, ..Self::of(&index)? })
    }

    pub(super) fn of(index: &tantivy::Index) -> Result<Self> {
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
        Ok(Self { files: None, is_mapped: false, commit, segments, lengths: OnceLock::new() })
    }

    /// Records the state of the files, which are known to be sound, so that they need no reading.
    pub(super) fn record_files(self, folder: &Utf8Path) -> Result<Self> {
        let (digest, checksum) = (files_digest(folder), folder.join(CHECKSUM_FILE));
        private::overwrite(&checksum, digest.unwrap_or_default().to_string().as_bytes())
            .map_err(Error::at(&checksum))?;
        Ok(Self { files: digest.map(|digest| (folder.to_owned(), digest)), ..self })
    }

    pub fn is_mapped(&self) -> bool {
        self.is_mapped
    }

    /// Whether its folder still holds just this commit.
    pub fn is_on_disk(&self) -> bool {
        self.files.as_ref().is_some_and(|(folder, digest)| files_digest(folder) == Some(*digest))
    }

    /// Whether it was made from this archive, as it is or as it was earlier.
    pub fn follows(&self, archive: Position) -> bool {
        let Commit { version, position, .. } = self.commit;
        version == VERSION
            && position.epoch == archive.epoch
            && position.generation <= archive.generation
    }

    /// Whether it holds all that the archive does.
    pub fn is_current(&self, archive: Position) -> bool {
        self.follows(archive) && self.generation() == archive.generation
    }

    /// Whether the archive is known to have removed none of the text that it holds.
    pub fn holds_nothing_removed(&self, archive: &Archive) -> bool {
        archive.position().is_ok_and(|position| self.follows(position))
            && archive.removals_since(self.generation()).is_ok_and(|removed| removed.is_empty())
    }

    pub(super) fn generation(&self) -> i64 {
        self.commit.position.generation
    }

    pub fn conversations(&self) -> u32 {
        self.commit.conversations
    }

    pub fn documents(&self) -> u32 {
        self.segments.iter().map(|segment| segment.reader.num_docs()).sum()
    }

    pub fn facts(&self, document: u32) -> Facts {
        Facts::unpack(self.columns(document, [0, 1]))
    }

    /// In UTC.
    pub fn date(&self, document: u32) -> jiff::civil::Date {
        document::date(self.columns(document, [2])[0])
    }

    /// The length of all documents of a conversation.
    pub fn total_bytes(&self, key: Key) -> Result<f32> {
        let lengths = match self.lengths.get() {
            Some(known) => known,
            None => {
                let lengths = self.add_up_blocks()?;
                self.lengths.get_or_init(|| lengths)
            }
        };
        let place = lengths.binary_search_by_key(&key, |(key, _)| *key);
        Ok(place.map_or(0.0, |place| lengths[place].1 as f32))
    }

    fn add_up_blocks(&self) -> tantivy::Result<Vec<(Key, u64)>> {
        let (term, mut blocks) = (document::first_in_batch(), Vec::new());
        for Segment { reader, columns, .. } in &self.segments {
            let inverted = reader.inverted_index(term.field())?;
            let Some(mut firsts) = inverted.read_postings(&term, IndexRecordOption::Basic)? else {
                continue;
            };
            while firsts.doc() != TERMINATED {
                if !reader.is_deleted(firsts.doc()) {
                    let [key, bytes] =
                        [0, 3].map(|column| columns[column].first(firsts.doc()).unwrap_or(0));
                    blocks.push((Key(key.cast_signed()), bytes));
                }
                firsts.advance();
            }
        }
        blocks.sort();
        let each = blocks.chunk_by(|a, b| a.0 == b.0);
        Ok(each.map(|blocks| (blocks[0].0, blocks.iter().map(|(_, bytes)| bytes).sum())).collect())
    }

    fn columns<const N: usize>(&self, document: u32, columns: [usize; N]) -> [u64; N] {
        let after = self.segments.partition_point(|segment| segment.first_document <= document);
        let segment = &self.segments[after - 1];
        columns
            .map(|column| segment.columns[column].values.get_val(document - segment.first_document))
    }
}

/// It goes by sizes and times of writing, so that a change of permissions costs no rebuild.
fn files_digest(folder: &Utf8Path) -> Option<i64> {
    let mut sum = 0_i64;
    for entry in folder.read_dir_utf8().ok()? {
        let entry = entry.ok()?;
        if entry.file_name() != CHECKSUM_FILE {
            let metadata = entry.metadata().ok()?;
            let written = stamp::of_numbers([
                metadata.len().cast_signed(),
                stamp::nanos(metadata.modified().ok()),
            ]);
            sum = sum.wrapping_add(stamp::digest(written, entry.file_name()));
        }
    }
    Some(sum)
}
