//! `eddy handoff`.

use anyhow::Result;
use serde_json::json;

use super::shelf;
use crate::context::Context;
use crate::output;

pub fn run(id: &str, context: &Context) -> Result<()> {
    let memory = context.memory()?;
    let summary = memory.resolve(id)?;
    let (text, checkpoint) = shelf(context, &memory).handoff(&summary)?;
    if context.json {
        return output::json(&json!({"id": summary.id, "text": text, "checkpoint": checkpoint}));
    }
    output::raw(format!("{text}\n").as_bytes())
}
