//! What every command starts from.

use anyhow::{Context as _, Result};
use camino::Utf8PathBuf;
use eddy_recall::{Memory, Project};
use tempfile::TempDir;

use crate::config::Config;
use crate::failure::bad_usage;
use crate::{demo, keep, live, output, progress};

pub struct Context {
    pub config: Config,
    /// Whether `--json` was given.
    pub json: bool,
    /// The demo's home, which is removed when this is dropped.
    demo: Option<TempDir>,
}

impl Context {
    pub fn new(json: bool, demo: bool) -> Result<Self> {
        if !demo {
            return Ok(Self { config: Config::load()?, json, demo: None });
        }
        let scratch = tempfile::Builder::new().prefix("eddy-demo-").tempdir()?;
        let config = Config::isolated(scratch.path().try_into()?)?;
        demo::write_history(&config.home)?;
        Ok(Self { config, json, demo: Some(scratch) })
    }

    pub fn is_demo(&self) -> bool {
        self.demo.is_some()
    }

    /// For commands that change something.
    pub fn refuse_demo(&self, command: &str) -> Result<()> {
        if self.is_demo() {
            return Err(bad_usage(
                format!("`{command}` does not work with --demo"),
                "The demo is for commands that only read.",
            ));
        }
        Ok(())
    }

    /// The memory, caught up.
    pub fn memory(&self) -> Result<Memory> {
        let mut memory = self.open_memory()?;
        memory.catch_up()?;
        Ok(memory)
    }

    /// Prints what `ask` makes of the memory, caught up. It may be asked twice.
    pub fn answer(&self, ask: impl FnMut(&mut Memory) -> Result<String>) -> Result<()> {
        let mut memory = self.open_memory()?;
        let answer = memory.answer_fresh(ask)?;
        // The process ends next, and releases the index's maps quicker than dropping them would.
        if !self.is_demo() {
            std::mem::forget(memory);
        }
        if self.json { output::raw(answer.as_bytes()) } else { output::text(&answer) }
    }

    /// The memory, for a command that catches up in its own way.
    pub fn open_memory(&self) -> Result<Memory> {
        let mut memory = Memory::open(self.config.memory_settings())?;
        progress::show(&mut memory);
        keep::finish_forgetting(self, &memory)?;
        live::resume_pending(self);
        Ok(memory)
    }

    /// In the demo, the folder of its main project.
    pub fn current_dir(&self) -> Result<Utf8PathBuf> {
        if self.is_demo() {
            return Ok(demo::PROJECT.into());
        }
        let folder = std::env::current_dir().context("cannot find the current folder")?;
        folder.try_into().context("the current folder's path is not UTF-8")
    }

    /// What the user means by a folder's name or a path.
    pub fn project_named(&self, text: &str) -> Result<Project> {
        Ok(Project::named(&self.expand_home(text), &self.current_dir()?))
    }

    /// A shell leaves the `~/` of `--project=~/app` as it is.
    pub fn expand_home(&self, path: &str) -> String {
        path.strip_prefix("~/").map_or(path.to_owned(), |rest| self.config.home.join(rest).into())
    }

    /// How to call the program again, for hints.
    pub fn program(&self) -> &'static str {
        if self.is_demo() { "eddy --demo" } else { "eddy" }
    }
}
