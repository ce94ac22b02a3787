//! Cline: the sessions of its CLI and of the extension from version 4, and the tasks of the
//! earlier extension, which Roo Code and Kilo Code keep alike.

mod folders;
mod hooks;
mod install;
mod messages;
mod session;
mod task;
mod task_record;
mod tools;
mod xml;

use camino::Utf8Path;
use trajectory_format::{Agent, Error, Options, Reading};

pub use self::task::read as read_task;
use crate::editors::extension_of;
use crate::host::Host;
use crate::profile::{Profile, Root};
use crate::sources::{Fidelity, Format, Layout, Shape};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("cline"),
    display_name: "Cline",
    formats: &[&SESSIONS, &TASKS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: Some(|editor| vec![(&TASKS, editor.storage(EXTENSION).join("tasks"))]),
    resume: Ok(&["cline", "--id"]),
};

const VERSION: u32 = 1;
const EXTENSION: &str = "saoudrizwan.claude-dev";
const SHOWN_MESSAGES: &str = "ui_messages.json";

/// A session's folder has a file of messages for the session, and one for each sub-agent.
static SESSIONS: Format = Format {
    is_whole: true,
    companion: Some(session::manifest),
    may_hold: |path| path.as_str().ends_with(session::MESSAGES),
    ..Format::native(
        VERSION,
        Shape::Document(
            Layout {
                enters: |folders| folders.len() == 1,
                claims: |folders, name| folders.len() == 1 && name.ends_with(session::MESSAGES),
            },
            |bytes, path, options| session::read(bytes, path, PROFILE.agent.clone(), options),
        ),
    )
};

static TASKS: Format = Format {
    may_hold: |path| task_owner(path) == Some(EXTENSION),
    ..tasks(|bytes, path, options| read_task(bytes, path, PROFILE.agent.clone(), options))
};

/// The format of an extension's folder of tasks.
///
/// Cline and Kilo Code carry an old task on in their newer store. That copy then leads, which is
/// why this one has the lower fidelity.
pub const fn tasks(read: fn(&mut [u8], &Utf8Path, &Options) -> Result<Reading, Error>) -> Format {
    let layout = Layout {
        enters: |folders| folders.len() == 1,
        claims: |folders, name| folders.len() == 1 && name == SHOWN_MESSAGES,
    };
    Format {
        holds: "tasks",
        fidelity: Fidelity::Transcript,
        is_whole: true,
        known_names: |folders| if folders.is_empty() { &[] } else { &[SHOWN_MESSAGES] },
        companion: Some(|shown| shown.with_file_name(task::SENT_MESSAGES)),
        ..Format::native(VERSION, Shape::Document(layout, read))
    }
}

/// The extension whose task a file is. Only its folder tells, so one that lies elsewhere is Cline's.
pub fn task_owner(path: &Utf8Path) -> Option<&str> {
    (path.file_name() == Some(SHOWN_MESSAGES)).then(|| extension_of(path).unwrap_or(EXTENSION))
}

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    vec![(&SESSIONS, folders::sessions(host)), (&TASKS, folders::data(host).join("tasks"))]
}
