//! The hidden command that hooks start.

use anyhow::Result;

use crate::context::Context;

pub fn run(context: &Context) -> Result<()> {
    // A folder that a process waits in cannot be unmounted, nor deleted on Windows.
    let _ = std::env::set_current_dir(&context.eddy.environment().home);
    Ok(context.eddy.serve_captures()?)
}
