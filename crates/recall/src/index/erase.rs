//! Takes conversations out of the index so that no file holds their words.
//!
//! Deleting a document only marks it, so each segment that has held one of theirs is written anew.

use camino::Utf8Path;
use eddy_archive::Key;
use eddy_files::private;
use tantivy::indexer::{IndexWriterOptions, NoMergePolicy};
use tantivy::{IndexWriter, SegmentReader, Term};

use super::document::CONVERSATION;
use crate::error::{Error, Result};

/// The files that describe the segments.
const META_FILES: [&str; 2] = ["meta.json", ".managed.json"];

/// The commit keeps its position in the feed, so an interrupted erasure is done again.
pub(super) fn erase(index: &tantivy::Index, conversations: &[Key]) -> Result<()> {
    let term = |key: &Key| Term::from_field_u64(CONVERSATION, key.0.cast_unsigned());
    let terms: Vec<_> = conversations.iter().map(term).collect();
    let options = IndexWriterOptions::builder().num_worker_threads(1).num_merge_threads(1);
    let mut writer: IndexWriter = index.writer_with_options(options.build())?;
    writer.set_merge_policy(Box::new(NoMergePolicy));
    for term in &terms {
        writer.delete_term(term.clone());
    }
    let payload = index.load_metas()?.payload.unwrap_or_default();
    let mut prepared = writer.prepare_commit()?;
    prepared.set_payload(&payload);
    prepared.commit()?;

    for segment in index.searchable_segments()? {
        if has_any(&SegmentReader::open(&segment)?, &terms)? {
            writer.merge(&[segment.id()]).wait()?;
        }
    }
    Ok(writer.wait_merging_threads()?)
}

/// Deleted documents count too.
fn has_any(segment: &SegmentReader, terms: &[Term]) -> tantivy::Result<bool> {
    let conversations = segment.inverted_index(CONVERSATION)?;
    for term in terms {
        if conversations.doc_freq(term)? > 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Removes every file that the last commit does not need. tantivy's own collection passes over
/// failures, and does not know the temporary files that a kill leaves.
pub(super) fn remove_unused_files(index: &tantivy::Index, folder: &Utf8Path) -> Result<()> {
    let used = index.load_metas()?.list_segment_files();
    for entry in folder.read_dir_utf8().map_err(Error::at(folder))? {
        let entry = entry.map_err(Error::at(folder))?;
        let name = entry.file_name();
        if !META_FILES.contains(&name) && !used.contains(Utf8Path::new(name).as_std_path()) {
            private::remove(entry.path()).map_err(Error::at(entry.path()))?;
        }
    }
    Ok(())
}
