//! Opens the data folder, and keeps the archive in it up to date.

use std::fmt;
use std::fs::{self, File};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{Location, Source};
use eddy_files::{private, stamp};
use eddy_redact::{RULES_VERSION, Redactor};
use jiff::Timestamp;

use crate::db::{self, Change, Db, Key, Rescrub, SourceReport, Writer};
use crate::error::{Error, Result};
use crate::ingest::Ingest;
use crate::project::Disk;
use crate::reading::HookHint;
use crate::settings::{Progress, Settings};
use crate::settle::CatchUp;

/// The archive's name in the data folder, and in a backup.
pub const ARCHIVE_FILE: &str = "archive.db";

/// The index's folder in the data folder.
const INDEX_FOLDER: &str = "index";

/// How long a reader that must not wait gives another process's commit.
const HOOK_TIMEOUT: Duration = Duration::from_millis(200);

/// The user's archive. It holds a lock only inside a call.
pub struct Archive {
    pub(crate) settings: Settings,
    pub(crate) db: Db,
    /// The stamp of the file when it was opened.
    opened: Option<i64>,
}

/// The right to change the archive and what follows it. One process has it at a time.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

/// How far the feed has come. A follower stores the one that it has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Position {
    /// A follower of another epoch must start over.
    pub epoch: i64,
    /// Rises with every change.
    pub generation: i64,
}

impl Archive {
    /// Opens the data folder, creating it and migrating the archive if need be.
    ///
    /// # Errors
    ///
    /// If the folder cannot be made, or the archive in it is damaged, of a later format or another
    /// program's.
    pub fn open(settings: Settings) -> Result<Self> {
        let (folder, path) = (&settings.data_dir, settings.data_dir.join(ARCHIVE_FILE));
        let opened = file_stamp(&path);
        if opened.is_none() {
            private::claim_dir(folder).map_err(Error::at(folder))?;
        }
        let db = db::open(&path, &settings.home, (settings.clock)())?;
        Ok(Self { settings, db, opened })
    }

    /// Opens what is archived by now, for a caller that cannot wait for a catch-up.
    ///
    /// `None` when there is no archive yet, or when a migration or newer rules are still to run.
    pub fn open_as_is(settings: Settings) -> Result<Option<Self>> {
        Self::open_as_is_within(settings, HOOK_TIMEOUT)
    }

    /// Like [`open_as_is`](Self::open_as_is), where each read waits up to `timeout` for a commit.
    pub fn open_as_is_within(settings: Settings, timeout: Duration) -> Result<Option<Self>> {
        let path = settings.data_dir.join(ARCHIVE_FILE);
        let Some(db) = db::open_existing(&path, timeout)? else { return Ok(None) };
        let is_usable = db.state()?.rules_version >= RULES_VERSION;
        Ok(is_usable.then(|| Self { settings, db, opened: None }))
    }

    /// Like [`open`](Self::open), but keeps the connection while the file is untouched.
    pub fn reopen(self, settings: Settings) -> Result<Self> {
        let now = file_stamp(&settings.data_dir.join(ARCHIVE_FILE));
        if now.is_some() && now == self.opened {
            return Ok(Self { settings, ..self });
        }
        Self::open(settings)
    }

    /// The settings that it was opened with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Where the search index belongs.
    pub fn index_dir(&self) -> Utf8PathBuf {
        self.settings.data_dir.join(INDEX_FOLDER)
    }

    /// Waits for any other process that is changing the archive.
    pub fn lock(&self) -> Result<Lock> {
        let path = self.settings.data_dir.join("catch-up.lock");
        // An agent's sandbox may allow only reading, which is enough while nothing has changed.
        let file = private::open(&path).or_else(|refused| File::open(&path).map_err(|_| refused));
        file.and_then(|file| file.lock().map(|()| Lock { _file: file })).map_err(Error::at(&path))
    }

    /// Archives whatever has changed, and finishes any removal of text that was interrupted.
    ///
    /// # Errors
    ///
    /// If the archive is damaged or cannot be written. A source that cannot be read is only
    /// reported.
    pub fn catch_up(&self, lock: &Lock, progress: &(dyn Fn(Progress) + Sync)) -> Result<CatchUp> {
        self.catch_up_with(lock, None, progress)
    }

    /// Reads a transcript from anywhere, whether it has changed or not, and catches up.
    pub fn read_transcript(
        &self,
        lock: &Lock,
        path: &Utf8Path,
        hint: Option<HookHint<'_>>,
    ) -> Result<CatchUp> {
        let location = self
            .settings
            .locations
            .iter()
            .find_map(|known| Location::of_transcript(&known.agent, path));
        self.catch_up_with(
            lock,
            location.as_ref().map(|location| (Source::file(location, path), hint)),
            &|_| (),
        )
    }

