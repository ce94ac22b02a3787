//! Opens the memory under the user's settings.

use eddy_recall::{Host, Memory, Settings};

use crate::error::Result;
use crate::handle::Eddy;

impl Eddy {
    /// The memory, caught up with every source.
    ///
    /// # Errors
    ///
    /// If the archive or the index cannot be used.
    pub fn memory(&self) -> Result<Memory> {
        let mut memory = self.open_memory()?;
        memory.catch_up()?;
        Ok(memory)
    }

    /// The memory before any catch-up. An interrupted forget is finished, and pending captures
    /// are taken up again.
    ///
    /// # Errors
    ///
    /// If the archive cannot be used.
    pub fn open_memory(&self) -> Result<Memory> {
        let memory = Memory::open(self.memory_settings())?;
        // Reading must work where nothing can be written. The purge is tried again at each
        // opening, and `doctor` reports why it fails.
        let _ = self.finish_forgetting(&memory);
        self.resume_captures();
        Ok(memory)
    }

    /// The user's sources, patterns and exclusions, as a [`Memory`] takes them.
    pub fn memory_settings(&self) -> Settings {
        let (config, environment) = (self.config(), self.environment());
        let host = Host {
            home: &environment.home,
            var: &|name| environment.var(name),
            windsurf_roots: &config.windsurf_roots,
            devin_stores: &config.devin_stores,
            agents: &config.agents,
        };
        Settings {
            data_dir: config.data_dir.clone(),
            locations: host.locations(&config.data_dir),
            redactor: config.redactor.clone(),
            exclusions: config.exclusions.clone(),
        }
    }
}
