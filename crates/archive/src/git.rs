//! Starts the `git` program.

use std::process::{Command, Stdio};

use camino::Utf8Path;

/// Set inside a git hook, these would turn every command on the user's own repository.
const REDIRECTING: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

/// `git`, set to work on the repository around `folder` and to read no input.
pub fn git_in(folder: &Utf8Path) -> Command {
    let mut command = Command::new("git");
    for name in REDIRECTING {
        command.env_remove(name);
    }
    command.arg("-C").arg(folder).stdin(Stdio::null());
    command
}
