//! Keeps track of which stored vectors are good, and which are still to be made.
//!
//! Slots are written before the state that vouches for them, and only under the archive's lock.
//! After a kill, their conversations are still in the backlog, and are done again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;

use camino::Utf8PathBuf;
use eddy_archive::{Archive, Key, Lock, Position};
use eddy_embed::{Model, Vector};
use eddy_files::private;
use serde::{Deserialize, Serialize};

use super::passages::Place;
use super::slots::Slots;
use crate::error::{Error, Result};

/// Raise it with any change to the files, or to which passages are embedded.
const VERSION: u32 = 1;

const FOLDER: &str = "vectors";
const STATE_FILE: &str = "state.json";
const SLOTS_FILE: &str = "slots";

/// The vectors of one archive under one model.
pub(crate) struct Vectors {
    folder: Utf8PathBuf,
    state: State,
    /// The conversations that lost text after the stored state, and whose vectors must go.
    removed: Vec<Key>,
}

#[derive(Serialize, Deserialize)]
struct State {
    version: u32,
    model: i64,
    vector_bytes: u16,
    /// The least length of the file of slots.
    file_bytes: u64,
    /// How far the feed is taken into the backlog.
    position: Position,
    /// By a conversation's key, the first step from which its vectors are missing or outdated.
    backlog: BTreeMap<i64, u32>,
}

/// The new vectors of one conversation.
pub(crate) struct Update {
    pub key: Key,
    /// Its entry in the backlog when its passages were read.
    pub first_changed: u32,
    /// They replace the title's vector, and those from this step on.
    pub first_step: u32,
    pub vectors: Vec<(Place, Vector)>,
}

/// Where the vectors of an archive belong.
pub(crate) fn folder(archive: &Archive) -> Utf8PathBuf {
    archive.settings().data_dir.join(FOLDER)
}

impl Vectors {
    /// What is stored, if it was made from this archive, as it is or as it was earlier.
    pub fn stored(archive: &Archive) -> Option<Self> {
        let folder = folder(archive);
        let state: State = serde_json::from_slice(&fs::read(folder.join(STATE_FILE)).ok()?).ok()?;
        let now = archive.position().ok()?;
        let is_good = state.version == VERSION
            && state.position.epoch == now.epoch
            && state.position.generation <= now.generation
            && fs::metadata(folder.join(SLOTS_FILE)).ok()?.len() >= state.file_bytes;
        is_good.then_some(Self { folder, state, removed: Vec::new() })
    }

    /// The vectors of `model`, with all that the archive has beyond them in the backlog.
    /// It writes nothing.
    pub fn open(archive: &Archive, model: &Model) -> Result<Self> {
        let mut vectors = match Self::stored(archive) {
            Some(stored) if stored.state.model == model.id() => stored,
            _ => Self {
                folder: folder(archive),
                state: State {
                    version: VERSION,
                    model: model.id(),
                    vector_bytes: model.vector_bytes() as u16,
                    file_bytes: 0,
                    position: Position { generation: 0, ..archive.position()? },
                    backlog: BTreeMap::new(),
                },
                removed: Vec::new(),
            },
        };
        vectors.follow(archive)?;
        Ok(vectors)
    }

    /// Erases the vectors of text that the archive has removed, whatever model is in use now.
    /// `stored` is from before the archive was changed. What is in doubt is deleted whole.
    pub fn erase_removed(stored: Option<Self>, archive: &Archive, lock: &Lock) -> Result<()> {
        let folder = folder(archive);
        let erase = |mut vectors: Self| -> Result<bool> {
            if archive.position()?.epoch != vectors.state.position.epoch {
                return Ok(false);
            }
            if !archive.removals_since(vectors.state.position.generation)?.is_empty() {
                vectors.follow(archive)?;
                vectors.store(lock, &[], &BTreeMap::new())?;
            }
            Ok(true)
        };
        if stored.is_some_and(|vectors| erase(vectors).unwrap_or(false)) {
            return Ok(());
        }
        for path in [STATE_FILE, SLOTS_FILE].map(|name| folder.join(name)) {
            if path.exists() {
                private::remove(&path).map_err(Error::at(&path))?;
            }
        }
        Ok(())
    }

