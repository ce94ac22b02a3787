//! Opens the memory under the user's settings.

use camino::Utf8Path;
use eddy_agent_logs::{Location, Survey};
use eddy_recall::{Host, Memory, Settings};
use trajectory_format::Conversation;

use crate::error::Result;
use crate::handle::Eddy;

impl Eddy {
    /// The memory, caught up with every source. Where the data folder cannot be written, it
    /// answers from what is archived, and [`Memory::behind`] says why.
    ///
    /// # Errors
    ///
    /// If the archive or the index cannot be used.
    pub fn memory(&self) -> Result<Memory> {
        let mut memory = self.open_memory()?;
        memory.refresh()?;
        Ok(memory)
    }

    /// Like [`memory`](Self::memory), but keeps what `earlier` has open and is still valid. That
    /// halves the time of a server's next answer.
    ///
    /// # Errors
    ///
    /// If the archive or the index cannot be used.
    pub fn memory_again(&self, earlier: Memory) -> Result<Memory> {
        let mut memory = earlier.reopen(self.memory_settings())?;
        memory.use_model(self.model_folder());
        memory.refresh()?;
        Ok(memory)
    }

    /// The memory before any catch-up. An interrupted forget is finished, and pending captures
    /// are taken up again.
    ///
    /// # Errors
    ///
    /// If the archive cannot be used.
    pub fn open_memory(&self) -> Result<Memory> {
        let Survey { locations, new_variables, .. } = self.survey();
        let mut memory = Memory::open(self.settings_with(locations))?;
        memory.use_model(self.model_folder());
        self.remember_variables(new_variables);
        // Reading must work where nothing can be written. The purge is tried again at each
        // opening, and `doctor` reports why it fails.
        let _ = self.finish_forgetting(&memory);
        self.resume_captures();
        Ok(memory)
    }

    /// Reads one sealed file or log under the user's patterns, and archives nothing.
    ///
    /// # Errors
    ///
    /// If the file holds no conversation that eddy can read.
    pub fn read_file(&self, path: &Utf8Path) -> Result<Conversation> {
        Ok(eddy_archive::read_file(path, &self.config().redactor)?)
    }

    /// The user's sources, patterns and exclusions, as a [`Memory`] takes them.
    pub fn memory_settings(&self) -> Settings {
        self.settings_with(self.survey().locations)
    }

    /// The settings for a hook, which reads no source and need not look for any.
    pub(crate) fn settings_as_is(&self) -> Settings {
        self.settings_with(Vec::new())
    }

    fn settings_with(&self, locations: Vec<Location>) -> Settings {
        let config = self.config();
        Settings {
            data_dir: config.data_dir.clone(),
            locations,
            home: self.environment().home.clone(),
            clock: self.environment().clock,
            redactor: config.redactor.clone(),
            exclusions: config.exclusions.clone(),
        }
    }

    /// Runs `work` with this machine as the agents' modules take it.
    pub(crate) fn with_host<T>(&self, work: impl FnOnce(&Host) -> T) -> T {
        let (config, environment) = (self.config(), self.environment());
        work(&Host {
            home: &environment.home,
            var: &|name| environment.var(name),
            windsurf_roots: &config.windsurf_roots,
            devin_stores: &config.devin_stores,
            agents: &config.agents,
        })
    }
}
