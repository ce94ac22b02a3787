//! Brings the index up to the archive's generation.

use std::thread;

use camino::Utf8Path;
use tantivy::index::{IndexSettings, SegmentMeta};
use tantivy::indexer::{AddOperation, IndexWriterOptions, LogMergePolicy, SegmentWriter};
use tantivy::{IndexWriter, Term};

use super::directory::CacheDirectory;
use super::document::{self, CONVERSATION, TOKENIZER};
use super::tokenizer::WordTokenizer;
use super::{Commit, Index, SEAL_FILE, VERSION, files_digest};
use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::workers::{self, Queue};
use crate::{Key, Progress, Stage, private};

/// A thread closes its segment when that takes this much memory.
const SEGMENT_BYTES: usize = 40 << 20;

/// tantivy sizes its table of terms by this. The table grows, and a small one is quick to set up.
const FIRST_TABLE_BUDGET: usize = 1 << 20;

/// Fewer conversations are not worth a thread, and a segment, of their own.
const SHARE: usize = 16;

impl Index {
    /// Indexes what changed since `old`, or all if there is none. The caller holds the lock.
    pub fn update(
        old: Option<Self>,
        folder: &Utf8Path,
        archive: &Archive,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Self> {
        let state = archive.state()?;
        let since = match old.filter(|old| old.follows(state)) {
            Some(current) if current.is_current(state) => return Ok(current),
            stale => {
                stale.filter(|stale| stale.documents() > 0).map(|stale| stale.commit.generation)
            }
        };
        let commit = Commit {
            version: VERSION,
            epoch: state.epoch,
            generation: state.generation,
            conversations: archive.count()?,
        };
        let build = |since: Option<i64>| {
            let changed = archive.changed_since(since.unwrap_or(0))?;
            write(folder, since.is_some(), &changed, commit, archive.path(), progress)
        };
        match build(since) {
            Err(Error::Index(_)) if since.is_some() => build(None)?,
            other => other?,
        }
        let digest = files_digest(folder);
        let seal = folder.join(SEAL_FILE);
        private::overwrite(&seal, digest.unwrap_or_default().to_string().as_bytes())
            .map_err(Error::at(&seal))?;
        Ok(Self { digest, ..Self::open(folder)? })
    }
}

fn write(
    folder: &Utf8Path,
    incremental: bool,
    changed: &[Key],
    commit: Commit,
    archive: &Utf8Path,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<()> {
    let index = if incremental {
        tantivy::Index::open(CacheDirectory::open(folder)?)?
    } else {
        create(folder)?
    };
    index.tokenizers().register(TOKENIZER, WordTokenizer::default());
    let options = IndexWriterOptions::builder().num_merge_threads(1).build();
    let mut writer: IndexWriter = index.writer_with_options(options)?;
    writer.set_merge_policy(Box::new(merge_policy()));

    // Each thread loads, tokenizes and writes by itself, so no queue of documents can pile up.
    let queue = &Queue::new(changed);
    let report =
        || progress(Progress { stage: Stage::Indexing, done: queue.taken(), total: changed.len() });
    let segments = thread::scope(|scope| {
        let work = || write_segments(&index, queue, archive, &report);
        let others: Vec<_> = (1..workers::threads(changed.len().div_ceil(SHARE)))
            .map(|_| scope.spawn(work))
            .collect();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [work()].into_iter().chain(joined).collect::<Result<Vec<_>>>()
    })?;

    if incremental {
        for key in changed {
            writer.delete_term(Term::from_field_u64(CONVERSATION, key.0.cast_unsigned()));
        }
        // Committed apart, or the deletions would reach the new segments too. With no payload,
        // no reader takes this commit for an index.
        writer.commit()?;
    }
    for segment in segments.into_iter().flatten() {
        writer.add_segment(segment)?;
    }
    let mut prepared = writer.prepare_commit()?;
    prepared.set_payload(&serde_json::to_string(&commit).map_err(tantivy::TantivyError::from)?);
    prepared.commit()?;
    Ok(writer.wait_merging_threads()?)
}

fn create(folder: &Utf8Path) -> Result<tantivy::Index> {
    Index::remove(folder)?;
    private::create_dir(folder).map_err(Error::at(folder))?;
    let settings =
        IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
    Ok(tantivy::Index::create(CacheDirectory::open(folder)?, document::schema(), settings)?)
}

/// Every search opens every segment, so small ones are merged early; large ones are left alone.
fn merge_policy() -> LogMergePolicy {
    let mut policy = LogMergePolicy::default();
    policy.set_min_num_segments(4);
    policy.set_min_layer_size(1_000);
    policy.set_level_log_size(1.5);
    policy.set_max_docs_before_merge(20_000);
    policy.set_del_docs_ratio_before_merge(0.5);
    policy
}

/// A conversation's documents stay together and in order, which ranking relies on.
fn write_segments(
    index: &tantivy::Index,
    queue: &Queue<'_, Key>,
    archive: &Utf8Path,
    report: &dyn Fn(),
) -> Result<Vec<SegmentMeta>> {
    let archive = Archive::reconnect(archive)?;
    let mut finished = Vec::new();
    while let Some(first) = queue.take() {
        let segment = index.new_segment();
        let mut writer = SegmentWriter::for_segment(FIRST_TABLE_BUDGET, segment.clone())?;
        let mut next = Some(first);
        while let Some(&key) = next {
            for document in document::documents(key, &archive.load(key)?.unwrap_or_default()) {
                writer.add_document(AddOperation { opstamp: 0, document })?;
            }
            report();
            next = (writer.mem_usage() < SEGMENT_BYTES).then(|| queue.take()).flatten();
        }
        let documents = writer.max_doc();
        if documents > 0 {
            writer.finalize()?;
            finished.push(segment.with_max_doc(documents).meta().clone());
        }
    }
    Ok(finished)
}
