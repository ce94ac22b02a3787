//! Keeps a [`Memory`] open between the questions that a server is asked.

use crate::error::{Error, Result};
use crate::{ARCHIVE_FILE, Memory, Settings, stamp};

/// A [`Memory`] that stays open while its archive file is untouched. It holds no lock while idle.
#[derive(Debug, Default)]
pub struct Standby {
    /// With the archive's stamp from before it was last used.
    kept: Option<(Memory, i64)>,
}

impl Standby {
    /// Catches up under today's `settings`, and lends the memory to `ask`, perhaps twice.
    pub fn with<T>(
        &mut self,
        settings: Settings,
        mut ask: impl FnMut(&mut Memory) -> T,
    ) -> Result<T> {
        let archive = settings.data_dir.join(ARCHIVE_FILE).metadata();
        let stamp = archive.ok().map(|metadata| stamp::of_file(&metadata));
        let mut memory = match self.kept.take().filter(|&(_, kept)| Some(kept) == stamp) {
            Some((mut memory, _)) => {
                memory.settings = settings;
                memory
            }
            None => Memory::open(settings)?,
        };
        let answer = memory.answer_fresh(|memory| Ok::<_, Error>(ask(memory)))?;
        // On Windows, no other process could delete the files that it has open or mapped.
        self.kept = stamp.filter(|_| !cfg!(windows)).map(|stamp| (memory, stamp));
        Ok(answer)
    }
}
