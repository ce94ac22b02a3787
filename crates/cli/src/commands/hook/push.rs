//! What live capture sets off: checkpoints in the background, and context pushed to Devin.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use camino::Utf8Path;
use eddy::Eddy;
use eddy_briefing::{BRIEF_BYTES, Excerpts, Shelf, Summarizer};
use eddy_capture::event::{DevinAction, Event};
use eddy_recall::{Memory, Project};
use serde_json::json;

use crate::context::Context;
use crate::output;

/// How long a new session waits for checkpoints that are still to be made.
const PATIENCE: Duration = Duration::from_millis(500);

/// Writes the checkpoint of a conversation that was just archived. Returns a remark for `status`.
pub fn after_capture(context: &Context, memory: &Memory, id: &str) -> Option<String> {
    let config = context.config();
    eddy_briefing::forget_old_pushes(&config.data_dir, SystemTime::now());
    let summarizer = Summarizer { command: &config.summarizer, timeout: config.summarizer_timeout };
    let refresh =
        || anyhow::Ok(context.eddy.shelf(memory).refresh(&memory.resolve(id)?, summarizer)?);
    match refresh() {
        Ok(failure) => failure.map(|failure| format!("the rule-made checkpoint stands: {failure}")),
        Err(error) => Some(format!("its checkpoint was not written: {error:#}")),
    }
}

/// Prints the context that Devin adds for this event, if there is any. It answers from what is
/// archived by now, and leaves the catch-up to the background.
pub fn push(eddy: &Eddy, event: &Event, folder: Option<&Path>) -> Result<()> {
    let config = eddy.config();
    let (Event::Devin(devin), Some(folder), true) =
        (event, folder.and_then(Utf8Path::from_path), config.auto_recall)
    else {
        return Ok(());
    };
    let excerpts = match (
        &devin.action,
        event.prompt().and_then(Excerpts::for_prompt).zip(event.session_id()),
    ) {
        (DevinAction::SessionStart { .. }, _) => None,
        (_, Some(excerpts)) => Some(excerpts),
        _ => return Ok(()),
    };
    let project = Project::of(folder);
    let found = Memory::open_as_is(eddy.memory_settings()).map_err(Into::into).and_then(|memory| {
        let Some(mut memory) = memory else { return Ok(None) };
        if let Some((excerpts, session)) = excerpts {
            return excerpts.push(&mut memory, &project, session);
        }
        let brief = Shelf::new(&memory, config.min_messages)
            .within(PATIENCE)
            .brief(&project, eddy.now())?;
        Ok((!brief.is_empty()).then(|| brief.text(BRIEF_BYTES)))
    });
    eddy.request_catch_up();
    let Some(text) = found? else { return Ok(()) };
    let answer =
        json!({"hookSpecificOutput": {"hookEventName": event.name(), "additionalContext": text}});
    output::raw(format!("{answer}\n").as_bytes())
}
