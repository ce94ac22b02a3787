//! Devin Local and the Devin CLI: sessions in SQLite or in files, cloud sessions, and plans.

mod cloud;
mod folders;
mod hooks;
mod install;

use camino::Utf8Path;
use trajectory_format::sqlite::Session;
use trajectory_format::{Agent, Error, Options, Reading, devin};

use crate::host::Host;
use crate::plans::PLANS;
use crate::profile::{Profile, Root};
use crate::sources::{Format, Layout, Shape, Store};

pub static PROFILE: Profile = Profile {
    agent: Agent::DEVIN,
    display_name: "Devin",
    formats: &[&SESSIONS, &SESSION_FOLDERS, &cloud::CACHES, &PLANS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: Some(cloud::in_editor),
    resume: Ok(&["devin", "--resume"]),
};

const VERSION: u32 = 3;

static SESSIONS: Format = Format {
    is_whole: true,
    ..Format::native(VERSION, Shape::Store(|path| Ok(Box::new(devin::Store::open(path)?))))
};

/// The file store, for homes on a network.
static SESSION_FOLDERS: Format = Format {
    is_whole: true,
    ..Format::native(
        VERSION,
        Shape::Folder(Layout::flat(|_, _| true), |folder, options| {
            Ok(devin::read_folder(folder, options)?)
        }),
    )
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let format = |store: &Utf8Path| if store.is_dir() { &SESSION_FOLDERS } else { &SESSIONS };
    let stores = folders::stores(host).into_iter().map(|store| (format(&store), store));
    stores.chain([(&PLANS, host.in_home(".devin/plans"))]).collect()
}

impl Store for devin::Store {
    fn sessions(&self) -> Result<Vec<Session>, Error> {
        Ok(self.sessions()?)
    }

    fn read(&self, session: &str, options: &Options) -> Result<Reading, Error> {
        Ok(self.reading(session, options)?)
    }
}
