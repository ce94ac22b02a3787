//! Brings the index up to the archive's feed.

use std::sync::Arc;

use camino::Utf8Path;
use eddy_archive::{Archive, Progress, Stage, threads};
use eddy_files::private;
use tantivy::directory::RamDirectory;
use tantivy::index::IndexSettings;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::{Directory, IndexWriter, TantivyError};

use super::backlog::{Backlog, Queued};
use super::directory::CacheDirectory;
use super::document;
use super::erase::{erase, remove_unused_files};
use super::inverter::Inverter;
use super::reader::{Commit, Index, VERSION};
use crate::error::{Error, Result};

/// A thread closes its segment when that takes this much memory.
const SEGMENT_BYTES: usize = 48 << 20;

/// The least that tantivy takes. It sizes its tables by this, so it is quicker to set up.
const SMALL_SEGMENT_BYTES: usize = 15_000_000;

/// Fewer conversations are not worth a thread, and a segment, of their own.
const CONVERSATIONS_PER_THREAD: usize = 16;

/// Nor are fewer steps.
const STEPS_PER_THREAD: usize = 5_000;

impl Index {
    /// Indexes what changed since `old`, or all if there is none. The caller holds the lock.
    pub fn update(
        old: Option<Self>,
        archive: &Archive,
        progress: &dyn Fn(Progress),
    ) -> Result<Self> {
        let (position, folder) = (archive.position()?, archive.index_dir());
        let since = match old.filter(|old| old.follows(position)) {
            Some(current) if current.is_current(position) => return Ok(current),
            stale => stale.filter(|stale| stale.documents() > 0).map(|stale| stale.generation()),
        };
        let add_to_old = |since| {
            let index = tantivy::Index::open(CacheDirectory::open(&folder)?)?;
            remove_unused_files(&index, &folder)?;
            let removed = archive.removals_since(since)?;
            if !removed.is_empty() {
                erase(&index, &removed)?;
                remove_unused_files(&index, &folder)?;
            }
            write(&index, since, archive, progress)
        };
        match since.map(add_to_old) {
            None | Some(Err(Error::Index(_))) => write(&create_in(&folder)?, 0, archive, progress)?,
            Some(updated) => updated?,
        }
        Self::open(&folder)?.record_files(&folder)
    }

    /// Indexes all without writing a file, for a data folder that cannot be written.
    pub fn in_memory(archive: &Archive, progress: &dyn Fn(Progress)) -> Result<Self> {
        let index = create(RamDirectory::create())?;
        write(&index, 0, archive, progress)?;
        Self::of(&index)
    }
}

fn write(
    index: &tantivy::Index,
    since: i64,
    archive: &Archive,
    progress: &dyn Fn(Progress),
) -> Result<()> {
    let commit =
        Commit { version: VERSION, position: archive.position()?, conversations: archive.count()? };
    let changes = archive.changes_since(since)?;
    let steps =
        changes.iter().map(|change| change.steps.saturating_sub(change.first_step) as usize);
    let shares = changes
        .len()
        .div_ceil(CONVERSATIONS_PER_THREAD)
        .max(steps.sum::<usize>() / STEPS_PER_THREAD + 1);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if shares > 1 {
        trim_heap();
    }
    let options = IndexWriterOptions::builder()
        .num_worker_threads(threads(shares))
        .memory_budget_per_thread(if shares > 1 { SEGMENT_BYTES } else { SMALL_SEGMENT_BYTES })
        .num_merge_threads(1);
    let mut index = index.clone();
    index.register_plugin(Arc::new(Inverter));
    let mut writer: IndexWriter<Queued> = index.writer_with_options(options.build())?;
    writer.set_merge_policy(Box::new(merge_policy()));

    let mut queue = Backlog::new();
    for (done, change) in changes.iter().enumerate() {
        let key = change.conversation;
        let first_step = if since > 0 { change.first_step } else { 0 };
        if since > 0 {
            let (title, steps) = document::outdated(key, first_step);
            writer.delete_term(title);
            writer.delete_query(Box::new(steps))?;
        }
        let mut added = Ok(());
        document::each_block(archive, key, first_step, |block| {
            if added.is_ok() {
                added = writer.run(queue.add(block)).map(drop);
                queue.wait();
            }
        })?;
        added?;
        progress(Progress { stage: Stage::Indexing, done: done + 1, total: changes.len() });
    }
    let mut prepared = writer.prepare_commit()?;
    prepared.set_payload(&serde_json::to_string(&commit).map_err(TantivyError::from)?);
    prepared.commit()?;
    Ok(writer.wait_merging_threads()?)
}

/// glibc keeps what the archive's write has freed for the thread that freed it, so the memory of
/// the indexing threads would come on top of that.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "declares a function of the C library")]
fn trim_heap() {
    // SAFETY: this is glibc's signature, and any value is valid.
    unsafe extern "C" {
        safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
    }
    malloc_trim(0);
}

fn create_in(folder: &Utf8Path) -> Result<tantivy::Index> {
    private::remove(folder)
        .and_then(|()| private::create_dir(folder))
        .map_err(Error::at(folder))?;
    create(CacheDirectory::open(folder)?)
}

fn create(directory: impl Directory) -> Result<tantivy::Index> {
    let settings =
        IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
    Ok(tantivy::Index::create(directory, document::schema(), settings)?)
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
