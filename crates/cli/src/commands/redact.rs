//! `eddy redact`.

use std::io;

use anyhow::Result;

use crate::context::Context;

pub fn run(context: &Context) -> Result<()> {
    Ok(context.config().redactor.redact_stream(io::stdin().lock(), io::stdout().lock())?)
}
