//! Starting a process that outlives the hook and shares nothing with the editor.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::Path;

#[cfg(unix)]
use self::unix::spawn;
#[cfg(windows)]
use self::windows::spawn;

/// Starts `program`, an absolute path, with one plain word as its argument, and does not wait.
///
/// The child holds none of this process's pipes, so whoever reads them sees their end when this
/// process exits. It is in a process group of its own, and inherits the environment and the
/// current folder.
pub fn detach(program: &Path, command: &str) -> io::Result<()> {
    spawn(program, command)
}
