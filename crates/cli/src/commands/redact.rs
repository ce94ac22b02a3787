//! `eddy redact`.

use std::io::{self, Read};

use anyhow::Result;

use crate::context::Context;
use crate::output;

/// Reads all input first, since a secret can span any number of lines.
pub fn run(context: &Context) -> Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    output::raw(context.config().redactor.redact(&String::from_utf8_lossy(&input)).as_bytes())
}
