//! `eddy mcp`.

use anyhow::Result;
use eddy_mcp::Server;

use crate::context::Context;

pub fn run(context: &Context) -> Result<()> {
    context.eddy.resume_captures();
    Ok(Server::new(context.eddy.clone()).serve()?)
}
