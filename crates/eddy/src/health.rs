//! Checks the archive, the sources and the exclusions.

use eddy_archive::SourceReport;
use eddy_recall::Memory;

use crate::error::Result;
use crate::handle::Eddy;

/// What a [check](Eddy::check_memory) of an undamaged archive found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Health {
    /// The places with history that are there, and those that the user has named.
    pub sources: Vec<SourceReport>,
    /// How many archived conversations `exclude` hides.
    pub hidden: usize,
    /// The entries of `exclude` that match nothing. One may be a slip, or a project still to come.
    pub unmatched_exclusions: Vec<String>,
}

impl Health {
    /// Whether every source was read, and none seems to have changed its format. A few rows that
    /// are torn or unknown are no fault.
    pub fn is_ok(&self) -> bool {
        self.sources.iter().all(|source| {
            source.problems.is_empty() && source.skipped.iter().all(|log| log.rows.drift.is_none())
        })
    }
}

impl Eddy {
    /// Reads the whole archive, and then catches up as far as it can: see [`Memory::behind`].
    /// Give it the memory of [`open_memory`](Self::open_memory), so that nothing is written into a
    /// damaged archive.
    ///
    /// # Errors
    ///
    /// If the archive is damaged or cannot be read, or an interrupted forget cannot be finished.
    pub fn check_memory(&self, memory: &mut Memory) -> Result<Health> {
        memory.archive().verify()?;
        self.finish_forgetting(memory)?;
        memory.refresh()?;
        let archive = memory.archive();
        let (config, mut sources) = (self.config(), archive.sources()?);
        sources.retain(|source| {
            let mut named = config.windsurf_roots.iter().chain(&config.devin_stores);
            let is_named = named.any(|path| source.path.starts_with(path));
            source.exists || (is_named && source.holds == "conversations")
        });
        Ok(Health {
            sources,
            hidden: archive.hidden()?.len(),
            unmatched_exclusions: archive.unmatched_exclusions()?,
        })
    }
}
