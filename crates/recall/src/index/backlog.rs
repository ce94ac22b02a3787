//! Bounds the text in tantivy's queue, which itself counts only batches, and holds 10,000.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use tantivy::TantivyDocument;
use tantivy::indexer::UserOperation;
use tantivy::schema::Document;

use super::document::{StepDocument, bytes_of};

/// How much text may wait for tantivy's threads.
const QUEUED_BYTES: usize = 8 << 20;

/// A thread that has failed leaves its queue standing. The next batch then reports that.
const STALL_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct Backlog {
    bytes: usize,
    report: Sender<usize>,
    indexed: Receiver<usize>,
}

/// A document in the queue. tantivy sees only its numbers.
pub(super) struct Queued {
    pub document: StepDocument,
    _batch: Arc<Batch>,
}

/// Reports the size of some documents when tantivy is done with them all.
struct Batch {
    bytes: usize,
    report: Sender<usize>,
}

impl Backlog {
    pub fn new() -> Self {
        let (report, indexed) = mpsc::channel();
        Self { bytes: 0, report, indexed }
    }

    pub fn add(&mut self, documents: Vec<StepDocument>) -> Vec<UserOperation<Queued>> {
        let bytes = bytes_of(&documents);
        self.bytes += bytes;
        let batch = Arc::new(Batch { bytes, report: self.report.clone() });
        let add = |document| UserOperation::Add(Queued { document, _batch: Arc::clone(&batch) });
        documents.into_iter().map(add).collect()
    }

    pub fn wait(&mut self) {
        self.bytes -= self.indexed.try_iter().sum::<usize>();
        while self.bytes > QUEUED_BYTES
            && let Ok(bytes) = self.indexed.recv_timeout(STALL_TIMEOUT)
        {
            self.bytes -= bytes;
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // Nobody listens once the last batch is queued.
        let _ = self.report.send(self.bytes);
    }
}

impl Document for Queued {
    type Value<'a> = <TantivyDocument as Document>::Value<'a>;
    type FieldsValuesIter<'a> = <TantivyDocument as Document>::FieldsValuesIter<'a>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        self.document.numbers.iter_fields_and_values()
    }
}
