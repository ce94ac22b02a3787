//! `eddy handoff`.

use anyhow::Result;
use serde_json::json;

use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The conversation's id, or any unique start of it
    id: String,
}

pub fn run(Args { id }: &Args, context: &Context) -> Result<()> {
    let memory = context.memory()?;
    let summary = memory.archive().resolve(id)?;
    let (text, checkpoint) =
        context.eddy.briefer(memory.archive()).handoff(&summary, context.eddy.now())?;
    if context.json {
        return output::json(&json!({"id": summary.id, "text": text, "checkpoint": checkpoint}));
    }
    output::raw(format!("{text}\n").as_bytes())
}
