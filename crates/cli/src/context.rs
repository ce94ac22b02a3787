//! What every command starts from.

use std::env;

use anyhow::{Context as _, Result};
use camino::Utf8PathBuf;
use eddy::{Config, Eddy, Environment, Memory, Moved};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tempfile::TempDir;

use crate::failure::bad_usage;
use crate::output::{self, DIM, Page, WARN};
use crate::sources::say_behind;
use crate::{demo, progress};

pub struct Context {
    pub eddy: Eddy,
    /// Whether `--json` was given.
    pub json: bool,
    /// The demo's home, which is removed when this is dropped.
    demo: Option<TempDir>,
}

impl Context {
    pub fn new(json: bool, demo: bool) -> Result<Self> {
        if !demo {
            let mut eddy = Eddy::load(environment()?)?;
            move_data(&mut eddy)?;
            return Ok(Self { eddy, json, demo: None });
        }
        let scratch = tempfile::Builder::new().prefix("eddy-demo-").tempdir()?;
        let home = Utf8PathBuf::try_from(scratch.path().to_owned())?;
        demo::write_history(&home)?;
        let mut environment = Environment::new(home, [], Timestamp::now, TimeZone::system);
        environment.current_dir = Some(demo::PROJECT.into());
        environment.program = env::current_exe().ok();
        Ok(Self { eddy: Eddy::load(environment)?, json, demo: Some(scratch) })
    }

    pub fn config(&self) -> &Config {
        self.eddy.config()
    }

    pub fn is_demo(&self) -> bool {
        self.demo.is_some()
    }

    /// Fails under `--demo`. Commands that change something call this first.
    pub fn refuse_demo(&self, command: &str) -> Result<()> {
        if self.is_demo() {
            return Err(bad_usage(
                format!("`{command}` does not work with --demo"),
                "The demo is for commands that only read.",
            ));
        }
        Ok(())
    }

    /// The memory, caught up. If that needs a write that is refused, standard error says so, and
    /// the answer comes from what is archived.
    pub fn memory(&self) -> Result<Memory> {
        let mut memory = self.open_memory()?;
        memory.refresh()?;
        if let Some(cause) = memory.behind() {
            let mut page = Page::default();
            say_behind(&mut page, cause);
            output::to_stderr(&page)?;
        }
        Ok(memory)
    }

    /// The memory before any catch-up, with a progress bar for one.
    pub fn open_memory(&self) -> eddy::Result<Memory> {
        let mut memory = self.eddy.open_memory()?;
        progress::show(&mut memory);
        Ok(memory)
    }

    /// In the demo, the folder of its main project.
    pub fn current_dir(&self) -> Result<Utf8PathBuf> {
        Ok(self.eddy.current_dir()?.to_owned())
    }

    /// How to call the program again, for hints.
    pub fn program(&self) -> &'static str {
        if self.is_demo() { "eddy --demo" } else { "eddy" }
    }
}

/// Moves the data out of Windows' roaming profile, and says so. The command runs either way.
fn move_data(eddy: &mut Eddy) -> Result<()> {
    let mut page = Page::default();
    match eddy.move_data() {
        Ok(None) => return Ok(()),
        Ok(Some(Moved { from, set_aside, .. })) => {
            let news = format!("Moved eddy's data from {from} to {}.", eddy.config().data_dir);
            page.block(&news, 0, DIM);
            if let Some(file) = set_aside {
                let rest = format!(
                    "{file} is damaged or holds excluded projects, so not all of it was merged. \
                     `eddy restore` reads it; `forget` does not reach it."
                );
                page.block(&rest, 0, WARN);
            }
        }
        Err(error) => {
            let hint = error.hint();
            page.block(&format!("{:#}\n{hint}", anyhow::Error::new(error)), 0, WARN);
        }
    }
    output::to_stderr(&page)
}

/// This process, as the library takes it. Variables that are not UTF-8 are left out.
pub fn environment() -> Result<Environment> {
    let home = env::home_dir().context("cannot find the home folder")?;
    let home = Utf8PathBuf::try_from(home).context("the home folder's path is not UTF-8")?;
    let variables = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let mut environment = Environment::new(home, variables, Timestamp::now, TimeZone::system);
    environment.current_dir = env::current_dir().ok().and_then(|folder| folder.try_into().ok());
    environment.program = env::current_exe().ok();
    Ok(environment)
}
