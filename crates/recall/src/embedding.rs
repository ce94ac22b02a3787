//! Makes the vectors that are missing, in short rounds.
//!
//! The archive is locked only while a round's result is stored, so nobody waits for the model.

use std::collections::BTreeMap;

use eddy_archive::{Key, Progress, Stage, threads};
use eddy_embed::Model;
use trajectory_format::Kind;

use crate::error::Result;
use crate::memory::Memory;
use crate::vectors::{Update, Vectors, passages};

/// A round ends with the conversation that takes it past this many passages: about a second's work.
const ROUND_PASSAGES: usize = 200;

/// How many rounds [`Memory::embed_some`] does.
const FEW_ROUNDS: usize = 4;

impl Memory {
    /// How many conversations lack some of their vectors. Without a model, none does.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn unembedded(&self) -> Result<usize> {
        let Some(model) = self.model()? else { return Ok(0) };
        Ok(Vectors::open(&self.archive, model)?.backlog().len())
    }

    /// Makes all missing vectors of what is archived, the latest first, and reports its progress.
    /// What is done when it is interrupted is kept.
    ///
    /// # Errors
    ///
    /// [`Error::Model`](crate::Error::Model) if the model cannot be opened or run, or an error of
    /// the archive if the vectors cannot be stored.
    pub fn embed_all(&self) -> Result<()> {
        let Some(model) = self.model()? else { return Ok(()) };
        let total = self.unembedded()?;
        let mut left = total;
        while left > 0 {
            left = self.embed_round(model, threads(ROUND_PASSAGES))?;
            let done = total.saturating_sub(left);
            (self.progress)(Progress { stage: Stage::Embedding, done, total });
        }
        Ok(())
    }

    /// Makes missing vectors for a few seconds on one thread, for a caller that has other work
    /// too. Returns how many conversations are left.
    ///
    /// # Errors
    ///
    /// As [`embed_all`](Self::embed_all).
    pub fn embed_some(&self) -> Result<usize> {
        let Some(model) = self.model()? else { return Ok(0) };
        let mut left = self.unembedded()?;
        for _ in 0..FEW_ROUNDS {
            if left > 0 {
                left = self.embed_round(model, 1)?;
            }
        }
        Ok(left)
    }

    fn embed_round(&self, model: &Model, threads: usize) -> Result<usize> {
        let before = Vectors::open(&self.archive, model)?;
        let turns = last_turns(&before)?;
        let (mut updates, mut texts) = (Vec::new(), Vec::new());
        for (key, first_changed) in before.backlog().rev() {
            if texts.len() >= ROUND_PASSAGES {
                break;
            }
            let first_step = turns.get(&key).copied().unwrap_or(0);
            texts.extend(passages::read(&self.archive, key, first_step)?);
            updates.push(Update { key, first_changed, first_step, vectors: Vec::new() });
        }
        let made = model.embed(&Vec::from_iter(texts.iter().map(|it| &*it.text)), threads)?;
        let mut made = texts.iter().map(|passage| passage.place).zip(made).peekable();
        for Update { key, vectors, .. } in &mut updates {
            while let Some(vector) = made.next_if(|(place, _)| place.conversation == *key) {
                vectors.push(vector);
            }
        }

        // Meanwhile others may have forgotten a conversation, added to it, or embedded it.
        let lock = self.archive.lock()?;
        let (mut now, read_at) = (Vectors::open(&self.archive, model)?, before.position());
        let removed = self.archive.removals_since(read_at.generation)?;
        updates.retain(|update| {
            now.position().epoch == read_at.epoch
                && now.first_changed(update.key) == Some(update.first_changed)
                && !removed.contains(&update.key)
        });
        let changed = self.archive.changes_since(read_at.generation)?;
        let changed = changed.iter().map(|change| (change.conversation, change.first_step));
        now.store(&lock, &updates, &changed.collect())?;
        Ok(now.backlog().len())
    }
}

/// For each conversation of the backlog, the step after its last prompt that has a good vector.
/// Work starts there, since the reply that was that turn's last may no longer be.
fn last_turns(vectors: &Vectors) -> Result<BTreeMap<Key, u32>> {
    let mut turns = BTreeMap::new();
    vectors.each(|place, _| {
        if place.kind == Some(Kind::Prompt) && vectors.first_changed(place.conversation).is_some() {
            let start = turns.entry(place.conversation).or_default();
            *start = place.step.saturating_add(1).max(*start);
        }
    })?;
    Ok(turns)
}
