use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

pub(super) fn spawn(program: &Path, command: &str) -> io::Result<()> {
    // The editor or a shell may have left its pipes open under other numbers too.
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
    Command::new(program)
        .arg(command)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .map(drop)
}