    /// Reads a transcript once more, and tells whether it may now be deleted: all of it is
    /// archived, excluded or forgotten. A later, shorter file of that name then takes nothing back.
    pub fn release_transcript(&self, lock: &Lock, path: &Utf8Path) -> Result<bool> {
        self.read_transcript(lock, path, None)?;
        let is_safe = self.db.is_safe_to_lose(path)?;
        if is_safe {
            self.db.detach_file(path)?;
        }
        Ok(is_safe)
    }

    /// Has the next catch-up read every surviving source again. The archive loses nothing.
    pub fn distrust_sources(&self, _: &Lock) -> Result<()> {
        self.db.distrust_sources()
    }

    /// Counts what [`rescrub`](Self::rescrub) would remove.
    pub fn preview_rescrub(&self) -> Result<Rescrub> {
        self.db.rescrub(&self.settings.redactor, None)
    }

    /// Runs the redactor, with the user's patterns, over the archive. There is no way back.
    pub fn rescrub(&self, _: &Lock) -> Result<Rescrub> {
        let removed = self.rescrub_with(&self.settings.redactor)?;
        self.finish_removal()?;
        Ok(removed)
    }

    /// Where the feed stands.
    pub fn position(&self) -> Result<Position> {
        let state = self.db.state()?;
        Ok(Position { epoch: state.epoch, generation: state.generation })
    }

    /// The feed: what has changed after a generation. After 0, that is everything.
    pub fn changes_since(&self, generation: i64) -> Result<Vec<Change>> {
        self.db.changes_since(generation)
    }

    /// The conversations that have lost text, or have gone, after a generation. A follower must
    /// erase all that it holds of them. What is left of them is among the changes.
    pub fn removals_since(&self, generation: i64) -> Result<Vec<Key>> {
        self.db.removals_since(generation)
    }

    /// Makes the reads that follow see one state, until the result is dropped. It holds up writers.
    pub fn snapshot(&self) -> Result<impl Sized + '_> {
        self.db.snapshot()
    }

    /// The state of each location at the last catch-up.
    pub fn sources(&self) -> Result<Vec<SourceReport>> {
        self.settings.locations.iter().map(|location| self.db.report(location)).collect()
    }

    /// Whether the last catch-up could read this file: what it held is archived, or is excluded,
    /// forgotten or nothing.
    pub fn has_read(&self, path: &Utf8Path) -> Result<bool> {
        self.db.has_read(path)
    }

    /// Reads the whole archive, and fails if any of it is damaged.
    pub fn verify(&self) -> Result<()> {
        self.db.verify()
    }

    pub(crate) fn now(&self) -> Timestamp {
        (self.settings.clock)()
    }

    pub(crate) fn writer(&self) -> Result<Writer<'_>> {
        Writer::new(&self.db, &self.settings.home, self.now())
    }

    /// Clears deleted text from the archive's file.
    pub(crate) fn finish_removal(&self) -> Result<()> {
        if self.db.state()?.wipe_pending { self.db.wipe() } else { Ok(()) }
    }

    fn catch_up_with(
        &self,
        _: &Lock,
        named: Option<(Source<'_>, Option<HookHint<'_>>)>,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<CatchUp> {
        let state = self.db.state()?;
        if state.rules_version < RULES_VERSION {
            self.remove_released_snapshot()?;
            // The user's own patterns rewrite archived text only when the user asks.
            self.rescrub_with(&self.settings.redactor.without_patterns())?;
        }
        if state.verdicts_version != eddy_shell::VERSION {
            self.db.remake_verdicts()?;
        }
        self.finish_removal()?;
        let ingest = Ingest { db: &self.db, settings: &self.settings, progress };
        // After a migration or a kill, the folders that are recorded may not have been looked for.
        let known_folders =
            if state.sources_digest.is_some() { self.db.last_folder()? } else { 0 };
        let found = ingest.run(state.sources_digest, named)?;
        if found.has_written {
            if found.added + found.updated > 0 {
                let disk = &mut Disk::new(&self.settings.home);
                self.db.join_removed_worktrees(known_folders, state.generation, disk)?;
            }
            self.finish_removal()?;
        }
        Ok(found)
    }

    fn rescrub_with(&self, redactor: &Redactor) -> Result<Rescrub> {
        let mut writer = self.writer()?;
        let removed = self.db.rescrub(redactor, Some(&mut writer))?;
        writer.commit()?;
        Ok(removed)
    }

    /// A backup that was interrupted under format 1 has left a copy of the archive.
    fn remove_released_snapshot(&self) -> Result<()> {
        for name in ["backup.db", "backup.lock"] {
            let path = self.settings.data_dir.join(name);
            private::remove(&path).map_err(Error::at(&path))?;
        }
        Ok(())
    }
}

fn file_stamp(path: &Utf8Path) -> Option<i64> {
    Some(stamp::of_file(&fs::metadata(path).ok()?))
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("data_dir", &self.settings.data_dir).finish_non_exhaustive()
    }
}
