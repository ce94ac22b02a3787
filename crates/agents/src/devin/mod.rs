//! Devin Local and the Devin CLI: a SQLite store of sessions, and plans.

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::sqlite::Session;
use trajectory_format::{Agent, Error, Options, Reading, devin};

use crate::plans::PLANS;
use crate::profile::{Host, Place, Profile};
use crate::sources::{Format, Shape, Store};

pub static PROFILE: Profile = Profile {
    agent: Agent::DEVIN,
    display_name: "Devin",
    formats: &[&SESSIONS, &PLANS],
    locate,
    resume: Ok(&["devin", "--resume"]),
};

static SESSIONS: Format = Format {
    is_whole: true,
    ..Format::native(2, Shape::Store(|path| Ok(Box::new(devin::Store::open(path)?))))
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Place> {
    let stores = stores(host).into_iter().map(|store| (&SESSIONS, store));
    stores.chain([(&PLANS, host.in_home(".devin/plans"))]).collect()
}

/// The usual one comes first, and the others only if they exist.
fn stores(host: &Host) -> Vec<Utf8PathBuf> {
    if !host.devin_stores.is_empty() {
        return host.devin_stores.to_vec();
    }
    let folders = host.app_folders("XDG_DATA_HOME", ".local/share").into_iter();
    let mut stores = folders.flat_map(|folder| {
        ["sessions.db", "cli_sessions.db"].map(|name| folder.join("devin").join("cli").join(name))
    });
    let usual = stores.next();
    usual.into_iter().chain(stores.filter(|store| store.exists())).collect()
}

impl Store for devin::Store {
    fn sessions(&self) -> Result<Vec<Session>, Error> {
        self.sessions()
    }

    fn read(&self, session: &str, options: &Options) -> Result<Reading, Error> {
        self.reading(session, options)
    }
}
