//! Devin Local and the Devin CLI: a SQLite store of sessions, and plans.

mod folders;
mod hooks;
mod install;

use camino::Utf8Path;
use trajectory_format::sqlite::Session;
use trajectory_format::{Agent, Error, Options, Reading, devin};

use crate::host::Host;
use crate::plans::PLANS;
use crate::profile::{Profile, Root};
use crate::sources::{Format, Shape, Store};

pub static PROFILE: Profile = Profile {
    agent: Agent::DEVIN,
    display_name: "Devin",
    formats: &[&SESSIONS, &PLANS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: None,
    resume: Ok(&["devin", "--resume"]),
};

static SESSIONS: Format = Format {
    is_whole: true,
    ..Format::native(2, Shape::Store(|path| Ok(Box::new(devin::Store::open(path)?))))
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let stores = folders::stores(host).into_iter().map(|store| (&SESSIONS, store));
    stores.chain([(&PLANS, host.in_home(".devin/plans"))]).collect()
}

impl Store for devin::Store {
    fn sessions(&self) -> Result<Vec<Session>, Error> {
        self.sessions()
    }

    fn read(&self, session: &str, options: &Options) -> Result<Reading, Error> {
        self.reading(session, options)
    }
}
