//! Shares a list of jobs between threads.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// More threads gain little, and each holds a file or an index segment in memory.
const MAX_THREADS: usize = 4;

/// Jobs that any thread can take the next of.
pub(crate) struct Queue<'a, T> {
    jobs: &'a [T],
    next: AtomicUsize,
}

impl<'a, T> Queue<'a, T> {
    pub fn new(jobs: &'a [T]) -> Self {
        Self { jobs, next: AtomicUsize::new(0) }
    }

    pub fn take(&self) -> Option<&'a T> {
        self.jobs.get(self.next.fetch_add(1, Ordering::Relaxed))
    }

    /// How many jobs have been taken.
    pub fn taken(&self) -> usize {
        self.next.load(Ordering::Relaxed).min(self.jobs.len())
    }
}

/// How many threads to start for so many shares of work.
pub(crate) fn threads(shares: usize) -> usize {
    shares.min(thread::available_parallelism().map_or(1, NonZero::get)).min(MAX_THREADS)
}
