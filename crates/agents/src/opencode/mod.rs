//! OpenCode: a SQLite store of sessions, their messages, and the parts of each message.

mod hooks;
mod install;
mod session;
mod store;
mod tools;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::Agent;

pub use self::store::open;
use crate::host::Host;
use crate::profile::{Profile, Root};
use crate::sources::{Format, Shape};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("opencode"),
    display_name: "OpenCode",
    formats: &[&SESSIONS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: None,
    resume: Ok(&["opencode", "--session"]),
};

pub const VERSION: u32 = 2;

static SESSIONS: Format = Format {
    is_whole: true,
    ..Format::native(VERSION, Shape::Store(|path| open(path, PROFILE.agent.clone())))
};

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    vec![(&SESSIONS, store_path(host, "opencode", "OPENCODE_DB"))]
}

/// Where OpenCode, or a program that is built on it, keeps its store on every system. `variable`
/// names another file, in the same folder unless its path is absolute.
pub fn store_path(host: &Host, program: &str, variable: &str) -> Utf8PathBuf {
    let data = host.folder_in("XDG_DATA_HOME").unwrap_or_else(|| host.in_home(".local/share"));
    let file = host.folder_in(variable).unwrap_or_else(|| format!("{program}.db").into());
    data.join(program).join(file)
}
