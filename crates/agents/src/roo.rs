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
    in_editor: Some(|editor| {
        vec![(&TASKS, editor.storage("rooveterinaryinc.roo-cline").join("tasks"))]
    }),
    resume: Err("Open the task from Roo Code's history in the editor."),
};

static TASKS: Format = cline::tasks(|bytes, path, options| {
    cline::read_task(bytes, path, PROFILE.agent.clone(), options)
});
