//! Kilo Code: a store like OpenCode's, and the tasks of the earlier extension, like Roo Code's.

use camino::Utf8Path;
use sha1::{Digest, Sha1};
use trajectory_format::{Agent, Error, Options, Reading};

use crate::profile::Profile;
use crate::sources::{Format, Shape};
use crate::{cline, opencode};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("kilo"),
    display_name: "Kilo Code",
    formats: &[&SESSIONS, &TASKS],
    hooks: None,
    installer: None,
    locate: |host, _| vec![(&SESSIONS, opencode::store_path(host, "kilo", "KILO_DB"))],
    in_editor: Some(|editor| vec![(&TASKS, editor.storage(EXTENSION).join("tasks"))]),
    resume: Ok(&["kilo", "--session"]),
};

const EXTENSION: &str = "kilocode.kilo-code";

static SESSIONS: Format = Format {
    is_whole: true,
    ..Format::native(
        opencode::VERSION,
        Shape::Store(|path| opencode::open(path, PROFILE.agent.clone())),
    )
};

static TASKS: Format = Format {
    may_hold: |path| cline::task_owner(path) == Some(EXTENSION),
    ..cline::tasks(read_task)
};

/// A task also has the id that Kilo Code gives it when it moves the task into the store.
fn read_task(bytes: &mut [u8], path: &Utf8Path, options: &Options) -> Result<Reading, Error> {
    let mut reading = cline::read_task(bytes, path, PROFILE.agent.clone(), options)?;
    if let Some(task) = &mut reading.conversation {
        let hash = Sha1::digest(&task.id);
        let digits = String::from_iter(hash[..13].iter().map(|byte| format!("{byte:02x}")));
        task.aliases.push(format!("ses_migrated_{digits}"));
    }
    Ok(reading)
}
