//! Roo Code: an extension that descends from Cline, and keeps its tasks as Cline did.

use trajectory_format::Agent;

use crate::cline;
use crate::profile::Profile;
use crate::sources::Format;

pub static PROFILE: Profile = Profile {
    agent: Agent::new("roo"),
    display_name: "Roo Code",
    formats: &[&TASKS],
    hooks: None,
    installer: None,
    locate: |_, _| Vec::new(),
    in_editor: Some(|editor| vec![(&TASKS, editor.storage(EXTENSION).join("tasks"))]),
    resume: Err("Open the task from Roo Code's history in the editor."),
};

const EXTENSION: &str = "rooveterinaryinc.roo-cline";

static TASKS: Format = Format {
    may_hold: |path| cline::task_owner(path) == Some(EXTENSION),
    ..cline::tasks(|bytes, path, options| {
        cline::read_task(bytes, path, PROFILE.agent.clone(), options)
    })
};
