//! Opens the data folder and keeps archive and index up to date.

use std::fs::File;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_redact::{RULES_VERSION, Redactor};
use trajectory_format::Agent;

use crate::archive::{ARCHIVE_FILE, Archive, Rescrub, SourceReport, State};
use crate::error::{Error, Result};
use crate::index::Index;
use crate::ingest::{self, CatchUp, Ingest, Sighting};
use crate::{Exclusions, private};
use eddy_agent_logs::{Location, Source};

/// How long a reader that must not wait gives another process's commit.
const BRIEF_PATIENCE: Duration = Duration::from_millis(200);

/// What a [`Memory`] reads and where it keeps it.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Holds the archive and the index.
    pub data_dir: Utf8PathBuf,
    /// Where to look for history; see [`Host::locations`](crate::Host::locations).
    pub locations: Vec<Location>,
    /// Runs over everything before it is stored.
    pub redactor: Redactor,
    /// Projects that are neither read nor shown.
    pub exclusions: Exclusions,
}

/// How far a long catch-up has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// How many conversations are through this stage.
    pub done: usize,
    /// How many there are to do.
    pub total: usize,
}

/// A part of a catch-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// From the sources into the archive.
    Reading,
    /// From the archive into the index.
    Indexing,
}

/// The archive and its index. It holds a lock only inside a call.
pub struct Memory {
    pub(crate) settings: Settings,
    pub(crate) archive: Archive,
    /// As it stood at the last catch-up.
    pub(crate) index: Option<Index>,
    /// Whether it may wait for the lock, and so repair the index.
    pub(crate) patient: bool,
    progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Memory {
    /// Opens the data folder, creating it if need be. Call [`catch_up`](Self::catch_up) before asking.
    pub fn open(settings: Settings) -> Result<Self> {
        let (folder, path) = (&settings.data_dir, settings.data_dir.join(ARCHIVE_FILE));
        if !path.exists() {
            private::claim_dir(folder).map_err(Error::at(folder))?;
        }
        let archive = Archive::open(&path)?;
        Ok(Self { settings, archive, index: None, patient: true, progress: Arc::new(|_| ()) })
    }

    /// Opens what is archived and indexed by now, for a caller that cannot wait for a catch-up.
    ///
    /// `None` when there is no archive yet, or when newer rules are still to be run over it.
    pub fn open_as_is(settings: Settings) -> Result<Option<Self>> {
        let path = settings.data_dir.join(ARCHIVE_FILE);
        let Some(archive) = Archive::open_existing(&path, BRIEF_PATIENCE)? else { return Ok(None) };
        let usable = archive.state()?.rules_version >= RULES_VERSION;
        Ok(usable.then(|| Self {
            settings,
            archive,
            index: None,
            patient: false,
            progress: Arc::new(|_| ()),
        }))
    }

    /// Has `report` called, from any thread, as long work goes on.
    pub fn on_progress(&mut self, report: impl Fn(Progress) + Send + Sync + 'static) {
        self.progress = Arc::new(report);
    }

    /// The settings that it was opened with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Archives and indexes whatever has changed, waiting for any other process that is at it.
    pub fn catch_up(&mut self) -> Result<CatchUp> {
        let _lock = self.lock()?;
        self.catch_up_locked(None)
    }

    /// [`catch_up`](Self::catch_up) and then `ask`, but quicker: `ask` runs while another thread looks
    /// for changes, and runs again after a catch-up if there were any.
    pub fn answer_fresh<T, E: From<Error>>(
        &mut self,
        mut ask: impl FnMut(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let Settings { locations, exclusions, .. } = self.settings.clone();
        let (send, receive) = mpsc::channel();
        // Not joined: the answer need not wait for the thread to clean up.
        let looking = thread::Builder::new()
            .spawn(move || send.send(ingest::scan(&locations, &exclusions, |_| ())));
        if let Some(known) = self.settled_digest()?.filter(|_| looking.is_ok()) {
            let early = ask(self);
            if receive.recv() == Ok(known) {
                return early;
            }
        }
        self.catch_up()?;
        ask(self)
    }

    /// A catch-up that also reads a transcript from anywhere.
    pub fn catch_up_with_transcript(
        &mut self,
        path: &Utf8Path,
        hook: Sighting<'_>,
    ) -> Result<CatchUp> {
        let _lock = self.lock()?;
        let location = Location::of_transcript(&Agent::CASCADE, path);
        let reads_cascade =
            self.settings.locations.iter().any(|known| known.agent == Agent::CASCADE);
        let location = location.as_ref().filter(|_| reads_cascade);
        self.catch_up_locked(location.map(|location| (Source::file(location, path), hook)))
    }

    /// Reads every surviving source again and builds the index anew. The archive loses nothing.
    pub fn rebuild(&mut self) -> Result<CatchUp> {
        let _lock = self.lock()?;
        self.archive.distrust_sources()?;
        self.discard_index()?;
        self.catch_up_locked(None)
    }

    /// Counts what [`rescrub`](Self::rescrub) would remove.
    pub fn preview_rescrub(&self) -> Result<Rescrub> {
        self.archive.rescrub(&self.settings.redactor, false)
    }

    /// Runs the redactor, with the user's patterns, over the archive. There is no way back.
    pub fn rescrub(&mut self) -> Result<Rescrub> {
        let _lock = self.lock()?;
        let removed = self.archive.rescrub(&self.settings.redactor, true)?;
        self.catch_up_locked(None)?;
        Ok(removed)
    }

    /// The state of each location at the last catch-up.
    pub fn sources(&self) -> Result<Vec<SourceReport>> {
        self.settings.locations.iter().map(|location| self.archive.report(location)).collect()
    }

    /// Whether the last catch-up could read this file: what it held is archived, or is excluded,
    /// forgotten or nothing.
    pub fn has_read(&self, path: &Utf8Path) -> Result<bool> {
        self.archive.has_read(path)
    }

    /// Whether the file may be deleted. This format of the archive needs every source kept.
    pub fn release_source(&mut self, _path: &Utf8Path) -> Result<bool> {
        Ok(false)
    }

    /// Whether a conversation with this id is forgotten.
    pub fn is_forgotten(&self, id: &str) -> Result<bool> {
        Ok(self.forgotten()?.iter().any(|forgotten| forgotten == id))
    }

    /// Reads the whole archive, and fails if any of it is damaged.
    pub fn verify(&self) -> Result<()> {
        self.archive.verify()
    }

    /// Held, by one process at a time, until the result is dropped.
    pub(crate) fn lock(&self) -> Result<File> {
        let path = self.settings.data_dir.join("catch-up.lock");
        // An agent's sandbox may allow only reading, which is enough while nothing has changed.
        let file = private::open(&path).or_else(|refused| File::open(&path).map_err(|_| refused));
        file.and_then(|file| file.lock().map(|()| file)).map_err(Error::at(&path))
    }

    /// Also finishes any removal of text that was interrupted.
    pub(crate) fn catch_up_locked(
        &mut self,
        named: Option<(Source<'_>, Sighting<'_>)>,
    ) -> Result<CatchUp> {
        // Before the archive moves on, which would hide that it is older than the index.
        let state = self.open_index()?;
        if state.rules_version < RULES_VERSION {
            // The user's own patterns reach archived text only when the user asks.
            self.archive.rescrub(&Redactor::new(), true)?;
        }
        let ingest =
            Ingest { archive: &self.archive, settings: &self.settings, progress: &*self.progress };
        let found = ingest.run(state.sources_digest, named)?;
        if self.archive.state()?.wipe_pending {
            self.discard_index()?;
            self.archive.wipe()?;
        }
        self.update_index()?;
        Ok(found)
    }

    /// Opens the index if it is intact and follows the archive. The caller holds the lock.
    fn open_index(&mut self) -> Result<State> {
        let state = self.archive.state()?;
        let index = self.index.take().filter(Index::is_on_disk);
        self.index = index
            .or_else(|| Index::open_intact(&self.index_dir()))
            .filter(|index| index.follows(state));
        Ok(state)
    }

    /// The digest of the sources that archive and index hold, if no work on them is left over.
    fn settled_digest(&mut self) -> Result<Option<i64>> {
        let _lock = self.lock()?;
        let state = self.open_index()?;
        let is_indexed = self.index.as_ref().is_some_and(|index| index.is_current(state));
        let is_settled = is_indexed && !state.wipe_pending && state.rules_version >= RULES_VERSION;
        Ok(state.sources_digest.filter(|_| is_settled))
    }

    pub(crate) fn update_index(&mut self) -> Result<()> {
        let old = self.index.take();
        self.index = Some(Index::update(old, &self.index_dir(), &self.archive, &*self.progress)?);
        Ok(())
    }

    pub(crate) fn discard_index(&mut self) -> Result<()> {
        self.index = None;
        Index::remove(&self.index_dir())
    }

    pub(crate) fn index_dir(&self) -> Utf8PathBuf {
        self.settings.data_dir.join("index")
    }
}

impl std::fmt::Debug for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Memory").field("data_dir", &self.settings.data_dir).finish_non_exhaustive()
    }
}