    fn follow(&mut self, archive: &Archive) -> Result<()> {
        let (since, now) = (self.state.position, archive.position()?);
        if since == now {
            return Ok(());
        }
        self.removed = archive.removals_since(since.generation)?;
        self.removed.sort();
        self.state.backlog.retain(|key, _| self.removed.binary_search(&Key(*key)).is_err());
        for change in archive.changes_since(since.generation)? {
            let is_whole = since.generation == 0 || self.was_removed(change.conversation);
            let first_step = if is_whole { 0 } else { change.first_step };
            let entry = self.state.backlog.entry(change.conversation.0).or_insert(first_step);
            *entry = first_step.min(*entry);
        }
        self.state.position = now;
        Ok(())
    }

    pub fn position(&self) -> Position {
        self.state.position
    }

    /// The conversations whose vectors are incomplete, each with its first step that has changed.
    pub fn backlog(&self) -> impl DoubleEndedIterator<Item = (Key, u32)> + ExactSizeIterator {
        self.state.backlog.iter().map(|(&key, &step)| (Key(key), step))
    }

    /// A conversation's entry in the [`backlog`](Self::backlog).
    pub fn first_changed(&self, key: Key) -> Option<u32> {
        self.state.backlog.get(&key.0).copied()
    }

    fn was_removed(&self, key: Key) -> bool {
        self.removed.binary_search(&key).is_ok()
    }

    /// Visits the vectors of text that the archive has as it was embedded.
    pub fn each(&self, mut visit: impl FnMut(Place, &[u8])) -> Result<()> {
        if self.state.file_bytes == 0 {
            return Ok(());
        }
        let is_good = |place: &Place| {
            !self.was_removed(place.conversation)
                && self.first_changed(place.conversation).is_none_or(|first| place.step < first)
        };
        let path = self.folder.join(SLOTS_FILE);
        let read = File::open(&path).and_then(|file| {
            Slots::new(file, self.state.vector_bytes.into()).each(|place, vector| {
                if let Some(place) = place.filter(is_good) {
                    visit(place, vector);
                }
            })
        });
        read.map_err(Error::at(&path))
    }

    /// Stores `updates`, which leave the backlog, unless they are among those that have `changed`
    /// since they were read.
    pub fn store(
        &mut self,
        _: &Lock,
        updates: &[Update],
        changed: &BTreeMap<Key, u32>,
    ) -> Result<()> {
        for Update { key, .. } in updates {
            match changed.get(key) {
                Some(&first_step) => self.state.backlog.insert(key.0, first_step),
                None => self.state.backlog.remove(&key.0),
            };
        }
        self.write(updates).map_err(Error::at(&self.folder))
    }

    fn write(&mut self, updates: &[Update]) -> io::Result<()> {
        let (state_file, slots_file) = (self.folder.join(STATE_FILE), self.folder.join(SLOTS_FILE));
        if self.state.file_bytes == 0 {
            // What is there may be another model's.
            private::create_dir(&self.folder)?;
            private::remove(&state_file)?;
            private::remove(&slots_file)?;
        }
        let first_steps: BTreeMap<_, _> =
            updates.iter().map(|update| (update.key, update.first_step)).collect();
        let outdated = |place: Place| {
            let first_step = first_steps.get(&place.conversation);
            self.was_removed(place.conversation)
                || first_step.is_some_and(|&first| place.kind.is_none() || place.step >= first)
        };
        let new = updates.iter().flat_map(|update| &update.vectors);
        let slots = Slots::new(private::open(&slots_file)?, self.state.vector_bytes.into());
        self.state.file_bytes =
            slots.replace(outdated, new.map(|(place, vector)| (*place, vector.as_bytes())))?;
        private::replace(&state_file, &serde_json::to_vec(&self.state)?)
    }
}
