//! Keeps the index in step with the archive.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use eddy_archive::{Archive, CatchUp, Lock, Progress, Settings};
use eddy_files::private;
use tantivy::TantivyError;

use crate::error::{Error, Result};
use crate::index::Index;
use crate::vectors::{self, LazyModel, Vectors};

/// The archive and its index. It holds a lock only inside a call, and on Windows maps the index
/// only then.
pub struct Memory {
    pub(crate) archive: Archive,
    /// As it stood at the last catch-up.
    index: Option<Index>,
    /// Whether `index` was on the disk, and was closed only to free its files.
    is_released: bool,
    /// Whether it may wait for the lock, and so repair the index.
    may_wait: bool,
    /// Why the last [`refresh`](Self::refresh) could not write.
    refusal: Option<Error>,
    pub(crate) model: Option<LazyModel>,
    pub(crate) progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Memory {
    /// Opens the data folder, creating it if need be. Catch up before asking.
    ///
    /// # Errors
    ///
    /// If the folder cannot be made, or its archive is damaged, of a later format or another
    /// program's.
    pub fn open(settings: Settings) -> Result<Self> {
        Ok(Self::new(Archive::open(settings)?, true))
    }

    /// Opens what is archived and indexed by now, for a caller that cannot wait for a catch-up.
    /// `None` as for [`Archive::open_as_is`].
    ///
    /// # Errors
    ///
    /// If the archive is there but cannot be read.
    pub fn open_as_is(settings: Settings) -> Result<Option<Self>> {
        Ok(Archive::open_as_is(settings)?.map(|archive| Self::new(archive, false)))
    }

    /// Like [`open_as_is`](Self::open_as_is), where each read waits up to `timeout` for a commit.
    ///
    /// # Errors
    ///
    /// As [`open_as_is`](Self::open_as_is).
    pub fn open_as_is_within(settings: Settings, timeout: Duration) -> Result<Option<Self>> {
        Ok(Archive::open_as_is_within(settings, timeout)?.map(|archive| Self::new(archive, false)))
    }

    /// Like [`open`](Self::open), but keeps what is still valid, for a server's next question.
    ///
    /// # Errors
    ///
    /// As [`open`](Self::open).
    pub fn reopen(self, settings: Settings) -> Result<Self> {
        Ok(Self { archive: self.archive.reopen(settings)?, ..self })
    }

    fn new(archive: Archive, may_wait: bool) -> Self {
        Self {
            archive,
            index: None,
            is_released: false,
            may_wait,
            refusal: None,
            model: None,
            progress: Arc::new(|_| ()),
        }
    }

    /// The archive, for listing and loading conversations, and for projects and notes.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// Has `report` called, from any thread, as long work goes on.
    pub fn on_progress(&mut self, report: impl Fn(Progress) + Send + Sync + 'static) {
        self.progress = Arc::new(report);
    }

    /// Archives and indexes whatever has changed, waiting for any other process that is at it.
    ///
    /// # Errors
    ///
    /// If the archive or the index cannot be written, or the archive is damaged. A source that
    /// cannot be read is only reported.
    pub fn catch_up(&mut self) -> Result<CatchUp> {
        self.change_and_catch_up(|_, _| Ok(())).map(|((), found)| found)
    }

    /// Catches up as far as it can write. Where it cannot, answers come from what is archived,
    /// and [`behind`](Self::behind) says why.
    ///
    /// # Errors
    ///
    /// If the archive fails for another reason than a full disk or a folder that may not be
    /// written.
    pub fn refresh(&mut self) -> Result<()> {
        self.refusal = match self.catch_up() {
            Ok(_) => None,
            Err(Error::Archive(error)) if !error.is_refused_write() => return Err(error.into()),
            Err(refusal) => Some(refusal),
        };
        Ok(())
    }

    /// Why answers may be behind the agents' files: what kept the last [`refresh`](Self::refresh)
    /// from writing.
    pub fn behind(&self) -> Option<&Error> {
        self.refusal.as_ref()
    }

    /// Whether the index has files that may hold text which the archive has removed. After a
    /// catch-up, that is so only if they could not be removed either.
    pub fn index_may_hold_removed_text(&self) -> bool {
        let folder = self.archive.index_dir();
        eddy_files::entries(&folder).next().is_some()
            && !Index::open(&folder).is_ok_and(|index| index.holds_nothing_removed(&self.archive))
    }

    /// Reads every surviving source again and builds the index anew, and drops the vectors. The
    /// archive loses nothing.
    ///
    /// # Errors
    ///
    /// If the old index cannot be removed, and as [`catch_up`](Self::catch_up).
    pub fn rebuild(&mut self) -> Result<CatchUp> {
        let start_over = |archive: &Archive, lock: &Lock| {
            archive.distrust_sources(lock)?;
            [archive.index_dir(), vectors::folder(archive)].into_iter().try_for_each(|path| {
                private::remove(&path).map_err(|source| eddy_archive::Error::Io { path, source })
            })
        };
        self.change_and_catch_up(start_over).map(|((), found)| found)
    }

    /// Changes the archive under its lock, as [`Archive::forget`] or [`Archive::restore`] do, and
    /// catches up before anyone else can look.
    ///
    /// # Errors
    ///
    /// Those of `change`, and as [`catch_up`](Self::catch_up).
    pub fn change<T>(
        &mut self,
        change: impl FnOnce(&Archive, &Lock) -> eddy_archive::Result<T>,
    ) -> Result<T> {
        self.change_and_catch_up(change).map(|(result, _)| result)
    }

    fn change_and_catch_up<T>(
        &mut self,
        change: impl FnOnce(&Archive, &Lock) -> eddy_archive::Result<T>,
    ) -> Result<(T, CatchUp)> {
        let lock = self.archive.lock()?;
        let vectors = Vectors::stored(&self.archive);
        let outcome = self.change_and_follow(&lock, change);
        let erased = Vectors::erase_removed(vectors, &self.archive, &lock);
        if outcome.is_err() && self.index_may_hold_removed_text() {
            // Removed text must go even when the disk is full. The first error is the one to report.
            self.index = None;
            let _ = private::remove(self.archive.index_dir());
        }
        self.release_index();
        outcome.and_then(|outcome| erased.map(|()| outcome))
    }

    fn change_and_follow<T>(
        &mut self,
        lock: &Lock,
        change: impl FnOnce(&Archive, &Lock) -> eddy_archive::Result<T>,
    ) -> Result<(T, CatchUp)> {
        // An archive that was replaced by an older one shows only before it moves on.
        let before = self.archive.position()?;
        let result = change(&self.archive, lock)?;
        let found = self.archive.catch_up(lock, &*self.progress)?;
        let kept = self.index.take().filter(Index::is_on_disk);
        let old = kept
            .or_else(|| Index::open_intact(&self.archive.index_dir()))
            .filter(|index| index.follows(before));
        self.index = Some(Index::update(old, &self.archive, &*self.progress)?);
        Ok((result, found))
    }

    /// Windows lets no process remove a mapped file, so an index that stayed open in a server, a
    /// browser or a pager would block every `forget` and rebuild.
    fn release_index(&mut self) {
        if cfg!(windows) {
            self.is_released = self.index.take_if(|index| index.is_mapped()).is_some();
        }
    }

    /// Runs `ask` on the index. One that turns out damaged is rebuilt first.
    pub(crate) fn with_index<T: Default>(
        &mut self,
        ask: impl Fn(&Self, &Index) -> Result<T>,
    ) -> Result<T> {
        let answer = self.open_index().and_then(|()| self.ask_or_repair(ask));
        self.release_index();
        answer
    }

    fn open_index(&mut self) -> Result<()> {
        if self.is_released {
            let on_disk = Index::open(&self.archive.index_dir()).ok();
            self.index = on_disk.filter(|index| index.holds_nothing_removed(&self.archive));
        }
        if self.index.is_none() && self.may_wait && self.refusal.is_none() {
            self.refresh()?;
        }
        let position = self.archive.position()?;
        let is_clean = |index: &Index| {
            index.is_current(position) || index.holds_nothing_removed(&self.archive)
        };
        self.index.take_if(|index| !is_clean(index));
        if self.index.is_none() {
            let on_disk = Index::open(&self.archive.index_dir()).ok();
            self.index = on_disk
                .filter(|index| index.is_current(position) || (!self.may_wait && is_clean(index)));
        }
        if self.index.is_none() && self.may_wait {
            self.index = Some(Index::in_memory(&self.archive, &*self.progress)?);
        }
        Ok(())
    }

    fn ask_or_repair<T: Default>(&mut self, ask: impl Fn(&Self, &Index) -> Result<T>) -> Result<T> {
        let attempt = |memory: &Self| {
            let Some(index) = &memory.index else { return Ok(T::default()) };
            // tantivy trusts its files, and panics on some damage.
            panic::catch_unwind(AssertUnwindSafe(|| ask(memory, index))).unwrap_or_else(|_| {
                Err(TantivyError::InternalError("it crashed".to_owned()).into())
            })
        };
        match attempt(self) {
            Err(Error::Index(_)) if self.may_wait => {
                self.index = None;
                let _lock = self.archive.lock()?;
                let rebuilt = Index::update(None, &self.archive, &*self.progress);
                self.index =
                    Some(rebuilt.or_else(|_| Index::in_memory(&self.archive, &*self.progress))?);
                attempt(self)
            }
            answer => answer,
        }
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory").field("archive", &self.archive).finish_non_exhaustive()
    }
}
